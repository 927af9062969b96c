//! Text for a terminal.

use std::io::{self, Write};

/// Writes a line with its control characters escaped, since names come from the input.
pub fn line(out: &mut impl Write, text: impl AsRef<str>) -> io::Result<()> {
    let mut shown = String::new();
    for character in text.as_ref().trim_end_matches(' ').chars() {
        if character.is_control() { shown.extend(character.escape_debug()) } else { shown.push(character) }
    }
    writeln!(out, "{shown}")
}

/// Writes aligned columns. Those from `first_number` on are set to the right.
pub fn table<const N: usize>(out: &mut impl Write, rows: &[[String; N]], first_number: usize) -> io::Result<()> {
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    for row in rows {
        let cells =
            row.iter().zip(widths).enumerate().filter(|&(_, (_, width))| width > 0).map(|(at, (cell, width))| {
                let padding = " ".repeat(width - cell.chars().count());
                if at < first_number { format!("  {cell}{padding}") } else { format!("  {padding}{cell}") }
            });
        line(out, cells.collect::<String>())?;
    }
    Ok(())
}

/// `1 wave`, `2 waves`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
