//! Two texts as the hunks that `git diff` would print, numbered as the index numbers lines.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, InternedInput};

use crate::syntax::facts::Lines;

/// Git's bound on the line that it names in a header.
const LONGEST_HEADING: usize = 80;

pub struct Hunk<'a> {
    /// Counted from 0, with the context.
    old: Range<u32>,
    new: Range<u32>,
    heading: &'a str,
    pub lines: Vec<DiffLine<'a>>,
}

#[derive(Clone, Copy)]
pub struct DiffLine<'a> {
    /// `+`, `-` or a space.
    pub mark: char,
    /// In the old text for a removed line, and otherwise in the new.
    pub number: u32,
    pub text: &'a str,
}

impl Hunk<'_> {
    /// The first line and the number of lines. An empty side starts at the line before it.
    pub fn old_side(&self) -> (u32, u32) {
        side(&self.old)
    }

    pub fn new_side(&self) -> (u32, u32) {
        side(&self.new)
    }

    /// The lines of the new text that it covers; one line if it only deletes.
    pub fn span(&self) -> Lines {
        let start = self.new_side().0.max(1);
        Lines::new(start, self.new.end.max(start))
    }

    pub fn header(&self) -> String {
        let [old, new] = [self.old_side(), self.new_side()].map(|(start, count)| match count {
            1 => start.to_string(),
            _ => format!("{start},{count}"),
        });
        format!("@@ -{old} +{new} @@ {}", self.heading).trim_end().into()
    }

    pub fn marked(&self, mark: char) -> impl Iterator<Item = u32> {
        self.lines.iter().filter(move |line| line.mark == mark).map(|line| line.number)
    }
}

fn side(range: &Range<u32>) -> (u32, u32) {
    (range.start + u32::from(!range.is_empty()), range.end - range.start)
}

/// The hunks as `diff -u` prints them, without the names of the files. Empty if the texts are equal.
pub fn unified_diff(before: &str, after: &str, context: u32) -> String {
    let mut text = String::new();
    for hunk in hunks(before, after, context) {
        // The line that git names in a header is context too.
        text += &format!("{}\n", Hunk { heading: "", lines: Vec::new(), ..hunk }.header());
        text.extend(hunk.lines.iter().map(|line| format!("{}{}\n", line.mark, line.text)));
    }
    text
}

pub fn hunks<'a>(before: &'a str, after: &'a str, context: u32) -> Vec<Hunk<'a>> {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let edits: Vec<_> = diff.hunks().collect();
    let (mut heading, mut searched) = ("", 0);
    let hunk = |group: &[gix_imara_diff::Hunk]| {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let lead = context.min(first.before.start);
        let trail = context.min(old.len() as u32 - last.before.end);
        let (mut lines, mut next) = (Vec::new(), first.after.start - lead);
        let mut add = |mark, texts: &[&'a str], range: Range<u32>| {
            lines.extend(range.map(|at| DiffLine {
                mark,
                number: at + 1,
                text: texts[at as usize],
            }));
        };
        for edit in group {
            add(' ', &new, next..edit.after.start);
            add('-', &old, edit.before.clone());
            add('+', &new, edit.after.clone());
            next = edit.after.end;
        }
        add(' ', &new, next..next + trail);
        let start = first.before.start - lead;
        let above = &old[std::mem::replace(&mut searched, start as usize)..start as usize];
        heading = above.iter().rev().find(|line| is_heading(line)).unwrap_or(&heading);
        Hunk {
            old: start..last.before.end + trail,
            new: first.after.start - lead..next + trail,
            heading: &heading[..heading.floor_char_boundary(LONGEST_HEADING)],
            lines,
        }
    };
    edits.chunk_by(|a, b| b.before.start - a.before.end <= 2 * context).map(hunk).collect()
}

fn is_heading(line: &str) -> bool {
    line.starts_with(|first: char| first.is_ascii_alphabetic() || matches!(first, '_' | '$'))
}
