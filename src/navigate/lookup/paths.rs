//! Files as people and other machines name them: by any end of their path, with or without lines.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::navigate::{FileFilter, View};
use crate::project::RelativePath;
use crate::syntax::facts::Lines;

/// `path`, `path:12`, `path:12:5`, `path:12-40` or `path(12)`.
pub struct Place<'a> {
    pub path: &'a str,
    pub lines: Option<Lines>,
    pub column: Option<u32>,
    pub is_range: bool,
}

impl<'a> Place<'a> {
    /// Nothing for text that can only be a name.
    pub fn parse(text: &'a str) -> Option<Self> {
        static LINES: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?::|\(|#L)(\d{1,9})(?:-L?(\d{1,9})|[:,](\d+))?[:)]*$")
                .expect("the pattern is valid")
        });
        let (text, found) = (text.trim(), LINES.captures(text.trim()));
        let number = |group| found.as_ref()?.get(group)?.as_str().parse::<u32>().ok();
        let path = &text[..found.as_ref().map_or(text.len(), |found| found.get_match().start())];
        let lines =
            number(1).map(|start| Lines::new(start.max(1), number(2).unwrap_or(start).max(1)));
        let is_path = (lines.is_some() || path.contains(['.', '/', '\\']))
            && !path.contains("::")
            && !path.starts_with("operator/");
        is_path.then_some(Self { path, lines, column: number(3), is_range: number(2).is_some() })
    }
}

impl View<'_> {
    /// The file that `name` is the path of, or else those whose path ends in it.
    pub fn files_meant(&self, name: &str) -> Result<Vec<RelativePath>> {
        if let Some(path) = self.path_on_disk(name)? {
            return Ok(vec![path]);
        }
        let ends = self.files_sharing_end(name)?.into_iter().filter(|(_, is_whole)| *is_whole);
        let sources: Vec<_> = ends.map(|(path, _)| path).collect();
        let may_be_other = sources.is_empty() && name.contains('.') && !name.contains(['*', '?']);
        if may_be_other { self.files_ending_in(name, &FileFilter::All) } else { Ok(sources) }
    }

    /// Sources and other files whose path is `pattern` or ends in it, the project's own first. It may be a glob.
    pub fn files_ending_in(&self, pattern: &str, filter: &FileFilter) -> Result<Vec<RelativePath>> {
        let (Ok(whole), Ok(end)) =
            (self.path_glob(pattern), self.path_glob(&format!("*/{pattern}")))
        else {
            return Ok(Vec::new());
        };
        let fits = |path: &str| whole.matches(path) || end.matches(path);
        let name = pattern
            .rsplit(['/', '\\'])
            .next()
            .filter(|it| it.is_ascii() && !it.contains(['*', '?', '[']));
        let mut paths = match name {
            Some(name) => self.files_named(name)?.into_iter().map(|(_, path)| path).collect(),
            None => self.paths_where(fits)?,
        };
        paths.extend(self.other_files_named(name)?);
        paths.retain(|path| fits(path.as_str()) && filter.accepts(path));
        paths.sort_by_cached_key(|path| (path.origin(), path.clone()));
        Ok(paths)
    }

    /// The indexed files whose paths have the longest end in common with `name`, and for each
    /// whether that is the whole of either path.
    pub fn files_sharing_end(&self, name: &str) -> Result<Vec<(RelativePath, bool)>> {
        let parts: Vec<&str> = name
            .rsplit(['/', '\\'])
            .filter(|it| !matches!(*it, "" | "."))
            .take_while(|it| *it != "..")
            .collect();
        let Some(last) = parts.first() else { return Ok(Vec::new()) };
        let named: Vec<_> = self.files_named(last)?.into_iter().map(|(_, path)| path).collect();
        let likeness = |path: &RelativePath| {
            let own: Vec<&str> = path.as_str().rsplit('/').collect();
            let shared =
                own.iter().zip(&parts).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
            (shared, shared == own.len().min(parts.len()))
        };
        let best = named.iter().map(likeness).max().unwrap_or_default();
        Ok(named
            .into_iter()
            .filter(|path| likeness(path) == best)
            .map(|path| (path, best.1))
            .collect())
    }

    /// The folder that `name` is the path of.
    pub fn folder_meant(&self, name: &str) -> Option<RelativePath> {
        let path = self.root.relative(name).ok()?;
        let path = match self.root.holds(&path) {
            true => self.root.respelt(&path).unwrap_or(path),
            false => self.root.in_any_case(&path)?,
        };
        (!self.root.holds_file(&path)).then_some(path)
    }
}
