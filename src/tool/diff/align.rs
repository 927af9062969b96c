//! Pairs the lines of two listings.

use similar::{Algorithm, capture_diff_slices};

/// Comparing this many lines at a time keeps the time linear, even where nothing matches.
const WINDOW: usize = 1500;

/// An index into each side, or a gap.
pub type Row = (Option<usize>, Option<usize>);

pub fn align(old: &[&str], new: &[&str]) -> Vec<Row> {
    let (mut rows, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    while old_at < old.len() || new_at < new.len() {
        let (old_end, new_end) = (old.len().min(old_at + WINDOW), new.len().min(new_at + WINDOW));
        let steps = capture_diff_slices(Algorithm::Myers, &old[old_at..old_end], &new[new_at..new_end]);
        let (old_start, new_start) = (old_at, new_at);
        let window = steps.iter().flat_map(|step| {
            let (left, right) = (step.old_range(), step.new_range());
            (0..left.len().max(right.len())).map(move |at| {
                (left.clone().nth(at).map(|it| old_start + it), right.clone().nth(at).map(|it| new_start + it))
            })
        });
        // The end of a window is matched against too little, so it is compared again in the next.
        let is_last = old_end == old.len() && new_end == new.len();
        for (left, right) in window.take(if is_last { usize::MAX } else { WINDOW / 2 }) {
            old_at += usize::from(left.is_some());
            new_at += usize::from(right.is_some());
            rows.push((left, right));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_stay_paired_across_windows() {
        let names: Vec<String> = (0..3 * WINDOW).map(|number| number.to_string()).collect();
        let old: Vec<&str> = names.iter().map(String::as_str).collect();
        let new: Vec<&str> = old.iter().copied().filter(|name| !name.ends_with("00")).chain(["end"]).collect();
        let rows = align(&old, &new);
        assert!(rows.iter().filter_map(|row| row.0).eq(0..old.len()));
        assert!(rows.iter().filter_map(|row| row.1).eq(0..new.len()));
        let matched = rows.iter().filter(|row| row.0.zip(row.1).is_some_and(|(left, right)| old[left] == new[right]));
        assert_eq!(matched.count(), new.len() - 1);
    }
}
