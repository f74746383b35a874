//! The guesses that stand in for a preprocessor and a compiler. Each is made here and nowhere else, for the
//! pre-scan, stored heads, bodies and queries alike.

pub mod angles;
pub mod conventions;
pub mod declarators;
pub mod keywords;
pub mod macros;
pub mod names;
