//! One stored declaration, and its start, which is read without allocating.
//!
//! A name that is a word of the signature is stored as empty, which saves a twentieth of the facts.

use serde::Deserialize;

use crate::syntax::facts::{Code, Declaration, Kind, Lines, NameOffset, start_and_length};
use crate::syntax::text::words::is_word_byte;

/// The length of a longer name takes more than one byte.
const LONGEST_LEFT_OUT: usize = 127;

/// The word at which the signature says that the name starts.
fn name_in(signature: &[u8], offset: NameOffset) -> Option<&str> {
    let rest = signature.get(offset.in_signature?.into()..)?;
    let length = 1 + rest.get(1..)?.iter().take_while(|it| is_word_byte(**it)).count();
    str::from_utf8(&rest[..length]).ok()
}

pub(super) fn push_declaration(out: Vec<u8>, it: &Declaration) -> postcard::Result<Vec<u8>> {
    let (start, mut out) = (out.len(), postcard::to_extend(it, out)?);
    if it.name.len() <= LONGEST_LEFT_OUT
        && name_in(it.signature.as_bytes(), it.name_offset) == Some(&it.name)
    {
        let stored: Brief = postcard::from_bytes(&out[start..])?;
        let name = stored.name.as_ptr().addr() - out.as_ptr().addr();
        out.drain(name..name + it.name.len());
        out[name - 1] = 0;
    }
    Ok(out)
}

pub(super) fn read_declaration(bytes: &[u8]) -> postcard::Result<Declaration> {
    let mut it: Declaration = postcard::from_bytes(bytes)?;
    if it.name.is_empty() {
        it.name = name_in(it.signature.as_bytes(), it.name_offset).unwrap_or_default().into();
    }
    Ok(it)
}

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
    signature: &'a [u8],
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
    pub(super) fn read(bytes: &'a [u8]) -> postcard::Result<Self> {
        let mut it: Self = postcard::from_bytes(bytes)?;
        if it.name.is_empty() {
            it.name = name_in(it.signature, it.name_offset).unwrap_or_default();
        }
        Ok(it)
    }

    pub(super) fn of(declaration: &'a Declaration) -> Self {
        let Declaration { kind, scope, name_offset, lines, code, ref name, .. } = *declaration;
        let derived = declaration.derived.as_ref().map(|it| BriefDerived {
            made: it.made.as_ref().map(|_| Default::default()),
            code: it.code.as_deref().map(str::as_bytes),
            ..BriefDerived::default()
        });
        let signature = declaration.signature.as_bytes();
        Self { kind, scope, name_offset, derived, lines, code, name, signature }
    }

    pub fn signature(&self) -> &'a str {
        str::from_utf8(self.signature).unwrap_or_default()
    }

    pub fn name_line(&self) -> u32 {
        self.lines.start_line + self.name_offset.lines
    }

    pub fn is_made(&self) -> bool {
        self.derived.as_ref().is_some_and(|it| it.made.is_some())
    }

    /// Its code in `text`, which is the whole file, or the code that a macro makes for it.
    pub fn code_in(&self, text: &'a str) -> &'a str {
        let written = self.code.and_then(|code| text.get(code.range()));
        written.or_else(|| self.made_code()).unwrap_or_default()
    }

    fn made_code(&self) -> Option<&'a str> {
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
        let bytes = push_declaration(Vec::new(), &whole).unwrap();
        for brief in [Brief::read(&bytes).unwrap(), Brief::of(&whole)] {
            assert_eq!((brief.name, brief.name_line(), brief.lines), ("f", 3, Lines::new(2, 4)));
            assert_eq!((brief.kind, brief.code), (whole.kind, whole.code));
            assert_eq!((brief.is_made(), brief.made_code()), (true, Some("{ g(); }")));
        }
    }

    #[test]
    fn every_kind_of_name_comes_back() {
        let (dialect, long) = (Dialect::default(), "n".repeat(200));
        let source = format!(
            "struct Oven {{ ~Oven(); int é, aé; bool operator==(int); int a$, b, {long}; enum {{ c }}; }};\nTEST(A, B) {{}}"
        );
        let facts = Reader::new(dialect.queries()).read(&source, &dialect.macros);
        let mut shortened = Vec::new();
        for whole in &facts.declarations {
            let bytes = push_declaration(vec![7], whole).unwrap();
            let read = Declaration { spans: whole.spans, ..read_declaration(&bytes[1..]).unwrap() };
            assert_eq!((&read, Brief::read(&bytes[1..]).unwrap().name), (whole, &*whole.name));
            let is_shorter = bytes.len() <= postcard::to_stdvec(whole).unwrap().len();
            shortened.extend(is_shorter.then_some(&*whole.name));
        }
        assert!(
            shortened.contains(&"~Oven") && !shortened.contains(&"operator=="),
            "{shortened:?}"
        );
    }
}
