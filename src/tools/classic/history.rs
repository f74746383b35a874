//! Which files have changed, in the work tree and in commits.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::FILE_PATTERN;
use crate::navigate::{Page, Stage, View};
use crate::project::{ChangeKind, Commit, RelativePath, WorkTree};
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply, cut_line};
use crate::tools::{Tool, Typed};

pub const SCOPE: Parameter = Parameter::choice(
    "scope",
    &["all", "working", "staged"],
    "all is against HEAD; working is unstaged",
);
pub const REVISION: Parameter = Parameter::text("revision", "A commit, branch or tag");
const COMPACT: Parameter = Parameter::flag("compact", true, "Fewer keys");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "list_changed_files",
        description: "The files with uncommitted changes, as git status lists them.",
        parameters: &[
            &[
                SCOPE,
                Parameter::flag("includeUntracked", true, ""),
                FILE_PATTERN,
                COMPACT,
                Parameter::limit(100, 1000),
            ],
            PACKING,
        ],
        run: &Typed(changed_files),
    },
    Tool {
        name: "list_recent_revisions",
        description: "The latest commits, newest first.",
        parameters: &[&[Parameter::limit(10, 100), COMPACT], PACKING],
        run: &Typed(recent_revisions),
    },
    Tool {
        name: "get_revision_summary",
        description: "A commit's message, and the files that it changes with their line counts.",
        parameters: &[
            &[
                REVISION.required(),
                COMPACT,
                Parameter::flag("includeMessage", true, ""),
                Parameter::flag("includeFiles", true, ""),
                FILE_PATTERN,
                Parameter::limit(100, 1000),
            ],
            PACKING,
        ],
        run: &Typed(revision_summary),
    },
];

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeScope {
    All,
    Working,
    Staged,
}

impl ChangeScope {
    pub fn stage(self) -> Stage {
        match self {
            Self::All => Stage::All,
            Self::Working => Stage::Working,
            Self::Staged => Stage::Staged,
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct FileSelection {
    file_pattern: Option<String>,
    limit: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Files<'a, T> {
    file_pattern: Option<&'a str>,
    returned_files: usize,
    truncated: bool,
    files: Vec<File<T>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<T> {
    relative_path: RelativePath,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<RelativePath>,
    change_kind: ChangeKind,
    #[serde(flatten)]
    detail: T,
    indexed: bool,
    file_id: Option<String>,
}

impl<T> File<T> {
    fn new(
        relative_path: RelativePath,
        old_path: Option<RelativePath>,
        change_kind: ChangeKind,
        detail: T,
    ) -> Self {
        Self { relative_path, old_path, change_kind, detail, indexed: false, file_id: None }
    }
}

impl<'a, T> Files<'a, T> {
    fn new(
        view: &View,
        selection: &'a FileSelection,
        all: impl Iterator<Item = File<T>>,
    ) -> Result<Self> {
        let file_pattern = selection.file_pattern.as_deref();
        let glob = file_pattern.map(|it| view.path_glob(it)).transpose()?;
        let fits =
            |file: &File<T>| glob.as_ref().is_none_or(|it| it.matches(file.relative_path.as_str()));
        let Page { items: mut files, total, .. } =
            Page::of(all.filter(fits).collect(), selection.limit);
        for file in &mut files {
            file.file_id = view.id_if_indexed(&file.relative_path)?;
            file.indexed = file.file_id.is_some();
        }
        Ok(Self {
            file_pattern,
            returned_files: files.len(),
            truncated: total > files.len(),
            files,
        })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ChangedFilesArguments {
    scope: ChangeScope,
    include_untracked: bool,
    compact: bool,
    #[serde(flatten)]
    files: FileSelection,
}

fn changed_files(view: &View, arguments: &ChangedFilesArguments) -> Result<Reply> {
    #[derive(Serialize)]
    struct State {
        staged: bool,
        unstaged: bool,
        untracked: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        status: Option<String>,
    }
    #[derive(Serialize)]
    struct Changed<'a> {
        schema: &'static str,
        scope: ChangeScope,
        #[serde(flatten)]
        files: Files<'a, State>,
    }
    let (stage, scope) = (arguments.scope.stage(), arguments.scope);
    let with_untracked = arguments.include_untracked && stage != Stage::Staged;
    let all = WorkTree::find(view.root)?.status(&RelativePath::default(), with_untracked)?;
    let files = all.into_iter().filter(|status| stage.includes(status)).map(|it| {
        let (kind, status) = (it.kind(), (!arguments.compact).then_some(it.code));
        let state = State {
            staged: it.is_staged,
            unstaged: it.is_unstaged,
            untracked: it.is_untracked,
            status,
        };
        File::new(it.path, it.old_path, kind, state)
    });
    Reply::json(Changed {
        schema: "cpp.change_tracking.changed_files.v1",
        scope,
        files: Files::new(view, &arguments.files, files)?,
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Revision<'a> {
    revision: &'a str,
    short_revision: &'a str,
    date: &'a str,
    author: &'a str,
    subject: std::borrow::Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worktree_root: Option<&'a Path>,
}

impl<'a> Revision<'a> {
    fn new(commit: &'a Commit, tree: &'a WorkTree, is_compact: bool) -> Self {
        Self {
            revision: &commit.id,
            short_revision: &commit.short_id,
            date: &commit.date,
            author: &commit.author,
            subject: cut_line(&commit.subject),
            worktree_root: (!is_compact).then_some(&tree.top),
        }
    }
}

#[derive(Deserialize, Serialize)]
struct RevisionsArguments {
    limit: usize,
    compact: bool,
}

fn recent_revisions(view: &View, arguments: &RevisionsArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Revisions<'a> {
        schema: &'static str,
        returned_revisions: usize,
        truncated: bool,
        revisions: Vec<Revision<'a>>,
    }
    let tree = WorkTree::find(view.root)?;
    let commits = tree.recent_commits(arguments.limit)?;
    let is_cut = commits.len() < arguments.limit && tree.is_shallow();
    let note = "This clone is shallow; `git fetch --unshallow` brings the older commits.";
    let reply = Reply::json(Revisions {
        schema: "cpp.change_tracking.revisions.v1",
        returned_revisions: commits.len(),
        truncated: false,
        revisions: commits
            .iter()
            .map(|commit| Revision::new(commit, &tree, arguments.compact))
            .collect(),
    })?;
    Ok(reply.with_note(is_cut.then(|| note.into())))
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct RevisionArguments {
    revision: String,
    compact: bool,
    include_message: bool,
    include_files: bool,
    #[serde(flatten)]
    files: FileSelection,
}

fn revision_summary(view: &View, arguments: &RevisionArguments) -> Result<Reply> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Counts {
        added_lines: Option<u32>,
        deleted_lines: Option<u32>,
    }
    #[derive(Serialize)]
    struct Summary<'a> {
        schema: &'static str,
        #[serde(flatten)]
        revision: Revision<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<&'a str>,
        #[serde(flatten)]
        files: Files<'a, Counts>,
    }
    let tree = WorkTree::find(view.root)?;
    let commit = tree.commit(&arguments.revision)?;
    let all = if arguments.include_files { tree.files_of(&commit)? } else { Vec::new() };
    let files = all.into_iter().map(|file| {
        let (added_lines, deleted_lines) = file.counts.unzip();
        File::new(file.path, file.old_path, file.kind, Counts { added_lines, deleted_lines })
    });
    Reply::json(Summary {
        schema: "cpp.change_tracking.revision_summary.v1",
        revision: Revision::new(&commit, &tree, arguments.compact),
        message: arguments.include_message.then_some(&commit.message),
        files: Files::new(view, &arguments.files, files)?,
    })
}
