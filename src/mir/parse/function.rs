//! Reads one machine function: header fields, the register list and blocks.

use super::inst::{self, VRegTable};
use super::{Lines, ParseError, is_blank_or_comment, is_document_boundary, is_nested, scan};
use crate::mir::header::Field;
use crate::mir::{Block, BlockId, Bundling, Function, Operand, RegClass, Successor};

pub(super) fn function(lines: &mut Lines, ends_blank: &mut bool) -> Result<Function, ParseError> {
    let start = lines.peek().map_or(0, |&(number, _)| number);
    let at_start = |message: String| ParseError { line: start, message };
    let mut reader = Reader::default();
    while let Some((number, line)) = lines.next_if(|(_, line)| !is_document_boundary(line)) {
        if is_blank_or_comment(line) {
            continue;
        }
        let at_line = |message: &str| ParseError { line: number, message: message.to_owned() };
        let (key, value) = line
            .split_once(':')
            .filter(|_| !is_nested(line))
            .ok_or_else(|| at_line("expected a `key: value` field"))?;
        if ["body", "registers"].contains(&key) && reader.function.header.text(key).is_some() {
            return Err(at_line(&format!("`{key}` is given twice")));
        }
        let mut text = format!("{value}\n");
        if key == "body" {
            *ends_blank = reader.body(lines)?;
        } else {
            let first_nested = text.len();
            while let Some((_, line)) = lines.next_if(|(_, line)| is_nested(line) || line.starts_with("- ")) {
                text.extend([line, "\n"]);
            }
            if key == "registers" {
                reader.registers(&text.split_off(first_nested)).map_err(|message| at_line(&message))?;
            }
        }
        reader.function.header.fields.push(Field { key: key.to_owned(), text });
    }

    let mut function = reader.function;
    let name = function.header.text("name").ok_or_else(|| at_start("the function has no `name`".to_owned()))?;
    // A plain scalar stays text even where YAML would read a number.
    function.name = function.header.value("name").into_string().unwrap_or_else(|| name.trim().to_owned());
    if let Some(BlockId(number)) = undefined_block(&function) {
        return Err(at_start(format!("function {} refers to bb.{number}, which it lacks", function.name)));
    }
    function.shrink_to_fit();
    Ok(function)
}

fn undefined_block(function: &Function) -> Option<BlockId> {
    let listed = function.blocks().iter().flat_map(|block| block.successors.iter().flatten()).map(|edge| edge.block);
    let named = function.insts().flat_map(|id| &function[id].operands).filter_map(|operand| match operand {
        Operand::Block(block) => Some(*block),
        _ => None,
    });
    listed.chain(named).find(|&block| function.block_index(block).is_none())
}

#[derive(Default)]
struct Reader {
    function: Function,
    vregs: VRegTable,
    in_bundle: bool,
}

impl Reader {
    /// Entries read `- { id: 0, class: vgpr_32, ... }`, and may run over several lines.
    fn registers(&mut self, text: &str) -> Result<(), String> {
        let mut entries = text.split("- { id: ");
        if !entries.next().unwrap_or_default().lines().all(is_blank_or_comment) {
            return Err("expected registers of the form `- { id: N, class: NAME }`".to_owned());
        }
        for entry in entries {
            let (id, rest) = entry.split_once(", class: ").ok_or("expected a `class` after the register's `id`")?;
            let (class, listing) = scan::word(rest);
            let reg = self.vregs.find(&mut self.function, id)?;
            self.function.set_class(reg, RegClass::new(class));
            self.function.vregs[reg.index()].listing = Some(listing.trim_end().into());
        }
        Ok(())
    }

    /// Returns whether the body ends with an empty line.
    fn body(&mut self, lines: &mut Lines) -> Result<bool, ParseError> {
        let mut ends_blank = false;
        while let Some((number, line)) = lines.next_if(|(_, line)| is_nested(line)) {
            ends_blank = line.is_empty();
            let is_last = lines.peek().is_none_or(|(_, line)| !is_nested(line));
            if !(ends_blank && is_last) {
                self.body_line(line.trim_start()).map_err(|message| ParseError { line: number, message })?;
            }
        }
        Ok(ends_blank)
    }

    fn body_line(&mut self, line: &str) -> Result<(), String> {
        if line.starts_with(';') {
            return Ok(());
        }
        if let Some(label) = line.strip_prefix("bb.") {
            return self.label(label);
        }
        let Some(block) = self.function.blocks_mut().last_mut() else {
            return if line.is_empty() { Ok(()) } else { Err("expected a block label such as `bb.0:`".to_owned()) };
        };
        if line.is_empty() {
            let spacing = &mut block.spacing;
            *if block.first.is_none() { &mut spacing.lines_before_code } else { &mut spacing.lines_after_code } += 1;
        } else if let Some(list) = line.strip_prefix("successors:") {
            block.spacing.after_empty_successors = list == " ";
            let successors = words_between_commas(list).map(successor).collect::<Result<Vec<_>, _>>()?;
            block.successors.get_or_insert_default().extend(successors);
        } else if let Some(list) = line.strip_prefix("liveins:") {
            block.live_ins.extend(words_between_commas(list).map(str::to_owned));
        } else if line.trim_end() == "}" {
            self.in_bundle = false;
        } else {
            block.spacing.lines_after_code = 0;
            let mut inst = inst::inst(line, &mut self.function, &mut self.vregs)?;
            if self.in_bundle {
                inst.bundling = Bundling::Inside;
            }
            self.in_bundle = inst.bundling != Bundling::Alone;
            self.function.push_inst(inst);
        }
        Ok(())
    }

    fn label(&mut self, text: &str) -> Result<(), String> {
        let (id, rest) = block_number(text).ok_or("expected a block number after `bb.`")?;
        let label = rest.trim_end().strip_suffix(':').or_else(|| rest.split_once(';')?.0.trim_end().strip_suffix(':'));
        if self.function.block_index(id).is_some() {
            return Err(format!("bb.{} is defined twice", id.0));
        }
        self.function.push_block(Block::new(id, label.ok_or("expected a colon after the block's label")?));
        Ok(())
    }
}

fn words_between_commas(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').next().unwrap_or_default().split(',').map(str::trim).filter(|item| !item.is_empty())
}

pub(super) fn block_number(text: &str) -> Option<(BlockId, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((BlockId(digits.parse().ok()?), rest))
}

fn successor(text: &str) -> Result<Successor, String> {
    let malformed = || format!("`{text}` is not a successor");
    let (block, rest) = text.strip_prefix("%bb.").and_then(block_number).ok_or_else(malformed)?;
    let probability = rest.split_once('(').map(|(_, weight)| weight.trim_end_matches(')')).map(|weight| {
        weight.strip_prefix("0x").map_or_else(|| weight.parse(), |digits| u32::from_str_radix(digits, 16))
    });
    Ok(Successor { block, probability: probability.transpose().map_err(|_| malformed())? })
}
