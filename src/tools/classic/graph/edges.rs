//! The contract's Edge, in its plain and its stored form.

use anyhow::Result;
use serde::Serialize;

use super::{CLAIM, Claim};
use crate::navigate::{Access, BodyGraph, Doubt, Entity, Reference, Spelling, Target, Use};
use crate::project::RelativePath;
use crate::store::EntityId;
use crate::tools::classic::records::Record;

const EXACT: f64 = 0.95;
const PROBABLE_CALL: f64 = 0.82;
const PROBABLE_ACCESS: f64 = 0.74;
/// Shared among the candidates of an ambiguous edge.
const POSSIBLE: f64 = 0.5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Edge {
    pub edge_kind: &'static str,
    pub to_text: String,
    pub line: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_lines: Vec<u32>,
    to_symbol_id: Option<EntityId>,
    resolution_status: &'static str,
    confidence: f64,
    basis: Vec<&'static str>,
    #[serde(flatten)]
    evidence: Evidence,
    /// Stands for the candidates in a compact pack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidate_ids: Vec<EntityId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    candidates_truncated: bool,
    #[serde(flatten)]
    claim: Claim,
    #[serde(skip)]
    pub callee: Option<Entity>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Evidence {
    Candidates(Vec<Candidate>),
    #[serde(rename = "evidence")]
    Stored {
        candidates: Vec<Candidate>,
    },
}

#[derive(Serialize)]
struct Candidate {
    #[serde(flatten)]
    record: Compact,
    score: f64,
    basis: Vec<&'static str>,
}

struct Compact(Entity);

impl Serialize for Compact {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Record::new(&self.0, true).with_container().serialize(serializer)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredEdge {
    graph_fingerprint: String,
    pub from_symbol_id: EntityId,
    from_name: String,
    file: RelativePath,
    /// Absent for a direct use.
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    /// Whether it is an incoming use that is only possible.
    #[serde(skip)]
    pub is_doubtful: bool,
    #[serde(flatten)]
    pub edge: Edge,
}

impl Edge {
    fn new(from: &Entity, reference: &Reference) -> Self {
        let (is_call, spelling) = (reference.access == Access::Call, reference.spelling);
        let (edge_kind, resolution_status, confidence) = match (&reference.target, spelling) {
            (Target::Resolved(_), _) if !is_call => ("", "probable", PROBABLE_ACCESS),
            (Target::Resolved(_), Spelling::Qualified | Spelling::ThroughThis) => {
                ("calls_resolved", "exact", EXACT)
            }
            (Target::Resolved(_), _) => ("calls_candidate", "probable", PROBABLE_CALL),
            (Target::Ambiguous { candidates, .. }, _) => (
                "calls_ambiguous",
                "ambiguous",
                (100.0 * POSSIBLE / candidates.len().max(1) as f64).round() / 100.0,
            ),
            (Target::Unresolved, Spelling::Qualified | Spelling::Plain) if is_call => {
                ("calls_external", "external", 0.0)
            }
            (Target::Unresolved, _) => ("calls_unresolved", "unresolved", 0.0),
        };
        let (edge_kind, role) = match reference.access {
            Access::Call => (edge_kind, None),
            Access::Read | Access::Mention | Access::Declaration | Access::Override => {
                ("reads_data_candidate", Some("read_candidate"))
            }
            Access::Write => ("writes_data_candidate", Some("write_candidate")),
        };
        let written = match spelling {
            Spelling::Qualified if is_call => "qualified_name",
            Spelling::Qualified => "qualified_data_name",
            Spelling::ThroughThis => "this_scope",
            Spelling::Member if is_call => "member_call",
            Spelling::Member => "member_access",
            Spelling::Plain => "unqualified_lookup",
            Spelling::Operator => "operator_call_syntax",
        };
        let (targets, candidates_truncated) = match &reference.target {
            Target::Resolved(target) => (std::slice::from_ref(target), false),
            Target::Ambiguous { candidates, is_cut } => (&candidates[..], *is_cut),
            Target::Unresolved => (&[][..], false),
        };
        let candidate = |target: &Entity| {
            let nearness = [
                (target.path() == from.path(), "same_file"),
                (target.container() == from.container(), "same_scope"),
            ];
            let basis =
                [written].into_iter().chain(nearness.into_iter().filter(|it| it.0).map(|it| it.1));
            Candidate { record: Compact(target.clone()), score: confidence, basis: basis.collect() }
        };
        let callee = targets
            .first()
            .filter(|_| is_call && matches!(reference.target, Target::Resolved(_)))
            .cloned();
        let missing =
            (targets.is_empty() && !candidates_truncated).then_some("not_in_project_symbol_index");
        Self {
            edge_kind,
            to_text: reference.text.clone(),
            line: reference.line,
            other_lines: Vec::new(),
            to_symbol_id: callee.as_ref().map(Entity::id),
            resolution_status,
            confidence,
            basis: [written].into_iter().chain(role).chain(missing).collect(),
            evidence: Evidence::Candidates(targets.iter().map(candidate).collect()),
            candidate_ids: Vec::new(),
            candidates_truncated,
            claim: CLAIM,
            callee,
        }
    }

    fn marker(&(keyword, line): &(&str, u32)) -> Self {
        Self {
            edge_kind: "control_flow_marker",
            to_text: keyword.into(),
            line,
            other_lines: Vec::new(),
            to_symbol_id: None,
            resolution_status: "exact",
            confidence: 1.0,
            basis: vec!["control_flow_marker"],
            evidence: Evidence::Candidates(Vec::new()),
            candidate_ids: Vec::new(),
            candidates_truncated: false,
            claim: CLAIM,
            callee: None,
        }
    }

    /// Calls, then accesses, then control flow.
    pub fn all(function: &Entity, graph: &BodyGraph) -> impl Iterator<Item = Self> {
        let references = graph.calls.iter().chain(&graph.accesses);
        references
            .map(|reference| Self::new(function, reference))
            .chain(graph.flow.iter().map(Self::marker))
    }

    /// Keeps only the ids of the candidates. A resolved call has its one in `toSymbolId` already.
    pub fn drop_candidate_records(&mut self) {
        let (Evidence::Candidates(candidates) | Evidence::Stored { candidates }) =
            &mut self.evidence;
        if self.to_symbol_id.is_none() {
            self.candidate_ids = candidates.iter().map(|it| it.record.0.id()).collect();
        }
        candidates.clear();
    }

    /// Keeps the first of the edges that say the same, with the lines of the others.
    pub fn without_repeats(edges: Vec<Self>) -> Vec<Self> {
        let (mut kept, mut places) = (Vec::<Self>::new(), foldhash::HashMap::default());
        for edge in edges {
            let (Evidence::Candidates(candidates) | Evidence::Stored { candidates }) =
                &edge.evidence;
            let targets: Vec<EntityId> = candidates.iter().map(|it| it.record.0.id()).collect();
            let key = (edge.edge_kind, edge.to_text.clone(), targets);
            let at = *places.entry(key).or_insert(kept.len());
            match kept.get_mut(at) {
                Some(first) => first.other_lines.push(edge.line),
                None => kept.push(edge),
            }
        }
        kept
    }

    pub fn stored(mut self, from: &Entity, graph_fingerprint: String) -> StoredEdge {
        if let Evidence::Candidates(candidates) = self.evidence {
            self.evidence = Evidence::Stored { candidates };
        }
        let (from_name, file) = (from.qualified_name(), from.path().clone());
        StoredEdge {
            graph_fingerprint,
            from_symbol_id: from.id(),
            from_name,
            file,
            depth: None,
            is_doubtful: false,
            edge: self,
        }
    }
}

impl StoredEdge {
    /// A use that is only possible is ambiguous, with the reason in its basis.
    pub fn incoming(found: &Use, user: &Entity, graph_fingerprint: String) -> Self {
        let mut reference = found.reference.clone();
        if found.doubt.is_some() && matches!(reference.target, Target::Resolved(_)) {
            reference.target =
                Target::Ambiguous { candidates: vec![found.used.clone()], is_cut: false };
        }
        if !found.used.kind.is_data() {
            reference.access = Access::Call;
        } else if reference.access == Access::Call {
            reference.access = Access::Read;
        }
        let mut edge = Edge::new(user, &reference);
        edge.basis.extend(found.doubt.map(|doubt| match doubt {
            Doubt::VirtualDispatch => "virtual_dispatch",
            Doubt::AddressTaken => "address_taken",
            Doubt::ThroughPointer => "call_through_pointer",
            Doubt::MayOverride => "possible_override",
            Doubt::UnknownValue => "value_of_unknown_type",
            Doubt::InMacro => "macro_body",
            Doubt::Overloaded => "overload_not_chosen",
            Doubt::NotFound => "name_not_in_sight",
            Doubt::UnknownReceiver => "member_call_without_object_type",
        }));
        Self {
            depth: Some(found.depth).filter(|depth| *depth > 1),
            is_doubtful: found.doubt.is_some(),
            ..edge.stored(user, graph_fingerprint)
        }
    }
}
