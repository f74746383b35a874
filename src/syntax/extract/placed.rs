//! Finds the includes whose place may matter to the file that they name.

use crate::syntax::facts::{Facts, HeadText, IncludeKind, Kind};

pub fn mark_includes(facts: &mut Facts) {
    let Facts { includes, declarations, mentions, .. } = facts;
    let first_call = mentions.macro_calls.first().map_or(u32::MAX, |it| it.lines.start_line);
    let (mut earlier, mut follows_code) = (declarations.iter().peekable(), false);
    for include in includes.iter_mut().filter(|it| it.kind != IncludeKind::Macro) {
        let mut follows_macro = false;
        while let Some(it) = earlier.next_if(|it| it.lines.start_line < include.line) {
            follows_code |= it.kind != Kind::Macro;
            follows_macro |= it.kind == Kind::Macro && it.parts.parameters != HeadText::Absent;
        }
        // An earlier macro call may open a namespace.
        include.is_placed = follows_macro
            || follows_code
            || include.line > first_call
            || !crate::syntax::has_header_name(include.file_name());
    }
}
