//! What the clients send to a hook after an edit.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

const PATH_KEYS: [&str; 3] = ["file_path", "filePath", "path"];
/// Each holds a list of paths, or of edits that have one.
const LIST_KEYS: [&str; 3] = ["files", "replacements", "edits"];
/// Each holds a patch, or the words of a command among which is one.
const PATCH_KEYS: [&str; 3] = ["command", "input", "patch"];
const PATCH_HEADS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub struct HookEvent {
    /// Where relative paths start.
    pub folder: Option<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl HookEvent {
    /// Clients give one key several types, so whatever does not fit is passed over.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let json = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        let event: Value =
            serde_json::from_slice(json).context("stdin is not the expected JSON")?;
        let input = &event["tool_input"];
        let listed = LIST_KEYS.iter().flat_map(|key| items(&input[key]));
        let listed = listed.filter_map(|item| item.as_str().or_else(|| path_in(item)));
        let patches = PATCH_KEYS.iter().map(|key| &input[key]).chain([input]).flat_map(items);
        let patched = patches.filter_map(Value::as_str).flat_map(paths_in_patch);
        // Some editors name the file at the top level.
        let single = path_in(input).or(event["file_path"].as_str());
        let folder = event["cwd"].as_str().or(event["workspace_roots"][0].as_str());
        Ok(Self {
            folder: folder.map(PathBuf::from),
            files: single.into_iter().chain(listed).chain(patched).map(PathBuf::from).collect(),
        })
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn path_in(edit: &Value) -> Option<&str> {
    PATH_KEYS.iter().find_map(|key| edit[key].as_str())
}

fn paths_in_patch(patch: &str) -> impl Iterator<Item = &str> {
    let paths =
        patch.lines().filter_map(|line| PATCH_HEADS.iter().find_map(|it| line.strip_prefix(it)));
    paths.map(str::trim)
}
