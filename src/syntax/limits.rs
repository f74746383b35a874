//! The bounds on work for one file. `docs/limits.md` lists them for users.

/// Scopes, brackets and conditionals.
pub const NESTING: usize = 1024;
pub const TOO_DEEP: &str =
    "nested more than 1,024 deep; declarations deeper than that are not indexed";

/// These two bound the memory for one file. Real code of 64 MiB has a third of the tokens, and
/// a declaration takes about five pieces.
pub const TOKENS: usize = 32_000_000;
pub const TOO_MANY_TOKENS: &str = "more than 32 million tokens; the rest is not indexed";
pub const PIECES: usize = 3_000_000;
pub const TOO_MANY_PIECES: &str =
    "its declarations have more than 3 million parts; the rest is not indexed";
/// They are read first, and must leave room for the code among them.
pub const DIRECTIVE_PIECES: usize = PIECES / 3 * 2;
pub const TOO_MANY_DIRECTIVES: &str =
    "its macros and includes have more than 2 million parts; later ones are not indexed";

pub const MACRO_CALL_PIECES: usize = 2_000_000;
pub const TOO_MANY_MACRO_CALLS: &str =
    "its macro calls have more than 2 million parts; later ones are not indexed";
/// Patterns see this many arguments of a macro call.
pub const MACRO_ARGUMENTS: usize = 16;

/// A parameter list, template header, type or base is stored up to this length, however its signature is cut.
pub const PART_CHARACTERS: usize = 100_000;

/// Signatures and names.
pub const SIGNATURE_CHARACTERS: usize = 1000;
pub const CUT_MARK: char = '…';

/// Per byte of pre-scanned text. No file of Chromium or Boost runs out of it.
pub const PARSER_STEPS_PER_BYTE: usize = 50;

/// Names and signatures may outgrow the source, since declarators share one statement.
pub fn fact_bytes(source_bytes: usize) -> usize {
    8 * source_bytes + (16 << 20)
}

/// The tokens that the expansion of one macro call may handle. A list of 10,000 entries takes a fifth of them.
pub const EXPANSION_WORK: usize = 2_000_000;
/// Macro calls in the arguments of macro calls.
pub const EXPANSION_DEPTH: usize = 200;

/// The same for all the calls of one file.
pub fn expansion_work(source_bytes: usize) -> usize {
    2 * EXPANSION_WORK + 64 * source_bytes
}
