//! Outlines textual IR by jumping to a few keywords and reading the operands after them.

use std::collections::BTreeSet;

use memchr::memmem;

use super::{Operator, Outline};

pub fn outline(module: &[u8]) -> Option<Outline> {
    Some(Outline {
        indexed_reads: indexed_lengths(module, "extractelement", 1)?,
        indexed_writes: indexed_lengths(module, "insertelement", 2)?,
        with_constant: operations_with_constant(module),
        has_narrow_index: has_narrow_index(module, "extractelement", 1) || has_narrow_index(module, "insertelement", 2),
        subtracts_from_zero: after_each(module, "fsub").any(starts_from_zero),
        has_negative_half_zero: after_each(module, "half")
            .any(|mut constant| constant.next().is_some_and(is_negative_zero)),
        ..Outline::default()
    })
}

/// None if a length is hidden behind a type's name.
fn indexed_lengths(module: &[u8], keyword: &str, index_position: usize) -> Option<BTreeSet<u64>> {
    let is_dynamic =
        |operands: &Tokens| operands.clone().skip_operands(index_position).nth(1).is_some_and(|index| index[0] == b'%');
    after_each(module, keyword).filter(is_dynamic).map(|mut operands| number(operands.nth(1)?)).collect()
}

fn has_narrow_index(module: &[u8], keyword: &str, index_position: usize) -> bool {
    let is_wide = |ty: &[u8]| ty.strip_prefix(b"i").and_then(number::<u64>).is_some_and(|bits| bits >= 32);
    after_each(module, keyword).any(|operands| !operands.skip_operands(index_position).next().is_some_and(is_wide))
}

fn starts_from_zero(operands: Tokens) -> bool {
    let length = operands.0.len() - operands.clone().skip_operands(1).0.len();
    let mut first = Tokens(&operands.0[..length]);
    !first.clone().any(|flag| matches!(flag, b"nsz" | b"fast"))
        && first.any(|token| token == b"zeroinitializer" || is_zero(token))
}

/// A decimal's exponent is a token of its own if it has a `+`.
fn is_zero(token: &[u8]) -> bool {
    let digits = [&b"0xH"[..], b"0xR", b"0x"].iter().find_map(|prefix| token.strip_prefix(*prefix));
    let mantissa = || token.split(|byte| byte.eq_ignore_ascii_case(&b'e')).next().filter(|it| it.contains(&b'.'));
    digits.or_else(mantissa).is_some_and(|digits| digits.iter().all(|digit| b"0.".contains(digit)))
}

fn is_negative_zero(token: &[u8]) -> bool {
    matches!(token, b"0xH8000" | b"0x8000000000000000") || token.strip_prefix(b"-").is_some_and(is_zero)
}

fn operations_with_constant(module: &[u8]) -> BTreeSet<(Operator, u64, i64)> {
    let operators = [("add", Operator::Add), ("sub", Operator::Sub), ("ashr", Operator::Ashr), ("xor", Operator::Xor)];
    let mut found = BTreeSet::new();
    for (keyword, operator) in operators {
        for mut operands in after_each(module, keyword) {
            let ty = operands.find(|token| !matches!(*token, b"nuw" | b"nsw" | b"exact"));
            let Some(bits) = ty.and_then(|ty| number(ty.strip_prefix(b"i")?)) else { continue };
            let both = [operands.clone().next(), operands.skip_operands(1).next()];
            found.extend(both.into_iter().filter_map(|operand| Some((operator, bits, signed(operand?, bits)?))));
        }
    }
    found
}

/// Text may also spell a negative constant as its unsigned bits, and any in hexadecimal.
fn signed(token: &[u8], bits: u64) -> Option<i64> {
    let unused = 64u64.checked_sub(bits).filter(|unused| *unused < 64)?;
    let value = match token {
        [b'u' | b's', b'0', b'x', digits @ ..] => i128::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?,
        decimal => number(decimal)?,
    };
    Some((value as i64) << unused >> unused)
}

/// The tokens that follow each `keyword` that stands as a word of its own, up to the next one.
fn after_each<'a>(module: &'a [u8], keyword: &'a str) -> impl Iterator<Item = Tokens<'a>> {
    let is_apart = move |position: usize| module.get(position).is_some_and(|byte| !is_word_byte(*byte));
    let mut starts = memmem::find_iter(module, keyword)
        .filter(move |start| is_apart(start.wrapping_sub(1)) && is_apart(start + keyword.len()))
        .peekable();
    std::iter::from_fn(move || {
        let start = starts.next()? + keyword.len();
        Some(Tokens(&module[start..starts.peek().copied().unwrap_or(module.len())]))
    })
}

fn number<T: std::str::FromStr>(token: &[u8]) -> Option<T> {
    str::from_utf8(token).ok()?.parse().ok()
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"%@!-_.$".contains(&byte)
}

/// Words, quoted strings and single punctuation marks, without comments.
#[derive(Clone)]
struct Tokens<'a>(&'a [u8]);

impl Tokens<'_> {
    /// Moves past `count` commas that stand outside all brackets.
    fn skip_operands(mut self, mut count: usize) -> Self {
        let mut depth = 0;
        while count > 0 {
            match self.next() {
                Some(b"<" | b"(" | b"[" | b"{") => depth += 1,
                Some(b">" | b")" | b"]" | b"}") => depth -= 1,
                Some(b",") if depth == 0 => count -= 1,
                Some(_) => {}
                None => break,
            }
        }
        self
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            let text = self.0.trim_ascii_start();
            let until = |ends: fn(u8) -> bool| text[1..].iter().position(|byte| ends(*byte)).map(|at| at + 1);
            let length = match *text.first()? {
                b';' => until(|byte| byte == b'\n'),
                b'"' => until(|byte| byte == b'"').map(|at| at + 1),
                byte if is_word_byte(byte) => until(|byte| !is_word_byte(byte)),
                _ => Some(1),
            };
            let (token, rest) = text.split_at(length.unwrap_or(text.len()));
            self.0 = rest;
            if token[0] != b';' {
                return Some(token);
            }
        }
    }
}
