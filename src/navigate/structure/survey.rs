//! What a project or one of its folders is made of, and which of its parts are used most.

use std::collections::BTreeMap;

use crate::derive::{self, FileNames};
use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::navigate::{Entity, View};
use crate::project::{Origin, RelativePath, Skipped};
use crate::sema::Catalog;
use crate::store::FileRow;
use crate::syntax::facts::ImportKind;

/// Use is counted in an even sample of this many files.
const SAMPLE: usize = 2000;
const MOST_RANKED: usize = 10;
/// The most used types are looked for in this many of the most used files.
const TYPE_HOMES: usize = 100;

#[derive(Default, Clone, Copy)]
pub struct Size {
    pub files: usize,
    pub lines: u64,
}

/// Rankings have the most used first, each with the number of files that use it.
#[derive(Default)]
pub struct Survey {
    pub size: Size,
    /// The folders directly inside, largest first. One that holds most of the code is split further.
    pub folders: Vec<(RelativePath, Size)>,
    /// The largest of the files directly inside.
    pub files: Vec<FileRow>,
    pub headers: Vec<(RelativePath, usize)>,
    pub types: Vec<(Entity, usize)>,
    pub modules: Vec<(String, usize)>,
    /// How many files the counts come from, if not all.
    pub sample: Option<usize>,
    pub damaged: Vec<RelativePath>,
    pub skipped: Vec<Skipped>,
}

fn ranked<K: Ord>(counts: impl IntoIterator<Item = (K, usize)>, most: usize) -> Vec<(K, usize)> {
    let mut all: Vec<_> = counts.into_iter().collect();
    all.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    all.truncate(most);
    all
}

impl View<'_> {
    pub fn survey(&self, folder: &RelativePath) -> Result<Survey> {
        let is_inside = |path: &RelativePath| folder.shared_folders(path) == folder.parts().count();
        let files = self.files_within(folder)?;
        let mut survey = Survey {
            size: Size {
                files: files.len(),
                lines: files.iter().map(|it| u64::from(it.lines)).sum(),
            },
            folders: folders(&files, folder.parts().count()),
            files: files.iter().filter(|file| file.path.parent() == *folder).cloned().collect(),
            damaged: files
                .iter()
                .filter(|it| it.diagnostics > 0)
                .map(|it| it.path.clone())
                .collect(),
            skipped: self.skipped()?.into_iter().filter(|it| is_inside(&it.path)).collect(),
            ..Survey::default()
        };
        survey.files.sort_by_cached_key(|file| (file.path.origin(), std::cmp::Reverse(file.lines)));
        let origins: Vec<Origin> = files.iter().map(|file| file.path.origin()).collect();
        let best = origins.iter().min();
        let own: Vec<&FileRow> =
            files.iter().zip(&origins).filter(|it| Some(it.1) == best).map(|it| it.0).collect();
        let sample: Vec<&FileRow> =
            own.iter().copied().step_by(own.len().div_ceil(SAMPLE).max(1)).collect();
        survey.sample = (sample.len() < own.len()).then_some(sample.len());
        self.rank_use(&sample, is_inside, &mut survey)?;
        Ok(survey)
    }

    fn rank_use(
        &self,
        sample: &[&FileRow],
        is_inside: impl Fn(&RelativePath) -> bool,
        survey: &mut Survey,
    ) -> Result<()> {
        let (headers, modules, words) = Catalog::ask(self, |catalog| {
            let (mut headers, mut modules, mut words) =
                (HashMap::default(), HashMap::default(), HashMap::<String, usize>::default());
            for file in sample {
                let Some(outline) = self.outline((*file).clone())? else { continue };
                let facts = &outline.facts;
                for (target, is_quoted) in derive::headers(&facts.includes, &facts.module.imports) {
                    for (_, path) in catalog.included_files(&file.path, target, is_quoted) {
                        *headers.entry(path).or_insert(0) += 1;
                    }
                }
                for import in outline
                    .facts
                    .module
                    .imports
                    .iter()
                    .filter(|it| matches!(it.kind, ImportKind::Module | ImportKind::Partition))
                {
                    *modules.entry(import.resolved.clone()).or_insert(0) += 1;
                }
                let signatures = outline.facts.declarations.iter().map(|it| &it.signature);
                let own: HashSet<&str> = signatures
                    .flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'))
                    .collect();
                own.into_iter().for_each(|word| *words.entry(word.into()).or_default() += 1);
            }
            Ok((headers, modules, words))
        })?;
        survey.headers =
            ranked(headers.into_iter().filter(|(path, _)| is_inside(path)), TYPE_HOMES);
        survey.modules = ranked(modules, TYPE_HOMES);
        let mut homes: Vec<RelativePath> =
            survey.headers.iter().map(|(path, _)| path.clone()).collect();
        for (name, _) in &survey.modules {
            homes.extend(self.units_of(name)?.into_iter().map(|it| it.path).filter(&is_inside));
        }
        let mut seen = HashSet::default();
        for path in &homes {
            let Some(outline) = self.outline_at(path)? else { continue };
            // The name of a nested class says little: many classes have a `Node`.
            let outermost =
                outline.entities().filter(|it| it.kind.is_class() && it.local_name() == it.name);
            let distinct = outermost.filter(|it| seen.insert(it.name.clone()));
            survey
                .types
                .extend(distinct.filter_map(|it| Some((it.clone(), *words.get(&it.name)?))));
        }
        survey.types.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        survey.types.truncate(MOST_RANKED);
        survey.headers.truncate(MOST_RANKED);
        survey.modules.truncate(MOST_RANKED);
        Ok(())
    }
}

/// `files` share their first `depth` folders.
fn folders(files: &[FileRow], depth: usize) -> Vec<(RelativePath, Size)> {
    let mut groups: BTreeMap<&str, Vec<FileRow>> = BTreeMap::new();
    for file in files.iter().filter(|file| file.path.parts().count() > depth + 1) {
        groups
            .entry(file.path.parts().nth(depth).unwrap_or_default())
            .or_default()
            .push(file.clone());
    }
    let mut found = Vec::new();
    for inside in groups.into_values() {
        let parts: Vec<&str> = inside[0].path.parts().take(depth + 1).collect();
        let path = parts.iter().fold(RelativePath::default(), |path, part| path.child(part));
        if inside.len() * 2 > files.len() && path.origin() == Origin::Project {
            found.extend(folders(&inside, depth + 1));
        }
        found.push((
            path,
            Size { files: inside.len(), lines: inside.iter().map(|it| u64::from(it.lines)).sum() },
        ));
    }
    found.sort_by_cached_key(|(path, size)| (path.origin(), std::cmp::Reverse(size.lines)));
    found
}
