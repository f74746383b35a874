//! The preprocessor's macro replacement. Whoever calls it says which definitions are in force.

mod condition;
mod cues;
mod definition;
mod descriptions;
mod expander;
mod lexeme;
mod operators;
mod pastes;
mod rewrite;
#[cfg(test)]
mod tests;

pub use condition::holds;
pub use cues::{Cue, CueRole, cues};
pub use definition::Definition;
pub use descriptions::Descriptions;
pub use expander::{Expander, Expansion, Macros, Runaway, Usage};
pub use lexeme::{Lexeme, after_group, lexemes, spell};
pub use pastes::{
    arguments_after, callees_around, callees_with_argument, is_gap, is_joint, is_parameter,
    pasted_patterns, unspelled_parts,
};
pub use rewrite::{Origin, Rewritten};
