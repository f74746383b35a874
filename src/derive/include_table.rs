//! Resolves the includes of all files at once, for the table that the index keeps of them.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::includes::FileNames;
use crate::base::memo::Memo;
use crate::project::{BuildSettings, RelativePath, SkipReason, Skipped};
use crate::store::{FileId, Interner, PerFile, Resolved, Tag, tag};
use crate::syntax::facts::{Facts, IncludeKind, UnitKind};

/// What the table needs of one file's links.
#[derive(Default)]
pub struct WrittenIncludes {
    /// One to a line, after `"` or `<`. Absent if a macro or a module has a say in what the file sees.
    targets: Option<String>,
    /// The tags of the scopes in which it has a `using`.
    pub using_scopes: Vec<Tag>,
}

impl WrittenIncludes {
    pub fn of<D>(facts: &Facts<D>) -> Self {
        let is_plain = facts.module.imports.is_empty()
            && facts.module.unit_kind() == UnitKind::NonModule
            && facts.includes.iter().all(|it| it.kind != IncludeKind::Macro);
        let lines = facts.includes.iter().flat_map(|it| {
            [if it.kind == IncludeKind::Quote { "\"" } else { "<" }, &it.target, "\n"]
        });
        let scopes = BTreeSet::from_iter(
            facts.usings.iter().map(|it| tag(&facts.scopes[it.scope as usize])),
        );
        Self {
            targets: is_plain.then(|| lines.collect()),
            using_scopes: scopes.into_iter().collect(),
        }
    }
}

/// What includes are resolved with, besides the files.
pub struct Basis<'a> {
    settings_digest: u64,
    /// By the name of a link, those of the folders that have one.
    links: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Basis<'a> {
    pub fn new(settings_digest: u64, skipped: impl IntoIterator<Item = &'a Skipped>) -> Self {
        let mut links = BTreeMap::<_, BTreeSet<_>>::new();
        for link in skipped.into_iter().filter(|it| it.reason == SkipReason::SymbolicLink) {
            let folder = link.path.as_str().rsplit('/').nth(1).unwrap_or_default();
            links.entry(link.path.name()).or_default().insert(folder);
        }
        Self { settings_digest, links }
    }

    pub fn digest(&self) -> u64 {
        let mut hasher = Xxh3::new();
        (self.settings_digest, &self.links).hash(&mut hasher);
        hasher.finish()
    }

    /// The table cannot stand for such an include, since no event says that a link now leads elsewhere.
    fn may_pass_link(&self, target: &str) -> bool {
        let parts = target.split(['/', '\\']);
        [""].into_iter().chain(parts.clone()).zip(parts).any(|(before, part)| {
            let fits = |folder: &&str| {
                folder.is_empty()
                    || matches!(before, "" | "." | "..")
                    || folder.eq_ignore_ascii_case(before)
            };
            self.links.get(part).is_some_and(|folders| folders.iter().any(fits))
        })
    }
}

/// The includes of all files. Most are written alike in many, and are held once.
#[derive(Default)]
pub struct IncludingFiles {
    files: Vec<IncludingFile>,
    lines: Interner,
    /// Only of the files that have any.
    pub using_scopes: BTreeMap<FileId, Vec<Tag>>,
}

struct IncludingFile {
    id: FileId,
    path: RelativePath,
    /// The numbers of the lines of [`WrittenIncludes::targets`].
    targets: Option<Box<[u32]>>,
}

impl IncludingFiles {
    /// Files must come in rising order.
    pub fn add(&mut self, id: FileId, path: RelativePath, includes: WrittenIncludes) {
        let numbers =
            |all: String| all.split_terminator('\n').map(|it| self.lines.intern(it)).collect();
        self.files.push(IncludingFile { id, path, targets: includes.targets.map(numbers) });
        self.using_scopes.extend(Some((id, includes.using_scopes)).filter(|it| !it.1.is_empty()));
    }
}

struct AllFiles<'a> {
    /// By the name in lower case.
    by_name: &'a HashMap<String, Vec<&'a IncludingFile>>,
    lines: &'a Interner,
    named: Memo<String, Rc<[(FileId, RelativePath)]>>,
    settings: &'a BuildSettings,
}

impl FileNames for AllFiles<'_> {
    fn files_named(&self, name: &str) -> Rc<[(FileId, RelativePath)]> {
        self.named.get(name, || {
            let files = self.by_name.get(&name.to_ascii_lowercase()).into_iter().flatten();
            files.map(|it| (it.id, it.path.clone())).collect()
        })
    }

    fn build_settings(&self) -> &BuildSettings {
        self.settings
    }
}

impl AllFiles<'_> {
    fn resolve(&self, file: &IncludingFile, basis: &Basis) -> Option<Vec<Resolved>> {
        let mut all = Vec::new();
        for &line in file.targets.as_ref()? {
            let (opening, target) = self.lines.get(line).split_at_checked(1)?;
            if basis.may_pass_link(target) {
                return None;
            }
            let meant = self.included_files(&file.path, target, opening == "\"");
            let name = target.rsplit(['/', '\\']).next();
            all.extend(name.filter(|_| meant.is_empty()).map(Resolved::missing));
            all.extend(meant.into_iter().map(|it| Resolved::to(it.0)));
        }
        Some(all)
    }
}

/// The files are all that the index has.
pub fn resolve_all(
    IncludingFiles { files, lines, .. }: &IncludingFiles,
    settings: &BuildSettings,
    basis: &Basis,
) -> PerFile<Resolved> {
    let mut by_name: HashMap<String, Vec<&IncludingFile>> = HashMap::default();
    files
        .iter()
        .for_each(|it| by_name.entry(it.path.name().to_ascii_lowercase()).or_default().push(it));
    by_name.values_mut().for_each(|namesakes| namesakes.sort_by_key(|it| &it.path));
    let of_part = |part: &[IncludingFile]| -> Vec<_> {
        let all = AllFiles { by_name: &by_name, lines, named: Memo::default(), settings };
        part.iter()
            .map(|it| all.resolve(it, basis).unwrap_or_else(|| vec![Resolved::UNKNOWN]))
            .collect()
    };
    let (parts, mut table): (Vec<_>, _) =
        (files.par_chunks(8192).map(of_part).collect(), PerFile::default());
    files.iter().zip(parts.into_iter().flatten()).for_each(|(file, own)| table.push(file.id, own));
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_passes_a_link_only_if_the_folder_before_it_fits() {
        let link = |path| Skipped {
            path: RelativePath::parse(path).unwrap(),
            reason: SkipReason::SymbolicLink,
        };
        let links = [link("sdk/abi/export.h"), link("vendor")];
        let basis = Basis::new(0, &links);
        for target in ["export.h", "../export.h", "x/ABI\\export.h", "/home/vendor/a.h"] {
            assert!(basis.may_pass_link(target), "{target}");
        }
        assert!(!basis.may_pass_link("base/export.h") && !basis.may_pass_link("abi/other.h"));
    }
}
