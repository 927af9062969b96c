//! What a vector or scalar ALU instruction computes in one lane, as an SMT-LIB term. From AMD's ISA manuals.
//!
//! Bit and integer arithmetic is spelled out. Any other operation is an unknown function of its sources, after their
//! selects and modifiers: enough to prove that it is given the same bits, whatever the rounding.

use crate::mir::{Inst, Operand};

pub type Term = String;

/// How the terms of an instruction's operands are found.
pub trait Operands {
    /// A 32-bit source. `select` is its SDWA code, which a stand-in for a constant uses up; `bits` is the width read.
    fn source(&mut self, operand: &Operand, select: &mut i64, bits: u32) -> Option<Term>;
    /// The lane's bit of the instruction's mask operand, or of VCC.
    fn condition(&mut self, operand: Option<&Operand>) -> Option<Term>;
    /// A number for an unknown function. It stands for the float mode in force too.
    fn function(&mut self, name: &str) -> Term;
}

pub fn constant(value: u32) -> Term {
    format!("#x{value:08x}")
}

const MODELLED: [&str; 4] = ["V_", "S_FMA", "S_AND_B32", "S_OR_B32"];
const WHOLE: i64 = 6;
/// The offset and the width of each SDWA select.
const PARTS: [(u32, u32); 7] = [(0, 8), (8, 8), (16, 8), (24, 8), (0, 16), (16, 16), (0, 32)];

/// `a`, `b` and `c` are the sources. A shift takes five bits of its amount.
const EXACT: [(&str, &str); 26] = [
    ("MOV_B32", "a"),
    ("NOT_B32", "(bvnot a)"),
    ("AND_B32", "(bvand a b)"),
    ("OR_B32", "(bvor a b)"),
    ("XOR_B32", "(bvxor a b)"),
    ("MAX_U32", "(ite (bvuge a b) a b)"),
    ("ADD_U32", "(bvadd a b)"),
    ("SUB_U32", "(bvsub a b)"),
    ("SUBREV_U32", "(bvsub b a)"),
    ("LSHLREV_B32", "(bvshl b (bvand a #x0000001f))"),
    ("LSHRREV_B32", "(bvlshr b (bvand a #x0000001f))"),
    ("ASHRREV_I32", "(bvashr b (bvand a #x0000001f))"),
    ("LSHLREV_B16", "(bvshl b (bvand a #x0000000f))"),
    ("LSHRREV_B16", "(bvlshr b (bvand a #x0000000f))"),
    ("ASHRREV_I16", "(bvashr ((_ sign_extend 16) ((_ extract 15 0) b)) (bvand a #x0000000f))"),
    ("PACK_B32_F16", "(bvor a (bvshl b #x00000010))"),
    ("XOR3_B32", "(bvxor a b c)"),
    ("OR3_B32", "(bvor a b c)"),
    ("ADD3_U32", "(bvadd a b c)"),
    ("AND_OR_B32", "(bvor (bvand a b) c)"),
    ("XAD_U32", "(bvadd (bvxor a b) c)"),
    ("LSHL_OR_B32", "(bvor (bvshl a (bvand b #x0000001f)) c)"),
    ("LSHL_ADD_U32", "(bvadd (bvshl a (bvand b #x0000001f)) c)"),
    ("ADD_LSHL_U32", "(bvshl (bvadd a b) (bvand c #x0000001f))"),
    ("BFE_U32", "(bvand (bvlshr a (bvand b #x0000001f)) (bvsub (bvshl #x00000001 (bvand c #x0000001f)) #x00000001))"),
    (
        "BFE_I32",
        "(ite (= (bvand c #x0000001f) #x00000000) #x00000000 (bvashr (bvshl (bvashr a (bvand b #x0000001f)) \
            (bvand (bvneg c) #x0000001f)) (bvand (bvneg c) #x0000001f)))",
    ),
];
/// The first words of the other operations whose operands are laid out in the usual way.
const UNARY: &str = "BFREV CEIL COS CVT EXP FFBH FFBL FLOOR FRACT FREXP LOG MOV NOT RCP RNDNE RSQ SIN SQRT TRUNC";
const BINARY: &str = "ADD CMP CNDMASK MAX MIN MUL SUB SUBREV XNOR";

/// An opcode taken apart.
struct Operation {
    name: String,
    encoding: &'static str,
    formula: Option<&'static str>,
    source_count: usize,
    source_bits: u32,
    reads_floats: bool,
    result_bits: u32,
}

impl Operation {
    fn of(inst: &Inst) -> Option<Self> {
        let full = inst.name().get(2..).filter(|_| MODELLED.iter().any(|start| inst.name().starts_with(start)))?;
        let (stem, encoding) =
            full.rsplit_once('_').filter(|it| matches!(it.1, "e32" | "e64" | "sdwa")).unwrap_or((full, ""));
        let mut words: Vec<&str> = stem.split('_').filter(|word| !matches!(*word, "gfx9" | "t16" | "opsel")).collect();
        let family = match words[0] {
            "MAD" | "MAC" | "MADAK" | "MADMK" => "MAD",
            "FMA" | "FMAC" | "FMAAK" | "FMAMK" => "FMA",
            other => other,
        };
        words[0] = family;
        let name = words.join("_");
        let formula = EXACT.iter().find(|it| it.0 == name).map(|it| it.1);
        let is_among = |families: &str| families.split(' ').any(|it| it == family);
        let source_count = match formula {
            Some(formula) => ["a", "b", "c"].iter().filter(|name| tokens(formula).any(|it| it == **name)).count(),
            None if words
                .iter()
                .any(|word| word.contains("64") || word.starts_with("PK") || word.starts_with(char::is_lowercase)) =>
            {
                return None;
            }
            None if matches!(&*name, "MAD_F32" | "MAD_F16" | "FMA_F32" | "FMA_F16") => 3,
            None if is_among(UNARY) => 1,
            None if is_among(BINARY) && !words.contains(&"CO") && !words.contains(&"CLASS") => 2,
            None => return None,
        };
        let bits = |word: &str| if word.ends_with("16") { 16 } else { 32 };
        let last = words[words.len() - 1];
        let converts = matches!(family, "CVT" | "PACK") || words.starts_with(&["FREXP", "EXP"]);
        Some(Self {
            encoding,
            formula,
            source_count,
            source_bits: bits(last),
            reads_floats: last.starts_with('F') || family == "CNDMASK",
            result_bits: if family == "CMP" {
                32
            } else {
                bits(words[words.len().checked_sub(1 + usize::from(converts))?])
            },
            name,
        })
    }
}

fn tokens(formula: &str) -> impl Iterator<Item = &str> {
    formula.split_inclusive([' ', '(', ')']).map(|token| token.trim_end_matches([' ', '(', ')']))
}

fn masked(term: Term, bits: u32) -> Term {
    if bits == 32 { term } else { format!("(bvand {term} #x0000ffff)") }
}

/// The first result of the instruction, or `None` if it has no model. A comparison gives its lane's bit.
pub fn evaluate(inst: &Inst, operands: &mut impl Operands) -> Option<Term> {
    let operation = Operation::of(inst)?;
    let is_sdwa = operation.encoding == "sdwa";
    let has_modifiers =
        is_sdwa || operation.encoding == "e64" && (operation.reads_floats || inst.name().contains("opsel"));
    let stride = 1 + usize::from(has_modifiers);
    let (sources, mut rest) = inst.arguments().split_at_checked(stride * operation.source_count)?;
    let mut mask = None;
    if operation.name == "CNDMASK_B32" && operation.encoding == "e64" {
        (mask, rest) = rest.split_first().map(|(mask, rest)| (Some(mask), rest))?;
    }
    let mut settings = rest.iter().map(Operand::imm).collect::<Option<Vec<_>>>()?;
    let mut take = |count: usize| Some(settings.split_off(settings.len().checked_sub(count)?));
    let selects = if is_sdwa { take(operation.source_count)? } else { vec![WHOLE; 3] };
    let destination = if is_sdwa && !operation.name.starts_with("CMP") { take(2)? } else { vec![WHOLE, 0] };

    let mut terms = Vec::new();
    for (source, mut select) in sources.chunks(stride).zip(selects) {
        let modifiers = if has_modifiers { source[0].imm()? } else { 0 };
        let value = operands.source(&source[stride - 1], &mut select, operation.source_bits)?;
        terms.push(modified(value, select, modifiers, &operation, is_sdwa)?);
    }
    if operation.name == "CNDMASK_B32" {
        terms.push(operands.condition(mask)?);
    }
    terms.resize(3, constant(0));

    while settings.last() == Some(&0) {
        settings.pop();
    }
    let result = match operation.formula.filter(|_| settings.is_empty()) {
        Some(formula) => {
            formula.split_inclusive([' ', '(', ')']).zip(tokens(formula)).fold(String::new(), |text, (piece, token)| {
                let source = ["a", "b", "c"].iter().position(|name| *name == token);
                text + source.map_or(token, |at| &terms[at]) + &piece[token.len()..]
            })
        }
        None if operation.name == "BFREV_B32" && settings.is_empty() => {
            let bits: String = (0..32).map(|bit| format!(" ((_ extract {bit} {bit}) it)")).collect();
            format!("(let ((it {})) (concat{bits}))", terms[0])
        }
        None => {
            let kind = if matches!(&operation.name[..3], "MAD" | "FMA") { "commuting" } else { "opaque" };
            format!("({kind} {} {})", operands.function(&format!("{} {settings:?}", operation.name)), terms.join(" "))
        }
    };
    placed(masked(result, operation.result_bits), &destination, inst, operands)
}

fn modified(value: Term, select: i64, modifiers: i64, operation: &Operation, is_sdwa: bool) -> Option<Term> {
    let (offset, width) = *PARTS.get(usize::try_from(select).ok()?)?;
    // Old releases give the sign extension the bit of negation. Either way, a float source has no such thing.
    let extension = match (operation.reads_floats, modifiers) {
        (false, 1 | 16) if is_sdwa => "sign_extend",
        (false, 0) | (true, 0..=3 | 16) => "zero_extend",
        _ => return None,
    };
    let mut term = match width {
        32 => value,
        _ => format!("((_ {extension} {}) ((_ extract {} {offset}) {value}))", 32 - width, offset + width - 1),
    };
    let sign = 1 << (operation.source_bits - 1);
    if operation.reads_floats && modifiers & 2 != 0 {
        term = format!("(bvand {term} {})", constant(!sign));
    }
    if operation.reads_floats && modifiers & 1 != 0 {
        term = format!("(bvxor {term} {})", constant(sign));
    }
    Some(masked(term, operation.source_bits))
}

/// Applies `dst_sel` and `dst_unused`.
fn placed(result: Term, destination: &[i64], inst: &Inst, operands: &mut impl Operands) -> Option<Term> {
    let (offset, width) = *PARTS.get(usize::try_from(destination[0]).ok()?)?;
    let field = u32::MAX >> (32 - width) << offset;
    let moved =
        if width == 32 { result } else { format!("(bvand (bvshl {result} {}) {})", constant(offset), constant(field)) };
    match destination[1] {
        0 => Some(moved),
        2 => {
            let kept = inst.operands.iter().find(|operand| operand.reg().is_some_and(|reg| reg.tied_to.is_some()))?;
            Some(format!("(bvor {moved} (bvand {} {}))", operands.source(kept, &mut { WHOLE }, 32)?, constant(!field)))
        }
        _ => None,
    }
}
