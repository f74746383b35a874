//! One file from its bytes to its facts. Whatever goes wrong costs this file alone.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::base::hash::sha256;
use crate::derive::{Derivation, Library};
use crate::project::{
    BuildOptions, Contents, Decoded, ReadError, Root, SourceFile, Stamp, decode, line_marks,
    looks_generated, marks_hold,
};
use crate::store::{FileKey, FileRecord, FileRow};
use crate::syntax::expand::cues;
use crate::syntax::facts::{Diagnostic, DiagnosticCode, Facts};
use crate::syntax::text::grams::{CommonGrams, GramFilter};

pub struct Scanned {
    pub stamp: Stamp,
    /// The hash of its bytes and its text, unless it could not be indexed.
    pub content: Option<([u8; 32], Decoded)>,
    pub facts: Facts,
    /// The words that may be macros which change what it declares.
    pub cues: Vec<String>,
}

impl Scanned {
    /// Nothing if the file is gone.
    pub fn new(
        root: &Root,
        source: &SourceFile,
        read: Result<Contents, ReadError>,
        extract: impl FnOnce(&str) -> Facts,
    ) -> Option<Self> {
        let Contents { bytes, stamp } = match read {
            Ok(contents) => contents,
            Err(ReadError::Missing | ReadError::NotAFile | ReadError::OutsideRoot) => return None,
            // The cause may pass without any change to the file.
            Err(error @ ReadError::Other(_)) => {
                return Some(Self::failed(Stamp::UNSETTLED, &error));
            }
            Err(error) => return Some(Self::failed(root.stamp(&source.path)?, &error)),
        };
        let (hash, marks) = (sha256(&bytes), line_marks(&bytes));
        Some(match decode(bytes, source.reading.encoding) {
            Ok(decoded) => match catch_unwind(AssertUnwindSafe(|| extract(&decoded.text))) {
                Ok(facts) => Self {
                    stamp,
                    cues: cue_names(&facts, source),
                    facts: Facts {
                        line_marks: if marks_hold(&decoded) { marks } else { Vec::new() },
                        ..facts
                    },
                    content: Some((hash, decoded)),
                },
                Err(_) => Self::failed(stamp, &"cppidx failed on it; please report this"),
            },
            Err(error) => Self::failed(stamp, &error),
        })
    }

    fn failed(stamp: Stamp, cause: &dyn std::fmt::Display) -> Self {
        let diagnostic = Diagnostic {
            code: DiagnosticCode::FileIndexFailed,
            message: format!("not indexed: {cause}"),
            lines: None,
        };
        Self {
            stamp,
            content: None,
            cues: Vec::new(),
            facts: Facts {
                scopes: vec![String::new()],
                diagnostics: vec![diagnostic],
                ..Facts::default()
            },
        }
    }

    /// With what the rest of the project adds, unless the library runs out of reads. Returns whether it did not.
    pub fn derive(&mut self, source: &SourceFile, library: &Library) -> bool {
        let derivation = derived(library, source, &self.facts, || Some(self.text()));
        if !library.is_exhausted() {
            self.facts = derivation.applied_to(std::mem::take(&mut self.facts));
        }
        !library.is_exhausted()
    }

    pub fn hash(&self) -> Option<[u8; 32]> {
        self.content.as_ref().map(|(hash, _)| *hash)
    }

    pub fn text(&self) -> &str {
        self.content.as_ref().map_or("", |(_, decoded)| &decoded.text)
    }

    pub fn row(&self, source: &SourceFile, options: &BuildOptions) -> FileRow {
        let key = FileKey::of(&source.path, options.case_insensitive_paths);
        FileRow::new(
            source,
            key,
            self.stamp,
            self.hash(),
            &self.facts,
            looks_generated(self.text()),
        )
    }

    pub(super) fn record(
        &self,
        source: &SourceFile,
        options: &BuildOptions,
        common: &CommonGrams,
    ) -> FileRecord {
        let grams = GramFilter::of(self.text(), common);
        FileRecord::new(
            self.row(source, options),
            &self.facts,
            self.text(),
            self.cues.clone(),
            grams,
        )
    }
}

fn cue_names(facts: &Facts, source: &SourceFile) -> Vec<String> {
    let mut names: Vec<&str> =
        cues(facts, &source.reading.dialect).into_iter().map(|it| it.name).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}

/// A panic costs the file only what its macros declare.
pub(super) fn derived<T: AsRef<str>>(
    library: &Library,
    source: &SourceFile,
    alone: &Facts,
    text: impl FnOnce() -> Option<T>,
) -> Derivation {
    catch_unwind(AssertUnwindSafe(|| library.derive(source, alone, text))).unwrap_or_else(|_| {
        let mut facts = alone.clone();
        let message = "cppidx failed on its macros; please report this".into();
        facts.diagnostics.push(Diagnostic {
            code: DiagnosticCode::MacroNotExpanded,
            message,
            lines: None,
        });
        Derivation { facts: Some(facts), consulted: Vec::new() }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::RelativePath;

    #[test]
    fn a_panic_becomes_a_diagnostic_of_that_file() {
        let root = Root::open(".".as_ref()).unwrap();
        let source =
            SourceFile { path: RelativePath::default().child("a.cc"), reading: Default::default() };
        let contents = Contents { bytes: b"int a;".to_vec(), stamp: Stamp(1) };
        let scanned = Scanned::new(&root, &source, Ok(contents), |_| panic!("a bug")).unwrap();
        assert_eq!(scanned.hash(), None);
        assert_eq!(scanned.facts.diagnostics[0].code, DiagnosticCode::FileIndexFailed);
    }
}
