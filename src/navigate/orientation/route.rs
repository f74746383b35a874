//! The shortest way from one node to another, by folders and by the documents' own links.

use foldhash::HashMap;
use serde::Serialize;

use super::nearest_ancestor;
use crate::index::records::orientation::{Node, Orientation};
use crate::project::RelativePath;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step<'a> {
    orientation_id: &'a str,
    folder: &'a str,
    file: &'a RelativePath,
    relation: Relation,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
}

/// In order of preference. The last two bridge folders that have no document.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Relation {
    Start,
    Child,
    Parent,
    Map,
    Navigation,
    AncestorChild,
    AncestorParent,
}

impl<'a> Step<'a> {
    fn to(node: &'a Node, relation: Relation, label: Option<&'a str>) -> Self {
        let brief = &node.brief;
        Self {
            orientation_id: &brief.orientation_id,
            folder: &brief.folder,
            file: &brief.file,
            relation,
            label,
        }
    }
}

/// Both ends included; nothing if it takes more than `most_hops`.
pub fn route<'a>(
    all: &'a Orientation,
    from: &'a Node,
    to: &Node,
    most_hops: u32,
) -> Option<Vec<Step<'a>>> {
    let (exits, start) = (exits(all), Step::to(from, Relation::Start, None));
    // Each node that has been reached, with the step into it and the node before.
    let mut reached = HashMap::from_iter([(start.orientation_id, (start, None))]);
    let mut frontier = vec![start.orientation_id];
    for _ in 0..most_hops {
        for id in std::mem::take(&mut frontier) {
            for step in exits.get(id).into_iter().flatten() {
                reached.entry(step.orientation_id).or_insert_with(|| {
                    frontier.push(step.orientation_id);
                    (*step, Some(id))
                });
            }
        }
    }
    let last = reached.get(to.brief.orientation_id.as_str())?;
    let back = std::iter::successors(Some(last), |(_, before)| reached.get((*before)?));
    let mut steps: Vec<Step> = back.map(|(step, _)| *step).collect();
    steps.reverse();
    Some(steps)
}

fn exits(all: &Orientation) -> HashMap<&str, Vec<Step<'_>>> {
    let by_id: HashMap<&str, &Node> =
        all.nodes.iter().map(|node| (&*node.brief.orientation_id, node)).collect();
    let mut exits: HashMap<&str, Vec<Step>> = HashMap::default();
    for node in &all.nodes {
        let (brief, mut own) = (&node.brief, Vec::new());
        let children =
            brief.child_folders.iter().filter_map(|folder| all.at(&RelativePath::parse(folder)?));
        own.extend(
            children.map(|child| Step::to(child, Relation::Child, Some(&child.brief.folder))),
        );
        for (relation, links) in
            [(Relation::Map, &node.map), (Relation::Navigation, &brief.navigation)]
        {
            own.extend(links.iter().filter_map(|link| {
                let target = by_id.get(link.target_orientation_id.as_deref()?)?;
                Some(Step::to(target, relation, Some(link.label.text())))
            }));
        }
        if let Some(above) = nearest_ancestor(all, node) {
            let is_parent = node.parent_orientation_id.is_some();
            let relation = if is_parent { Relation::Parent } else { Relation::AncestorParent };
            own.push(Step::to(above, relation, Some(&above.brief.folder)));
            let down =
                (!is_parent).then(|| Step::to(node, Relation::AncestorChild, Some(&brief.folder)));
            exits.entry(&above.brief.orientation_id).or_default().extend(down);
        }
        exits.entry(&brief.orientation_id).or_default().extend(own);
    }
    exits.values_mut().for_each(|steps| steps.sort_by_key(|step| step.relation));
    exits
}
