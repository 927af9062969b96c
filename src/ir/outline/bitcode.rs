//! Outlines bitcode by numbering its values, which tells constant operands from the rest.
//!
//! Codes and layouts are those of LLVM's `LLVMBitCodes.h`. Instructions are not typed here, so an indexed access is
//! taken to be on every vector type that the module has.

use std::collections::{BTreeSet, VecDeque};

use super::{Operator, Outline};
use crate::ir::bitstream::{
    Bitstream, Block, CONSTANTS_BLOCK, FUNCTION_BLOCK, FUNCTION_RECORD, Item, MODULE_BLOCK, without_wrapper,
};

const TYPE_BLOCK: u64 = 17;

#[derive(Clone, Copy)]
enum Type {
    Void,
    Integer { bits: u64 },
    Function { returns_value: bool, parameters: usize },
    Other,
}

#[derive(Clone, Copy)]
enum Value {
    Integer {
        bits: u64,
        value: i64,
    },
    /// A constant that is not one integer, and has a zero in it.
    WithZero,
    OtherConstant,
    Variable,
}

#[derive(Default)]
struct Reader {
    types: Vec<Type>,
    vector_lengths: BTreeSet<u64>,
    /// The parameter counts of the function bodies that are still to come.
    bodies: VecDeque<usize>,
    values: Vec<Value>,
    outline: Outline,
    has_indexed_read: bool,
    has_indexed_write: bool,
}

pub fn outline(module: &[u8]) -> Option<Outline> {
    let (mut stream, block) = Bitstream::at_module(without_wrapper(module)?)?;
    let mut reader = Reader::default();
    reader.block(&mut stream, block)?;
    Some(reader.finish())
}

impl Reader {
    fn finish(self) -> Outline {
        let lengths_if = |present: bool| if present { self.vector_lengths.clone() } else { BTreeSet::new() };
        Outline {
            indexed_reads: lengths_if(self.has_indexed_read),
            indexed_writes: lengths_if(self.has_indexed_write),
            ..self.outline
        }
    }

    fn block(&mut self, stream: &mut Bitstream, mut block: Block) -> Option<()> {
        let mut constant_type = Type::Integer { bits: 32 };
        loop {
            match (block.id, stream.next(&mut block)?) {
                (_, Item::End) => return Some(()),
                (MODULE_BLOCK, Item::Record(record)) => self.global(record)?,
                (TYPE_BLOCK, Item::Record(record)) => self.type_entry(record),
                (CONSTANTS_BLOCK, Item::Record(record)) => self.constant(record, &mut constant_type)?,
                (_, Item::Record(record)) => self.instruction(record)?,
                (outer, Item::Block(inner)) => match (outer, inner.id) {
                    (MODULE_BLOCK, FUNCTION_BLOCK) => self.body(stream, inner)?,
                    (MODULE_BLOCK, TYPE_BLOCK) | (MODULE_BLOCK | FUNCTION_BLOCK, CONSTANTS_BLOCK) => {
                        self.block(stream, inner)?;
                    }
                    _ => stream.skip(&inner),
                },
            }
        }
    }

    fn body(&mut self, stream: &mut Bitstream, block: Block) -> Option<()> {
        let globals = self.values.len();
        self.values.resize(globals + self.bodies.pop_front()?, Value::Variable);
        self.block(stream, block)?;
        self.values.truncate(globals);
        Some(())
    }

    fn ty(&self, id: u64) -> Option<Type> {
        self.types.get(id as usize).copied()
    }

    fn type_entry(&mut self, record: &[u64]) {
        const COUNT: u64 = 1;
        const VOID: u64 = 2;
        const INTEGER: u64 = 7;
        const VECTOR: u64 = 12;
        const STRUCT_NAME: u64 = 19;
        const FUNCTION: u64 = 21;
        let ty = match *record {
            [COUNT | STRUCT_NAME, ..] => return,
            [VOID] => Type::Void,
            [INTEGER, bits] => Type::Integer { bits },
            [VECTOR, length, ..] => {
                self.vector_lengths.insert(length);
                Type::Other
            }
            [FUNCTION, _is_variadic, result, ref parameters @ ..] => Type::Function {
                returns_value: !matches!(self.ty(result), Some(Type::Void)),
                parameters: parameters.len(),
            },
            _ => Type::Other,
        };
        self.types.push(ty);
    }

    fn global(&mut self, record: &[u64]) -> Option<()> {
        const VERSION: u64 = 1;
        const VARIABLE: u64 = 7;
        const ALIAS: u64 = 14;
        const IFUNC: u64 = 15;
        match *record {
            // The layouts here are those of version 2, which LLVM has written since release 5.
            [VERSION, version] => return (version == 2).then_some(()),
            [FUNCTION_RECORD, _name_offset, _name_size, ty, _convention, is_declaration, ..] => {
                let Type::Function { parameters, .. } = self.ty(ty)? else { return None };
                self.bodies.extend((is_declaration == 0).then_some(parameters));
            }
            [VARIABLE | ALIAS | IFUNC, ..] => {}
            _ => return Some(()),
        }
        self.values.push(Value::OtherConstant);
        Some(())
    }

    fn constant(&mut self, record: &[u64], ty: &mut Type) -> Option<()> {
        const SET_TYPE: u64 = 1;
        const NULL: u64 = 2;
        const INTEGER: u64 = 4;
        const FLOAT: u64 = 6;
        const AGGREGATE: u64 = 7;
        const DATA: u64 = 22;
        self.outline.has_negative_half_zero |=
            matches!(record, [FLOAT | DATA, values @ ..] if values.contains(&0x8000));
        match (record, *ty) {
            (&[SET_TYPE, id], _) => *ty = self.ty(id)?,
            (&[INTEGER, sign_last], Type::Integer { bits }) => {
                let magnitude = (sign_last >> 1) as i64;
                self.values
                    .push(Value::Integer { bits, value: if sign_last & 1 == 0 { magnitude } else { -magnitude } });
            }
            ([NULL | AGGREGATE, ..], Type::Other) => self.values.push(Value::WithZero),
            ([DATA, values @ ..], _) if values.contains(&0) => self.values.push(Value::WithZero),
            _ => self.values.push(Value::OtherConstant),
        }
        Some(())
    }

    /// None for a record that GPU code does not have, after which the numbering would be a guess.
    fn instruction(&mut self, record: &[u64]) -> Option<()> {
        const BINARY: u64 = 2;
        const EXTRACT_ELEMENT: u64 = 6;
        const INSERT_ELEMENT: u64 = 7;
        const CALL: u64 = 34;
        /// cast, shufflevector, phi, alloca, load, va_arg, extractvalue, insertvalue, compare, select, atomic load,
        /// getelementptr, cmpxchg, fneg, freeze, atomicrmw
        const OTHER_VALUES: [u64; 16] = [3, 8, 16, 19, 20, 23, 26, 27, 28, 29, 41, 43, 46, 56, 58, 59];
        /// block count, ret, br, switch, unreachable, two debug locations, fence, two stores, bundle, debug records
        const NO_VALUE: [u64; 17] = [1, 10, 11, 12, 15, 33, 35, 36, 44, 45, 55, 61, 62, 63, 64, 65, 66];
        let (code, fields) = record.split_first()?;
        match *code {
            BINARY => self.binary(fields)?,
            EXTRACT_ELEMENT => self.has_indexed_read |= self.index(self.typed_operand(fields)?.1)?,
            INSERT_ELEMENT => self.has_indexed_write |= self.index(self.typed_operand(fields)?.1.get(1..)?)?,
            CALL if self.call_returns_value(fields)? => {}
            code if code == CALL || NO_VALUE.contains(&code) => return Some(()),
            code if OTHER_VALUES.contains(&code) => {}
            _ => return None,
        }
        self.values.push(Value::Variable);
        Some(())
    }

    /// Says whether the index is dynamic. The width of such a one is not known here.
    fn index(&mut self, fields: &[u64]) -> Option<bool> {
        let (index, _) = self.typed_operand(fields)?;
        self.outline.has_narrow_index |= matches!(index, Value::Variable | Value::Integer { bits: ..32, .. });
        Some(matches!(index, Value::Variable))
    }

    fn binary(&mut self, fields: &[u64]) -> Option<()> {
        const NO_SIGNED_ZEROS: u64 = 1 << 3;
        let (left, &[right, opcode, ref flags @ ..]) = self.typed_operand(fields)? else { return None };
        let minds_sign = flags.first().is_none_or(|flags| flags & NO_SIGNED_ZEROS == 0);
        self.outline.subtracts_from_zero |= opcode == 1 && minds_sign && matches!(left, Value::WithZero);
        let operator = match opcode {
            0 => Operator::Add,
            1 => Operator::Sub,
            9 => Operator::Ashr,
            12 => Operator::Xor,
            _ => return Some(()),
        };
        for operand in [Some(left), self.earlier(right)] {
            if let Some(Value::Integer { bits, value }) = operand {
                self.outline.with_constant.insert((operator, bits, value));
            }
        }
        Some(())
    }

    fn call_returns_value(&self, fields: &[u64]) -> Option<bool> {
        const HAS_FAST_MATH: u64 = 1 << 17;
        let [_attributes, flags, rest @ ..] = fields else { return None };
        let ty = self.ty(*rest.get(usize::from(flags & HAS_FAST_MATH != 0))?)?;
        let Type::Function { returns_value, .. } = ty else { return None };
        Some(returns_value)
    }

    /// Operands count back from the instruction. None is a value that is defined further on.
    fn earlier(&self, distance: u64) -> Option<Value> {
        self.values.get(self.values.len().checked_sub(distance as usize)?).copied()
    }

    /// Splits off an operand, with the type that follows it if it is defined further on.
    fn typed_operand<'f>(&self, fields: &'f [u64]) -> Option<(Value, &'f [u64])> {
        let (distance, rest) = fields.split_first()?;
        self.earlier(*distance).map(|value| (value, rest)).or_else(|| Some((Value::Variable, rest.get(1..)?)))
    }
}
