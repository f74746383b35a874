//! The `#if` conditions under which the lines of a file are compiled.

use serde::{Deserialize, Serialize};

use super::Lines;

/// A condition names this many of the arms before its own, and stands for the rest by `…`.
const MOST_EARLIER_ARMS: usize = 16;

/// The arms of the conditionals that hold a fact, in the order of the text. Include guards are left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions(pub Vec<ConditionalArm>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ConditionalArm {
    /// From its directive to the line before the next one.
    pub lines: Lines,
    /// What `#if` would say to mean the same. Empty for `#else`.
    pub test: String,
    /// The index of the arm that it lies in.
    pub parent: Option<u32>,
    /// The index of the arm before it in the same conditional.
    pub previous: Option<u32>,
}

impl Conditions {
    /// The index of the innermost arm that holds the line.
    pub fn arm_at(&self, line: u32) -> Option<u32> {
        let last_begun = self.0.partition_point(|it| it.lines.start_line <= line).checked_sub(1)?;
        let mut outwards =
            std::iter::successors(Some(last_begun as u32), |&at| self.0[at as usize].parent);
        outwards.find(|&at| line <= self.0[at as usize].lines.end_line)
    }

    /// The arms that hold the line, from the innermost.
    fn arms_around(&self, line: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::successors(self.arm_at(line), |&at| self.0[at as usize].parent)
    }

    /// Whether the first line is compiled whenever the second is.
    pub fn covers(&self, line: u32, other: u32) -> bool {
        self.arm_at(line).is_none_or(|arm| self.arms_around(other).any(|it| it == arm))
    }

    /// Whether the lines lie in different arms of one conditional.
    pub fn exclude(&self, line: u32, other: u32) -> bool {
        let (first, second) = (line.min(other), line.max(other));
        let mut earlier = self.arms_around(second).flat_map(|arm| {
            std::iter::successors(self.0[arm as usize].previous, |&at| self.0[at as usize].previous)
        });
        earlier.any(|arm| self.0[arm as usize].lines.contains(Lines::new(first, first)))
    }

    /// All that must hold for the line to be compiled, as an expression; nothing if it always is.
    pub fn at(&self, line: u32) -> Option<String> {
        let arm = |index: Option<u32>| self.0.get(index? as usize);
        let mut terms = Vec::new();
        for own in std::iter::successors(arm(self.arm_at(line)), |it| arm(it.parent)) {
            terms.push((true, own.test.as_str()));
            let earlier = std::iter::successors(arm(own.previous), |it| arm(it.previous));
            terms.extend(earlier.take(MOST_EARLIER_ARMS + 1).enumerate().map(|(count, it)| {
                if count < MOST_EARLIER_ARMS { (false, it.test.as_str()) } else { (true, "…") }
            }));
        }
        // `#if 0` before an `#else` says nothing.
        terms.retain(|&(holds, test)| !test.is_empty() && (holds || test != "0"));
        let is_alone = terms.len() == 1;
        let spelled: Vec<String> =
            terms.iter().rev().map(|&(holds, test)| term(test, holds, is_alone)).collect();
        (!spelled.is_empty()).then(|| spelled.join(" && "))
    }
}

fn term(test: &str, holds: bool, is_alone: bool) -> String {
    let is_operand = !test.contains(['&', '|', '<', '>', '=', '?', '+', '-', '*', '/', '%', '^']);
    match (holds, test.strip_prefix('!')) {
        (true, _) if is_alone || !test.contains(['|', '?']) => test.into(),
        (true, _) => format!("({test})"),
        (false, Some(positive)) if is_operand => positive.into(),
        (false, _) if is_operand => format!("!{test}"),
        (false, _) => format!("!({test})"),
    }
}
