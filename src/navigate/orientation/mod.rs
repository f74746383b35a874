//! Questions about the orientation documents.

mod fields;
mod health;
mod route;
mod search;

use anyhow::{Result, anyhow};

pub use fields::{FIELD_NAMES, NodeFilter};
pub use health::{Finding, HealthCounts, health};
pub use route::{Step, route};
pub use search::{NodeMatch, confidence, search};

use super::View;
use super::search::near::{Nearness, not_found};
use crate::index::read_document;
use crate::index::records::orientation::{Node, Orientation};
use crate::markdown::DocumentKind;
use crate::store::DocumentRow;

impl View<'_> {
    /// With each document as it is on the disk.
    pub fn orientation(&self) -> Result<Orientation> {
        let rows = self.orientation_documents()?;
        let current = |row: DocumentRow| match self.root.stamp(&row.path)?.vouches_for(row.stamp) {
            true => Some(row),
            false => read_document(self.root, &row.path),
        };
        Ok(Orientation::link(self.root, rows.into_iter().filter_map(current).collect()))
    }

    /// `name` is an id, a folder or a document's path.
    pub fn orientation_node<'a>(&self, all: &'a Orientation, name: &str) -> Result<&'a Node> {
        let name = name.trim();
        let path = self
            .root
            .relative(name)
            .or_else(|_| self.root.relative(name.trim_matches(['/', '\\'])))
            .ok();
        let by_path = || {
            let path = path.as_ref()?;
            all.at(path).or_else(|| all.at(&self.root.in_any_case(path)?))
        };
        let by_id = || all.nodes.iter().find(|node| node.brief.orientation_id == name);
        by_path().or_else(by_id).ok_or_else(|| {
            let above = path.iter().flat_map(|path| path.ancestors()).find_map(|it| all.at(&it));
            let folders = all.nodes.iter().map(|node| node.brief.folder.clone());
            let mut near = Nearness::of_path(name).nearest(folders);
            near.extend(
                above.filter(|node| node.brief.folder != ".").map(|it| it.brief.folder.clone()),
            );
            near.dedup();
            anyhow!(not_found("Orientation node", name, &near))
        })
    }
}

/// Where to begin: the project's topologies, the root's README, and the top-level folders.
pub fn overview(all: &Orientation) -> Vec<&Node> {
    let rank = |node: &Node| match node.brief.folder.as_str() {
        _ if is_project_topology(node) => Some(0),
        "." => (node.brief.kind == DocumentKind::FolderOrientation).then_some(1),
        folder => (!folder.contains('/')).then_some(2),
    };
    let mut chosen: Vec<&Node> = all.nodes.iter().filter(|node| rank(node).is_some()).collect();
    chosen.sort_by_key(|node| rank(node));
    if chosen.is_empty() { all.nodes.iter().collect() } else { chosen }
}

fn is_project_topology(node: &Node) -> bool {
    node.brief.kind == DocumentKind::Topology
        && node.brief.topology_scope.as_deref() == Some("project")
}

/// The node of the closest folder above the node's own that has one.
fn nearest_ancestor<'a>(all: &'a Orientation, node: &Node) -> Option<&'a Node> {
    node.brief.file.ancestors().skip(1).find_map(|folder| all.at(&folder))
}
