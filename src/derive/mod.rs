//! The facts that depend on other files: what macros declare, and what a list means where it is included.
//!
//! A file is first read alone. Where that shows macros which matter, their calls are replaced by their expansions
//! and the text is read again. The result depends only on the files' directives and on the build settings, never on
//! other derived facts, so files can be derived in any order.

mod affected;
mod calls;
mod file_macros;
mod frameworks;
mod hosts;
mod include_table;
mod includes;
mod library;
mod merge;
mod ranking;
mod sight;
mod sources;
mod vantage;

use std::cell::LazyCell;
use std::rc::Rc;

pub use affected::affected;
pub use file_macros::FileMacros;
pub use hosts::Context;
pub use hosts::may_be_guest;
pub use include_table::{Basis, IncludingFiles, WrittenIncludes, resolve_all};
pub use includes::{FileNames, headers};
pub use library::Library;
pub use sources::{Building, Indexed, Sources};
pub use vantage::Vantage;

use crate::project::SourceFile;
use crate::syntax::expand::{CueRole, cues};
use crate::syntax::facts::{Facts, Kind};
use crate::syntax::text::lines::LineTable;
use merge::Merged;

/// What a file's facts come to, with those of other files.
pub struct Derivation {
    /// Absent if they are those of the file alone.
    pub facts: Option<Facts>,
    /// What was looked up, as words for the word filter.
    pub consulted: Vec<String>,
}

impl Derivation {
    pub fn applied_to(self, alone: Facts) -> Facts {
        Facts { consulted: self.consulted, ..self.facts.unwrap_or(alone) }
    }
}

impl Library<'_> {
    /// `alone` is what the file says by itself. Most files need no look at their `text`.
    pub fn derive<T: AsRef<str>>(
        &self,
        source: &SourceFile,
        alone: &Facts,
        text: impl FnOnce() -> Option<T>,
    ) -> Derivation {
        self.derive_within(source, alone, text, 0)
    }

    /// `depth` counts the files that wait for this one, as their host.
    fn derive_within<T: AsRef<str>>(
        &self,
        source: &SourceFile,
        alone: &Facts,
        text: impl FnOnce() -> Option<T>,
        depth: usize,
    ) -> Derivation {
        let (text, dialect) = (LazyCell::new(text), &source.reading.dialect);
        let text = || text.as_ref().map_or("", T::as_ref);
        let table = LazyCell::new(|| LineTable::new(text()));
        let mut cues = cues(alone, dialect);
        cues.sort_by_key(|cue| (cue.lines.start_line, cue.column));
        if depth > 0 {
            // Of a host, only the scopes of its includes matter.
            let last_placed =
                alone.includes.iter().rfind(|it| it.is_placed).map_or(0, |it| it.line);
            let opens_none = cues.iter().all(|it| {
                it.lines.start_line > last_placed
                    || it.role == CueRole::Scope && self.definers(it.name).is_empty()
            });
            cues.retain(|_| !opens_none);
        }
        let own = Rc::new(FileMacros::of(alone, alone.declarations.iter()));
        let has_content = !cues.is_empty()
            || !alone.diagnostics.is_empty()
            || !alone.usings.is_empty()
            || alone.declarations.iter().any(|it| it.kind != Kind::Macro);
        let mut consulted = Vec::new();
        let mut contexts = if has_content {
            self.contexts(&source.path, alone.is_guarded, depth, &mut consulted)
        } else {
            Vec::new()
        };
        if !contexts.is_empty() && contexts.iter().all(|it| it.is_in_code) {
            // It is part of a table or a body, and declares nothing but macros.
            let declarations =
                alone.declarations.iter().filter(|it| it.kind == Kind::Macro).cloned().collect();
            let facts = Facts {
                declarations,
                scopes: vec![String::new()],
                usings: Vec::new(),
                diagnostics: Vec::new(),
                ..alone.head()
            };
            return Derivation { facts: Some(facts), consulted };
        }
        contexts.retain(|it| !it.is_in_code);
        if contexts.is_empty() {
            contexts.push(Context::default());
        }

        let (mut readings, mut named_includes) = (Vec::new(), Vec::new());
        for context in &contexts {
            let sight = self.sight_from(&source.path, alone, &context.hosts);
            let sees = |file| sight.sees(file);
            let vantage =
                Vantage::new(self, &source.path, dialect, own.clone(), &context.macros, &sees);
            let is_live = hosts::live_lines(&alone.conditions, context, &contexts);
            let live = cues.iter().filter(|cue| {
                is_live(cue.lines.start_line)
                    && !matches!(cue.role, CueRole::Include | CueRole::Base)
            });
            readings.push((
                context,
                calls::find(live, alone, &vantage, &text, &|| &*table),
                is_live,
            ));
            if cues.iter().any(|cue| cue.role == CueRole::Include) {
                named_includes.push(includes::named_by_macros(alone, &vantage));
            }
            consulted.extend(vantage.into_consulted());
        }
        consulted.sort();
        consulted.dedup();

        let is_rewritten = readings
            .iter()
            .any(|(context, found, _)| !found.calls.is_empty() || !context.opening.is_empty());
        let has_marks =
            readings.iter().any(|(_, found, _)| !found.marks.is_empty() || found.runaway.is_some());
        let has_bases = cues.iter().any(|cue| cue.role == CueRole::Base);
        if !is_rewritten
            && !has_marks
            && !has_bases
            && named_includes.iter().flatten().all(Vec::is_empty)
        {
            return Derivation { facts: None, consulted };
        }
        let mut facts = if is_rewritten {
            let mut merged = Merged::new(source, alone, text(), &table);
            for (context, found, is_live) in &readings {
                merged.add(self, context, &found.calls, is_live);
            }
            merged.finish()
        } else {
            alone.clone()
        };
        for (_, found, _) in &readings {
            frameworks::apply_marks(&mut facts, &found.marks);
        }
        facts.diagnostics.extend(readings.iter().find_map(|(_, found, _)| found.runaway.clone()));
        if has_bases {
            frameworks::add_bases(&mut facts, dialect);
        }
        for (include, headers) in named_includes.into_iter().flat_map(|each| (0..).zip(each)) {
            let known = &mut facts.includes[include].named;
            known.extend(headers);
            known.sort();
            known.dedup();
        }
        Derivation { facts: Some(facts), consulted }
    }
}
