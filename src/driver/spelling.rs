//! Names and strings as LLVM IR spells them.

/// Whether a name can be spelled without quotes.
pub fn is_plain(name: &str) -> bool {
    name.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-$._".contains(character)
}

/// A name as llc prints it after a sigil, unless it starts with a digit.
pub fn spell(name: &str) -> String {
    if is_plain(name) && !name.contains('$') { name.into() } else { quote(name) }
}

pub fn quote(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => text.push(byte.into()),
            _ => text += &format!("\\{byte:02X}"),
        }
    }
    text + "\""
}

/// The names in `text` that follow `sigil`, with their quotes if they have any.
pub fn names(text: &str, sigil: u8) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let sigils = text.bytes().enumerate().filter(move |&(_, byte)| {
        is_quoted ^= byte == b'"';
        !is_quoted && byte == sigil
    });
    sigils.map(|(index, _)| {
        let rest = &text[index + 1..];
        let end = match rest.strip_prefix('"') {
            Some(inner) => inner.find('"').map(|index| index + 2),
            None => rest.find(|character| !is_name_character(character)),
        };
        &rest[..end.unwrap_or(rest.len())]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sigil_inside_quotes_starts_no_name() {
        assert_eq!(Vec::from_iter(names("%\"a%b\" = call asm \"%c\"(i8 %d.1)", b'%')), ["\"a%b\"", "d.1"]);
    }
}
