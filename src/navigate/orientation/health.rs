//! What is missing from the orientation documents, or points nowhere.

use serde::Serialize;

use super::{is_project_topology, nearest_ancestor};
use crate::index::records::orientation::{Link, Node, Orientation, TargetKind};
use crate::markdown::DocumentKind;
use crate::project::RelativePath;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HealthCounts {
    nodes: usize,
    topology_nodes: usize,
    folder_orientation_nodes: usize,
    unresolved_map_targets: usize,
    unresolved_navigation_targets: usize,
    empty_use_when: usize,
    empty_do_not_use_first_when: usize,
    empty_boundaries: usize,
    topology_without_navigation: usize,
    parent_missing: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding<'a> {
    pub severity: &'static str,
    #[serde(flatten)]
    fault: Fault<'a>,
    orientation_id: &'a str,
    file: &'a RelativePath,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Fault<'a> {
    EmptyUseWhen,
    EmptyDoNotUseFirstWhen,
    EmptyBoundaries,
    ParentOrientationMissing {
        parent_folder: &'a str,
        nearest_ancestor_available: bool,
        nearest_ancestor_folder: Option<&'a str>,
        traversal_can_bridge: bool,
    },
    UnresolvedMapTarget {
        name: &'a str,
        target_root_relative_path: (),
    },
    UnresolvedNavigationTarget {
        key: &'a str,
        target_root_relative_path: Option<&'a str>,
    },
    ProjectTopologyWithoutNavigation,
}

pub fn health(all: &Orientation) -> (HealthCounts, Vec<Finding<'_>>) {
    let (mut counts, mut findings) = (HealthCounts::default(), Vec::new());
    for node in &all.nodes {
        counts.nodes += 1;
        match node.brief.kind {
            DocumentKind::Topology => counts.topology_nodes += 1,
            DocumentKind::FolderOrientation => counts.folder_orientation_nodes += 1,
        }
        for fault in faults(all, node) {
            let (count, is_mild) = match fault {
                Fault::EmptyUseWhen => (&mut counts.empty_use_when, true),
                Fault::EmptyDoNotUseFirstWhen => (&mut counts.empty_do_not_use_first_when, true),
                Fault::EmptyBoundaries => (&mut counts.empty_boundaries, true),
                Fault::ParentOrientationMissing { traversal_can_bridge, .. } => {
                    (&mut counts.parent_missing, traversal_can_bridge)
                }
                Fault::UnresolvedMapTarget { .. } => (&mut counts.unresolved_map_targets, false),
                Fault::UnresolvedNavigationTarget { .. } => {
                    (&mut counts.unresolved_navigation_targets, false)
                }
                Fault::ProjectTopologyWithoutNavigation => {
                    (&mut counts.topology_without_navigation, false)
                }
            };
            *count += 1;
            let (orientation_id, file) = (&node.brief.orientation_id, &node.brief.file);
            findings.push(Finding {
                severity: if is_mild { "info" } else { "warning" },
                fault,
                orientation_id,
                file,
            });
        }
    }
    (counts, findings)
}

fn faults<'a>(all: &'a Orientation, node: &'a Node) -> Vec<Fault<'a>> {
    let (brief, mut faults) = (&node.brief, Vec::new());
    faults.extend(brief.use_when.is_empty().then_some(Fault::EmptyUseWhen));
    faults.extend(brief.do_not_use_first_when.is_empty().then_some(Fault::EmptyDoNotUseFirstWhen));
    faults.extend(node.boundaries.is_empty().then_some(Fault::EmptyBoundaries));
    if let (Some(parent_folder), None) = (&node.parent_folder, &node.parent_orientation_id) {
        let above = nearest_ancestor(all, node).map(|above| above.brief.folder.as_str());
        faults.push(Fault::ParentOrientationMissing {
            parent_folder,
            nearest_ancestor_available: above.is_some(),
            nearest_ancestor_folder: above,
            traversal_can_bridge: above.is_some(),
        });
    }
    let unresolved =
        |links: &'a [Link]| links.iter().filter(|link| link.target_kind == TargetKind::Unresolved);
    faults.extend(unresolved(&node.map).map(|link| Fault::UnresolvedMapTarget {
        name: link.label.text(),
        target_root_relative_path: (),
    }));
    faults.extend(unresolved(&brief.navigation).map(|link| Fault::UnresolvedNavigationTarget {
        key: link.label.text(),
        target_root_relative_path: link.target_root_relative_path.as_deref(),
    }));
    let lacks_navigation = is_project_topology(node) && brief.navigation.is_empty();
    faults.extend(lacks_navigation.then_some(Fault::ProjectTopologyWithoutNavigation));
    faults
}
