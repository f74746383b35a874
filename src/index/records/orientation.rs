//! Orientation documents as nodes: linked to each other, and to the paths that they name.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::Serialize;
use sha1::{Digest, Sha1};
use strum::IntoStaticStr;

use crate::base::hash::hex;
use crate::markdown::{Document, DocumentKind, TableRow};
use crate::project::{RelativePath, Root, decode};
use crate::store::{DocumentContent, DocumentRow};

pub const ORIENTATION_SCHEMA: &str = "cpp.project_orientation";

/// Nothing if the file is gone. One that cannot be read is no node.
pub fn read_document(root: &Root, path: &RelativePath) -> Option<DocumentRow> {
    let stamp = root.stamp(path)?;
    let text = root.read(path).and_then(|contents| decode(contents.bytes, None)).ok();
    let content = text.and_then(|decoded| {
        let document = Document::read(path.name(), &decoded.text)?;
        Some(DocumentContent { hash: hex(&Sha1::digest(&decoded.text)), document })
    });
    Some(DocumentRow { path: path.clone(), stamp, content })
}

/// What every listing says of a node.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentBrief {
    pub orientation_id: String,
    pub kind: DocumentKind,
    /// `.` for the root.
    pub folder: String,
    pub file: RelativePath,
    root_relative_folder: String,
    root_relative_file: RelativePath,
    pub title: String,
    pub purpose: String,
    pub use_when: Vec<String>,
    pub do_not_use_first_when: Vec<String>,
    pub start_here: Vec<String>,
    pub child_folders: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topology_scope: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub navigation: Vec<Link>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    #[serde(flatten)]
    pub brief: DocumentBrief,
    pub map: Vec<Link>,
    pub boundaries: String,
    pub headings: Vec<String>,
    line_count: usize,
    content_hash: String,
    pub parent_folder: Option<String>,
    pub parent_orientation_id: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    #[serde(flatten)]
    pub label: DocumentLabel,
    pub description: String,
    pub path_status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_root_relative_path: Option<String>,
    pub target_kind: TargetKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_orientation_id: Option<String>,
}

/// A map's entries have a name, and those of a navigation table a key.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DocumentLabel {
    Name(String),
    Key(String),
}

impl DocumentLabel {
    pub fn text(&self) -> &str {
        let (Self::Name(text) | Self::Key(text)) = self;
        text
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TargetKind {
    OrientationNode,
    SourcePath,
    Unresolved,
}

pub struct Orientation {
    /// In path order.
    pub nodes: Vec<Node>,
    /// By document and by folder.
    places: HashMap<RelativePath, usize>,
}

impl Orientation {
    /// Looks on the disk for the paths that the documents name.
    pub fn link(root: &Root, mut rows: Vec<DocumentRow>) -> Self {
        rows.sort_by(|a, b| a.path.cmp(&b.path));
        let documents: Vec<_> =
            rows.into_iter().filter_map(|row| Some((row.path, row.content?))).collect();
        let (mut places, mut children) = (HashMap::default(), HashMap::<_, BTreeSet<_>>::default());
        for (at, (path, content)) in documents.iter().enumerate() {
            let folder = path.parent();
            places.insert(path.clone(), at);
            // A folder's README speaks for it rather than a topology beside it.
            if content.document.kind == DocumentKind::FolderOrientation
                || !places.contains_key(&folder)
            {
                places.insert(folder.clone(), at);
            }
            if !folder.is_root() {
                children.entry(folder.parent()).or_default().insert(folder.to_string());
            }
        }
        let ids: Vec<String> = documents.iter().map(|(path, _)| orientation_id(path)).collect();
        let id_at = |path: &RelativePath| places.get(path).map(|&at| ids[at].clone());
        let node = |(path, DocumentContent { hash, document }): (RelativePath, _)| {
            let (folder, parent) = (path.parent(), path.ancestors().nth(1));
            let links = |rows: Vec<TableRow>, is_map| {
                rows.into_iter().map(|row| Link::new(root, &folder, row, is_map, id_at)).collect()
            };
            Node {
                brief: DocumentBrief {
                    orientation_id: orientation_id(&path),
                    kind: document.kind,
                    folder: dotted(&folder),
                    root_relative_folder: dotted(&folder),
                    root_relative_file: path.clone(),
                    file: path,
                    title: document.title,
                    purpose: document.purpose,
                    use_when: document.use_when,
                    do_not_use_first_when: document.do_not_use_first_when,
                    start_here: document.start_here,
                    child_folders: children.get(&folder).into_iter().flatten().cloned().collect(),
                    topology_scope: document.topology_scope,
                    navigation: links(document.navigation, false),
                },
                map: links(document.map, true),
                boundaries: document.boundaries,
                headings: document.headings,
                line_count: document.line_count,
                content_hash: hash,
                parent_folder: parent.as_ref().map(dotted),
                parent_orientation_id: parent.as_ref().and_then(id_at),
            }
        };
        let nodes = documents.into_iter().map(node).collect();
        Self { nodes, places }
    }

    /// The node of a document or of a folder.
    pub fn at(&self, path: &RelativePath) -> Option<&Node> {
        self.places.get(path).map(|&at| &self.nodes[at])
    }
}

impl Link {
    /// A map names paths from its own folder first, and a navigation table from the root first.
    fn new(
        root: &Root,
        folder: &RelativePath,
        row: TableRow,
        is_map: bool,
        id_at: impl Fn(&RelativePath) -> Option<String>,
    ) -> Self {
        let mut tried = [format!("{folder}/{}", row.path), row.path.clone()];
        tried.rotate_left(usize::from(!is_map));
        let target =
            tried.iter().filter_map(|path| RelativePath::parse(path)).find(|path| root.holds(path));
        let id = target.as_ref().and_then(id_at);
        Self {
            label: if is_map {
                DocumentLabel::Name(row.name)
            } else {
                DocumentLabel::Key(row.name)
            },
            description: row.description,
            path_status: if target.is_some() { "resolved" } else { "unresolved" },
            target_kind: match (&target, &id) {
                (None, _) => TargetKind::Unresolved,
                (_, None) => TargetKind::SourcePath,
                _ => TargetKind::OrientationNode,
            },
            target_root_relative_path: target
                .as_ref()
                .map(dotted)
                .or((!is_map).then_some(row.path)),
            target_orientation_id: id,
        }
    }
}

fn orientation_id(path: &RelativePath) -> String {
    format!("doc_{}", hex(&Sha1::digest(path.as_str())[..12]))
}

fn dotted(folder: &RelativePath) -> String {
    if folder.is_root() { ".".into() } else { folder.to_string() }
}
