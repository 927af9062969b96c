//! Cuts an instruction's line into its comma-separated items.

/// What ended an item.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    Comma,
    /// After the results.
    Equals,
    /// Before the memory operands.
    DoubleColon,
    /// A `{`, which ends the line too.
    BundleStart,
    End,
}

/// Takes the next item off `line`. Separators do not count inside brackets, quotes and comments.
pub(super) fn item<'a>(line: &mut &'a str) -> Result<(&'a str, Separator), String> {
    let (text, bytes) = (*line, line.as_bytes());
    let skip_to = |closer: &str, from: usize| match text[from..].find(closer) {
        Some(offset) => Ok(from + offset + closer.len() - 1),
        None => Err(format!("missing `{closer}`")),
    };
    let (mut depth, mut at) = (0usize, 0);
    let (separator, width) = loop {
        let Some(&byte) = bytes.get(at) else {
            if depth > 0 {
                return Err("a bracket is not closed".to_owned());
            }
            break (Separator::End, 0);
        };
        match byte {
            b'(' | b'<' => depth += 1,
            b')' | b'>' => depth = depth.checked_sub(1).ok_or("a bracket is closed that is not open")?,
            b'"' => at = skip_to("\"", at + 1)?,
            b'/' if bytes.get(at + 1) == Some(&b'*') => at = skip_to("*/", at + 2)?,
            _ if depth > 0 => {}
            b',' => break (Separator::Comma, 1),
            b'=' => break (Separator::Equals, 1),
            b':' if bytes.get(at + 1) == Some(&b':') => break (Separator::DoubleColon, 2),
            b'{' => break (Separator::BundleStart, 1),
            b';' => break (Separator::End, 1),
            _ => {}
        }
        at += 1;
    };
    *line = &text[at + width..];
    Ok((text[..at].trim_ascii(), separator))
}

/// Splits off the letters, digits and joiners at the start of `text`.
pub(super) fn word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-').count())
}

/// The positions of the bytes of IR that stand outside all brackets and quotes, and of the brackets that close there.
fn outermost(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut depth, mut is_quoted) = (0usize, false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'(' | b'<' | b'[' | b'{' if !is_quoted => depth += 1,
            b')' | b'>' | b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_quoted
    })
}

/// The items of a comma-separated list in IR.
pub fn list_items(text: &str) -> Vec<&str> {
    let ends = outermost(text).filter(|&(_, byte)| byte == b',').map(|(at, _)| at).chain([text.len()]);
    let items = ends.scan(0, |start, end| Some(text[std::mem::replace(start, end + 1)..end].trim()));
    items.filter(|item| !item.is_empty()).collect()
}

/// What stands in the bracket that opens a piece of IR, and what follows it.
pub fn parenthesized(text: &str) -> Option<(&str, &str)> {
    let (end, _) = outermost(text).next().filter(|&(end, _)| end > 0)?;
    Some((text.get(1..end)?, &text[end + 1..]))
}
