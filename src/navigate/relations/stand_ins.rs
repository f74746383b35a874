//! The calls that a framework leads to a method under another name.

use anyhow::Result;

use super::finder::{Finder, use_of};
use super::incoming::{Use, Way, sought};
use crate::navigate::FileFilter;
use crate::sema::{Access, Doubt, FileClassifier, Sought};
use crate::syntax::text::words::whole_places_of;

impl Finder<'_> {
    pub fn by_other_names(&mut self, subject: &Sought, files: &FileFilter) -> Result<Vec<Use>> {
        let mut uses = Vec::new();
        if let Some(runner) = self.catalog.runner_of(&subject.decl) {
            let calls = self.direct(&sought(self.catalog, &[&runner]), files, false)?.0.into_iter();
            uses.extend(calls.map(|it| Use {
                way: Way::Unspelled,
                used: subject.decl.entity.clone(),
                ..it
            }));
        }
        for prefix in
            subject.declarations.iter().flat_map(|it| &it.derived).flat_map(|it| &it.call_prefixes)
        {
            uses.extend(self.calls_as(
                &format!("{prefix}{}", subject.decl.name),
                subject,
                files,
            )?);
        }
        Ok(uses)
    }

    /// Generated code declares `name`, so only the class before it says whose it is.
    fn calls_as(&mut self, name: &str, subject: &Sought, files: &FileFilter) -> Result<Vec<Use>> {
        let (mut uses, class) =
            (Vec::new(), subject.lineage.first().map_or("", |it| &it.decl.name));
        let paths = self.coverage.mentions(self.catalog.snapshot, &[name], subject.decl.path())?;
        for outline in paths
            .iter()
            .filter(|it| files.accepts(it))
            .filter_map(|it| self.open(it))
            .collect::<Vec<_>>()
        {
            let (classifier, text) = (FileClassifier::new(self.catalog, &outline), outline.text());
            let words: Vec<_> = whole_places_of(text, name).map(|at| at..at + name.len()).collect();
            for call in classifier
                .classify(&words)
                .into_iter()
                .filter(|it| it.verdict.access == Access::Call && !it.verdict.is_certain())
            {
                let is_of_class =
                    text[..call.offset].strip_suffix("::").is_some_and(|it| it.ends_with(class));
                uses.push(Use {
                    way: Way::Unspelled,
                    ..use_of(subject, call, (!is_of_class).then_some(Doubt::NotFound), &classifier)
                });
            }
        }
        Ok(uses)
    }
}
