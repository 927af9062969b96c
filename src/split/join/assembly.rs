//! Assembly as a header, functions, and a trailer that lists the kernels again.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use memchr::memmem;

use super::Parts;

const BEGIN: &str = "; -- Begin function ";
const BETWEEN_FUNCTIONS: &str = "\t.text\n";
const STATISTICS: &str = "\t.section\t.AMDGPU.csdata";
const KERNELS: &str = "\namdhsa.kernels:\n";
const MAXIMUM: &str = "\t.set amdgpu.max_num_";
const COMMENT_COLUMN: usize = 40;
/// Followed by the function's number.
const FUNCTION_LABELS: [&str; 2] = [".LBB", ".Lfunc_end"];
const LOOP_COMMENTS: [&str; 2] = ["Header=BB", "Loop BB"];
/// Of long branches. Each kind is counted through the module.
const COUNTED_LABELS: [&str; 2] = [".Lpost_getpc", ".Lpost_addpc"];

pub struct Listing<'a> {
    frame: Frame<'a>,
    /// The most registers of each kind that a function other than a kernel uses.
    maxima: Vec<(&'a str, u32)>,
    functions: Vec<Function<'a>>,
}

/// What is the same in the output for every piece.
#[derive(PartialEq)]
struct Frame<'a> {
    header: &'a str,
    before_maxima: &'a str,
    before_kernels: &'a str,
    after_kernels: &'a str,
}

struct Function<'a> {
    name: &'a str,
    text: &'a str,
    /// Its entry in the metadata. Empty unless it is a kernel.
    metadata: &'a str,
}

impl<'a> Parts<'a> for Listing<'a> {
    fn read(output: &'a [u8]) -> Option<Self> {
        let text = str::from_utf8(output).ok()?;
        let (header, mut rest) = text.split_at(line_around(text, find(text, BEGIN)?).start);
        let mut functions = Vec::new();
        loop {
            let name = rest.lines().next()?.split_once(BEGIN)?.1;
            let statistics = line_around(rest, find(rest, STATISTICS)?).end;
            let (text, after) = rest.split_at(statistics + length_of_lines(&rest[statistics..], ";"));
            functions.push(Function { name, text, metadata: "" });
            rest = after;
            match rest.strip_prefix(BETWEEN_FUNCTIONS) {
                Some(next) if next.lines().next()?.contains(BEGIN) => rest = next,
                _ => break,
            }
        }
        let (before_maxima, rest) = rest.split_at(find(rest, MAXIMUM).unwrap_or(0));
        let (maxima, rest) = rest.split_at(length_of_lines(rest, MAXIMUM));
        let maxima =
            maxima.lines().map(|line| line.split_once(", ").and_then(|(name, it)| Some((name, it.parse().ok()?))));
        let (before_kernels, mut rest) = rest.split_at(rest.rfind(KERNELS)? + KERNELS.len());
        for kernel in functions.iter_mut().filter(|function| find(function.text, "\t.amdhsa_kernel ").is_some()) {
            let first_line = rest.strip_prefix("  - ").map(|_| line_around(rest, 0).end)?;
            (kernel.metadata, rest) = rest.split_at(first_line + length_of_lines(&rest[first_line..], "    "));
        }
        let frame = Frame { header, before_maxima, before_kernels, after_kernels: rest };
        Some(Self { frame, maxima: maxima.collect::<Option<_>>()?, functions })
    }

    fn function_names(&self) -> Vec<&'a str> {
        self.functions.iter().map(|function| function.name).collect()
    }

    fn write(picks: &[(&Self, usize)], _: &[&str]) -> Option<Vec<u8>> {
        let (first, _) = picks.first()?;
        if picks.iter().any(|(listing, _)| listing.frame != first.frame) {
            return None;
        }
        let mut text = String::from(first.frame.header);
        let mut counts = [0; COUNTED_LABELS.len()];
        for (number, &(listing, position)) in picks.iter().enumerate() {
            text += if number > 0 { BETWEEN_FUNCTIONS } else { "" };
            renumber(&listing.functions[position], number, &mut counts, &mut text)?;
        }
        text += first.frame.before_maxima;
        for (index, (name, _)) in first.maxima.iter().enumerate() {
            let most = picks.iter().filter_map(|(listing, _)| Some(listing.maxima.get(index)?.1)).max()?;
            text += &format!("{name}, {most}\n");
        }
        text += first.frame.before_kernels;
        text.extend(picks.iter().map(|&(listing, position)| listing.functions[position].metadata));
        Some((text + first.frame.after_kernels).into())
    }
}

/// Appends a function with the labels that it has as function `number`, after `counts` of the counted ones.
fn renumber(function: &Function, number: usize, counts: &mut [usize], out: &mut String) -> Option<()> {
    let text = function.text;
    let mut changes: BTreeMap<usize, (Range<usize>, usize)> = BTreeMap::new();
    let is_in_comment = |digits: &Range<usize>| text[line_around(text, digits.start).start..digits.start].contains(';');
    let labels = |prefix| numbers_after(text, prefix).filter(|digits| !is_in_comment(digits));
    // A comment that begins with `%` is the name of a block, which may look like anything.
    let is_in_name =
        |digits: &Range<usize>| text[..digits.start].rsplit(';').next().is_some_and(|it| it.starts_with(" %"));
    let comments = LOOP_COMMENTS.iter().flat_map(|prefix| numbers_after(text, prefix)).filter(|it| !is_in_name(it));
    changes.extend(FUNCTION_LABELS.into_iter().flat_map(labels).chain(comments).map(|it| (it.start, (it, number))));
    for (prefix, count) in COUNTED_LABELS.into_iter().zip(counts) {
        let value = |digits: &Range<usize>| text[digits.clone()].parse::<usize>().ok();
        let values = labels(prefix).map(|digits| value(&digits)).collect::<Option<BTreeSet<_>>>()?;
        for digits in labels(prefix) {
            changes.insert(digits.start, (digits.clone(), *count + value(&digits)? - values.first()?));
        }
        *count += values.len();
    }
    let is_known = |label: &str| {
        FUNCTION_LABELS.iter().chain(&COUNTED_LABELS).any(|prefix| label.starts_with(prefix))
            || label[2..].strip_prefix(function.name).is_some_and(|rest| rest.starts_with("$local"))
    };
    if !memmem::find_iter(text.as_bytes(), "\n.L").all(|at| is_known(&text[at + 1..])) {
        return None;
    }

    let mut changes = changes.into_values().peekable();
    let mut copied = 0;
    while let Some(line) = changes.peek().map(|(digits, _)| line_around(text, digits.start)) {
        *out += &text[copied..line.start];
        copied = line.start;
        let mut changed = String::new();
        while let Some((digits, value)) = changes.next_if(|(digits, _)| digits.start < line.end) {
            changed.extend([&text[copied..digits.start], &value.to_string()]);
            copied = digits.end;
        }
        changed += &text[copied..line.end];
        copied = line.end;
        *out += &with_aligned_comment(changed);
    }
    *out += &text[copied..];
    Some(())
}

fn with_aligned_comment(line: String) -> String {
    // A block without a label starts with a comment in its place.
    let Some((start, _)) = line.match_indices(';').find(|&(start, _)| start > 0) else { return line };
    let (code, comment) = line.split_at(start);
    let code = code.trim_end_matches(' ');
    let width = code.bytes().fold(0, |column, byte| if byte == b'\t' { (column | 7) + 1 } else { column + 1 });
    format!("{code}{}{comment}", " ".repeat(COMMENT_COLUMN.saturating_sub(width).max(1)))
}

fn numbers_after<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let starts = memmem::find_iter(text.as_bytes(), prefix).map(|at| at + prefix.len());
    starts.map(|at| at..at + text[at..].bytes().take_while(u8::is_ascii_digit).count()).filter(|it| !it.is_empty())
}

fn find(text: &str, needle: &str) -> Option<usize> {
    memmem::find(text.as_bytes(), needle.as_bytes())
}

/// With its line feed.
fn line_around(text: &str, at: usize) -> Range<usize> {
    text[..at].rfind('\n').map_or(0, |feed| feed + 1)..text[at..].find('\n').map_or(text.len(), |feed| at + feed + 1)
}

/// Of the first lines of `text`, as far as they start with `prefix`.
fn length_of_lines(text: &str, prefix: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.starts_with(prefix)).map(str::len).sum()
}
