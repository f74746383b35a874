//! The start of a stored declaration, which is read without allocating.

use serde::Deserialize;

use crate::syntax::facts::{Code, Declaration, Kind, Lines, NameOffset, start_and_length};

/// The fields that a [`Declaration`] starts with, in its order.
#[derive(Deserialize)]
pub struct Brief<'a> {
    pub kind: Kind,
    pub scope: u32,
    pub name_offset: NameOffset,
    #[serde(borrow)]
    derived: Option<BriefDerived<'a>>,
    #[serde(with = "start_and_length")]
    pub lines: Lines,
    pub code: Option<Code>,
    pub name: &'a str,
}

/// The fields of [`Derived`](crate::syntax::facts::Derived). Texts stay bytes, since checking them takes time.
#[derive(Deserialize, Default)]
struct BriefDerived<'a> {
    #[serde(borrow)]
    made: Option<(&'a [u8], u32, u32, bool)>,
    code: Option<&'a [u8]>,
    _kept_id: Option<u64>,
    _companions: Vec<&'a [u8]>,
    _call_prefixes: Vec<&'a [u8]>,
}

impl<'a> Brief<'a> {
    pub(super) fn of(declaration: &'a Declaration) -> Self {
        let Declaration { kind, scope, name_offset, lines, code, ref name, .. } = *declaration;
        let derived = declaration.derived.as_ref().map(|it| BriefDerived {
            made: it.made.as_ref().map(|_| Default::default()),
            code: it.code.as_deref().map(str::as_bytes),
            ..BriefDerived::default()
        });
        Self { kind, scope, name_offset, derived, lines, code, name }
    }

    pub fn name_line(&self) -> u32 {
        self.lines.start_line + self.name_offset.lines
    }

    pub fn is_made(&self) -> bool {
        self.derived.as_ref().is_some_and(|it| it.made.is_some())
    }

    pub fn made_code(&self) -> Option<&'a str> {
        str::from_utf8(self.derived.as_ref()?.code?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::facts::{Derived, Made};
    use crate::syntax::{Dialect, Reader};

    #[test]
    fn the_start_of_a_stored_declaration_reads_as_its_brief() {
        let dialect = Dialect::default();
        let facts = Reader::new(dialect.queries()).read("\nint\nf() {\n}", &dialect.macros);
        let derived = Derived {
            made: Some(Made { call: "M(f)".into(), line: 300, column: 2, is_conditional: true }),
            code: Some("{ g(); }".into()),
            kept_id: Some(u64::MAX),
            companions: vec!["_Validate".into()],
            call_prefixes: vec!["Execute_".into()],
        };
        let whole = Declaration { derived: Some(derived.into()), ..facts.declarations[0].clone() };
        let bytes = postcard::to_stdvec(&whole).unwrap();
        for brief in [postcard::from_bytes(&bytes).unwrap(), Brief::of(&whole)] {
            assert_eq!((brief.name, brief.name_line(), brief.lines), ("f", 3, Lines::new(2, 4)));
            assert_eq!((brief.kind, brief.code), (whole.kind, whole.code));
            assert_eq!((brief.is_made(), brief.made_code()), (true, Some("{ g(); }")));
        }
    }
}
