//! Reads textual IR as a list of top-level entities, each with the names that it mentions.
//! Only the layout that LLVM prints is understood: one entity a line, and a function's `}` on a line of its own.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Definition,
    Declaration,
    Variable,
    /// An attribute group or a metadata node. Its number means nothing.
    Numbered,
    /// A type, a comdat, named metadata, or a fact about the whole module.
    Other,
}

#[derive(Debug)]
pub struct Entity<'a> {
    pub kind: Kind,
    /// With its sigil. Empty for [`Kind::Other`].
    pub name: &'a str,
    pub text: &'a str,
    /// Where in `text` it has `@name`, `#number` or `!number`, its own name included.
    pub mentions: Vec<Range<usize>>,
}

impl<'a> Entity<'a> {
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.mentions.iter().map(|range| &self.text[range.clone()])
    }

    /// Whether a word stands in its first line, outside quotes.
    pub fn says(&self, word: &str) -> bool {
        let unquoted = self.text.lines().next().unwrap_or_default().split('"').step_by(2);
        unquoted.flat_map(|text| text.split([' ', '\t', ','])).any(|it| it.split('(').next() == Some(word))
    }
}

pub fn entities(module: &str) -> Option<Vec<Entity<'_>>> {
    let mut entities = Vec::new();
    let mut lines = module.split_inclusive('\n');
    let mut end = 0;
    while let Some(line) = lines.next() {
        let start = end;
        end += line.len();
        let Some(first_word) = line.split_ascii_whitespace().next().filter(|word| !word.starts_with(';')) else {
            continue;
        };
        let kind = match first_word.as_bytes() {
            b"define" => Kind::Definition,
            b"declare" => Kind::Declaration,
            [b'@', ..] => Kind::Variable,
            b"attributes" | [b'!', b'0'..=b'9', ..] => Kind::Numbered,
            b"target" | b"source_filename" | [b'%' | b'$' | b'!', ..] => Kind::Other,
            _ => return None,
        };
        if kind == Kind::Definition {
            lines.by_ref().inspect(|line| end += line.len()).find(|line| line.trim_ascii_end() == "}")?;
        }
        let text = &module[start..end];
        let mentions = mentions(text.as_bytes())?;
        let name = if kind == Kind::Other { "" } else { &text[mentions.first()?.clone()] };
        entities.push(Entity { kind, name, text, mentions });
    }
    Some(entities)
}

/// Nothing if a string runs over a line's end, or a global's name is quoted or a number.
fn mentions(text: &[u8]) -> Option<Vec<Range<usize>>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(skipped) = text[at..].iter().position(|byte| matches!(byte, b'"' | b';' | b'@' | b'#' | b'!')) {
        let start = at + skipped;
        let rest = &text[start + 1..];
        let run = |belongs: fn(&u8) -> bool| rest.iter().take_while(|byte| belongs(byte)).count();
        let length = match text[start] {
            b'"' => memchr::memchr2(b'"', b'\n', rest).filter(|&end| rest[end] == b'"')? + 1,
            b';' => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            b'@' if rest.first().is_none_or(|byte| byte.is_ascii_digit() || *byte == b'"') => return None,
            b'@' => run(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte)),
            _ => run(u8::is_ascii_digit),
        };
        at = start + 1 + length;
        if length > 0 && !b"\";".contains(&text[start]) {
            found.push(start..at);
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_mention_nothing() {
        let module = "; @a\r\ndefine void @f() #0 {\r\n  call void @g(\"@b\"), !tbaa !7 ; @c\r\n}\r\n!7 = !{}";
        let names: Vec<Vec<_>> = entities(module).unwrap().iter().map(|entity| entity.names().collect()).collect();
        assert_eq!(names, [vec!["@f", "#0", "@g", "!7"], vec!["!7"]]);
    }

    #[test]
    fn an_unknown_layout_is_refused() {
        for module in ["module asm \"x\"", "define void @f() { ret void }", "@0 = global i8 0", "!0 = !{\"\n\"}"] {
            assert!(entities(module).is_none(), "{module}");
        }
    }
}
