//! A node's fields as plain text, and filtering by them.

use super::search::{Terms, Wording};
use crate::index::records::orientation::{Link, Node};

pub const FIELD_NAMES: &[&str] = &[
    "kind",
    "folder",
    "file",
    "rootRelativeFolder",
    "rootRelativeFile",
    "title",
    "purpose",
    "boundaries",
    "useWhen",
    "doNotUseFirstWhen",
    "headings",
    "startHere",
    "map",
    "navigation",
    "targetKind",
    "pathStatus",
];

/// `name` is one of [`FIELD_NAMES`].
pub fn field_text(node: &Node, name: &str) -> String {
    let brief = &node.brief;
    let links = || node.map.iter().chain(&brief.navigation);
    let described = |links: &[Link]| {
        let words = links.iter().flat_map(|link| {
            [
                link.label.text(),
                &link.description,
                link.target_root_relative_path.as_deref().unwrap_or(""),
            ]
        });
        words.collect::<Vec<_>>().join(" ")
    };
    match name {
        "kind" => <&str>::from(brief.kind).into(),
        "folder" | "rootRelativeFolder" => brief.folder.clone(),
        "file" | "rootRelativeFile" => brief.file.to_string(),
        "title" => brief.title.clone(),
        "purpose" => brief.purpose.clone(),
        "boundaries" => node.boundaries.clone(),
        "useWhen" => brief.use_when.join(" "),
        "doNotUseFirstWhen" => brief.do_not_use_first_when.join(" "),
        "headings" => node.headings.join(" "),
        "startHere" => brief.start_here.join(" "),
        "map" => described(&node.map),
        "navigation" => described(&brief.navigation),
        "targetKind" => {
            links().map(|link| link.target_kind.into()).collect::<Vec<&str>>().join(" ")
        }
        _ => links().map(|link| link.path_status).collect::<Vec<_>>().join(" "),
    }
}

/// A field's name, and texts of which it is to hold one.
type Condition = (String, Vec<String>);

/// An empty list asks for nothing.
pub struct NodeFilter<'a> {
    pub kinds: &'a [String],
    pub folders: &'a [String],
    pub all_of: &'a [Condition],
    pub any_of: &'a [Condition],
    /// Drops a node that says it is not the place for one of the words asked for.
    pub excludes_anti_matches: bool,
}

impl NodeFilter<'_> {
    pub fn apply<'a>(&self, nodes: &'a [Node]) -> Vec<&'a Node> {
        let asked = self.all_of.iter().chain(self.any_of).flat_map(|(_, texts)| texts);
        let words: Vec<String> = asked
            .filter(|_| self.excludes_anti_matches)
            .flat_map(|text| Terms::of(text, Wording::Natural).used)
            .collect();
        let folders: Vec<String> = self
            .folders
            .iter()
            .map(|it| it.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').into())
            .collect();
        let admits = |node: &&Node| {
            let meets = |(name, texts): &Condition| holds_one(node, name, texts);
            let kind: &str = node.brief.kind.into();
            (self.kinds.is_empty() || self.kinds.iter().any(|wanted| wanted == kind))
                && (folders.is_empty() || holds_one(node, "folder", &folders))
                && self.all_of.iter().all(meets)
                && (self.any_of.is_empty() || self.any_of.iter().any(meets))
                && !holds_one(node, "doNotUseFirstWhen", &words)
        };
        nodes.iter().filter(admits).collect()
    }
}

fn holds_one(node: &Node, name: &str, texts: &[String]) -> bool {
    let mut field = field_text(node, name).to_lowercase();
    // A filter on a table also sees how its entries resolve.
    let links = match name {
        "map" => node.map.as_slice(),
        "navigation" => &node.brief.navigation,
        _ => &[],
    };
    field.extend(
        links.iter().flat_map(|link| [" ", link.path_status, " ", link.target_kind.into()]),
    );
    texts.iter().any(|text| field.contains(&text.to_lowercase()))
}
