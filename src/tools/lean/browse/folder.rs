//! A folder's sources, other text files and folders, by name.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::List;
use crate::navigate::View;
use crate::tools::lean::answer::{Answer, Row, RowRole, Style, counted};
use crate::tools::lean::deps::folder_label;

const MOST_FILES: usize = 2000;

#[derive(Deserialize)]
pub struct Folder {
    path: String,
}

pub fn folder(view: &View, wanted: &Folder) -> Result<List> {
    let folder = view
        .folder_meant(&wanted.path)
        .with_context(|| format!("There is no folder {}.", wanted.path))?;
    let prefix = if folder.is_root() { String::new() } else { folder_label(&folder) };
    let mut paths = view.paths_where(|path| path.starts_with(&prefix))?;
    paths.extend(
        view.other_files_named(None)?.into_iter().filter(|it| it.as_str().starts_with(&prefix)),
    );
    let (mut folders, mut files) = (BTreeSet::new(), BTreeSet::new());
    for path in &paths {
        let rest = &path.as_str()[prefix.len()..];
        match rest.split_once('/') {
            Some((name, _)) => folders.insert(name),
            None => files.insert(rest),
        };
    }
    let row = |name: &str| Row::new(RowRole::File, 1).at(&folder.child(name), None);
    let title = format!(
        "{}: {}, {}",
        folder_label(&folder),
        counted(folders.len(), "folder"),
        counted(files.len(), "text file")
    );
    let mut answer = Answer::new(title);
    answer.rows.extend(
        folders.iter().map(|name| row(name).with(Style::Path, folder_label(&folder.child(name)))),
    );
    answer.rows.extend(Row::first(
        MOST_FILES,
        files.iter().map(|name| row(name).with(Style::Plain, name)),
    ));
    Ok(answer.into())
}
