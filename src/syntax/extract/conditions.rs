//! Keeps the `#if` arms that matter to a file's facts.

use crate::syntax::facts::{ConditionalArm, Conditions, Declaration, Facts, Lines};
use crate::syntax::lex::Arm;
use crate::syntax::text::lines::LineTable;

/// An arm is kept if it holds a fact, or if a later arm of its conditional does and so needs its test.
pub fn of_facts(arms: &[Arm], facts: &Facts, table: &LineTable) -> Conditions {
    if arms.iter().all(|arm| arm.is_include_guard) {
        return Conditions::default();
    }
    let mentions = facts.mentions.friends.iter().chain(&facts.mentions.macro_calls);
    let mut fact_lines: Vec<u32> = (facts.declarations.iter().map(Declaration::name_line))
        .chain(facts.includes.iter().map(|it| it.line))
        .chain(facts.usings.iter().map(|it| it.lines.start_line))
        .chain(facts.module.imports.iter().map(|it| it.lines.start_line))
        .chain(mentions.map(|it| it.lines.start_line))
        .collect();
    fact_lines.sort_unstable();
    let holds_fact = |lines: Lines| {
        let next = fact_lines.partition_point(|&line| line < lines.start_line);
        fact_lines.get(next).is_some_and(|&line| line <= lines.end_line)
    };
    let lines_of = |arm: &Arm| {
        let is_closed = table.start(table.count() + 1) > arm.span.end;
        Lines::new(table.line(arm.span.start), table.line(arm.span.end) - u32::from(is_closed))
    };
    let mut is_needed = vec![false; arms.len()];
    for (index, arm) in arms.iter().enumerate().rev() {
        is_needed[index] |= !arm.is_include_guard && holds_fact(lines_of(arm));
        if let Some(previous) = arm.previous {
            is_needed[previous as usize] |= is_needed[index];
        }
    }

    // For each arm, its own index among those kept, or else that of the nearest kept one around it.
    let mut kept_index: Vec<Option<u32>> = Vec::with_capacity(arms.len());
    let mut kept = Vec::new();
    for (arm, is_needed) in arms.iter().zip(is_needed) {
        let [parent, previous] = [arm.parent, arm.previous].map(|it| kept_index[it? as usize]);
        if is_needed {
            kept_index.push(Some(kept.len() as u32));
            kept.push(ConditionalArm {
                lines: lines_of(arm),
                test: arm.test.clone(),
                parent,
                previous,
            });
        } else {
            kept_index.push(parent);
        }
    }
    Conditions(kept)
}
