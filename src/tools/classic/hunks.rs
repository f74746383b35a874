//! One file's changes, each with the declarations that it touches.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::history::{ChangeScope, REVISION, SCOPE};
use super::records::{Identity, sort_name};
use super::{DATA_ID, FILE};
use crate::navigate::{Comparison, Entity, Hunk, View, hunks};
use crate::project::{ChangeKind, RelativePath, WorkTree};
use crate::syntax::facts::Lines;
use crate::tools::parameters::Parameter;
use crate::tools::reply::{PACKING, Reply, cut_line};
use crate::tools::{Tool, Typed};

/// These three leave room for each other in one reply.
const SOURCE_BYTES: usize = 100_000;
const MOST_LINE_NUMBERS: usize = 5000;
const MOST_RANGES_OF_A_HUNK: usize = 300;

pub const TOOLS: &[Tool] = &[Tool {
    name: "get_file_change_hunks",
    description: "A file's diff hunks, uncommitted or of one revision, each with the symbols and data that it touches.",
    parameters: &[
        &[
            FILE.required(),
            SCOPE,
            REVISION,
            Parameter::text("symbolId", "Only the hunks that touch it"),
            DATA_ID,
            Parameter::count("contextLines", 1, [0, 20], ""),
            Parameter::flag("includeSource", true, ""),
            Parameter::flag("includeIndexedRanges", true, ""),
            Parameter::flag(
                "includeIndexedRangeSummary",
                false,
                "The hunks grouped by declaration",
            ),
            Parameter::count("indexedRangeSummaryLimit", 200, [1, 1000], ""),
            Parameter::count("maxHunks", 20, [1, 200], ""),
            Parameter::count("maxLines", 500, [1, 5000], "Of source, in all"),
        ],
        PACKING,
    ],
    run: &Typed(file_hunks),
}];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FileHunks<'a> {
    schema: &'static str,
    relative_path: &'a RelativePath,
    file_id: Option<String>,
    scope: Option<ChangeScope>,
    revision: Option<&'a str>,
    symbol_id: Option<&'a str>,
    data_id: Option<&'a str>,
    context_lines: u32,
    change_kind: Option<ChangeKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<&'a RelativePath>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    binary: bool,
    /// The ranges are those of the new side of the diff, and the file is no longer that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    changed_since: bool,
    returned_hunks: usize,
    truncated: bool,
    hunks: Vec<HunkRecord>,
    #[serde(flatten)]
    summary: Option<Summary>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HunkRecord {
    header: String,
    old_start: u32,
    old_lines: u32,
    new_start: u32,
    new_lines: u32,
    added_line_numbers: Vec<u32>,
    removed_line_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    indexed_ranges: Option<Vec<Range>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    kind: &'static str,
    #[serde(flatten)]
    identity: Identity,
    qualified_name: String,
    #[serde(flatten)]
    lines: Lines,
}

impl Range {
    fn of(entity: &Entity) -> Self {
        let (identity, qualified_name) = (Identity::of(entity.into()), entity.qualified_name());
        Self { kind: sort_name(entity), identity, qualified_name, lines: entity.lines }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    summary_by_indexed_range: Vec<RangeSummary>,
    returned_indexed_range_summaries: usize,
    indexed_range_summary_truncated: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RangeSummary {
    #[serde(flatten)]
    range: Range,
    hunk_count: usize,
    hunk_indexes: Vec<usize>,
    changed_line_ranges: Vec<Lines>,
    added_line_count: usize,
    removed_line_count: usize,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct HunksArguments {
    file: String,
    scope: ChangeScope,
    revision: Option<String>,
    symbol_id: Option<String>,
    data_id: Option<String>,
    context_lines: u32,
    include_source: bool,
    include_indexed_ranges: bool,
    include_indexed_range_summary: bool,
    indexed_range_summary_limit: usize,
    max_hunks: usize,
    max_lines: usize,
}

fn file_hunks(view: &View, arguments: &HunksArguments) -> Result<Reply> {
    let [revision, symbol_id, data_id] =
        [&arguments.revision, &arguments.symbol_id, &arguments.data_id].map(Option::as_deref);
    let (stage, scope) = (arguments.scope.stage(), arguments.scope);
    // Some clients send every default, and `all` is one.
    ensure!(revision.is_none() || scope == ChangeScope::All, "send scope or revision, not both");
    ensure!(symbol_id.is_none() || data_id.is_none(), "send symbolId or dataId, not both");
    let tree = WorkTree::find(view.root)?;
    let commit = revision.map(|revision| tree.commit(revision)).transpose()?;
    let comparison = commit.map_or(Comparison::Uncommitted(stage), Comparison::Commit);
    let (path, change) = view.change_of(&tree, &comparison, &arguments.file)?;
    let texts = change.as_ref().map(|change| view.texts(change)).transpose()?;
    let (binary, texts) = (matches!(texts, Some(None)), texts.flatten().unwrap_or_default());
    let context_lines = arguments.context_lines;
    let mut all = hunks(&texts.before, &texts.after, context_lines);

    let has_new_side = !all.is_empty() && !texts.after.is_empty();
    let version =
        has_new_side.then(|| view.outline_of_version(&path, &texts.after)).transpose()?.flatten();
    let mut entities: Vec<Entity> =
        version.iter().flat_map(|(outline, _)| outline.entities()).collect();
    entities.sort_by_key(|entity| entity.lines.start_line);
    if let Some(id) = symbol_id.or(data_id) {
        let is_it =
            |it: &&Entity| it.kind.is_data() == data_id.is_some() && it.id().to_string() == id;
        let mut targets: Vec<&Entity> = entities.iter().filter(is_it).collect();
        if targets.is_empty() {
            let now = view.known_entity(id, data_id.is_some())?;
            ensure!(*now.path() == path, "{id} is declared in {}, not in {path}", now.path());
            // In that version it may have had another signature, and so another id.
            let is_gone =
                |it: &Entity| !now.outline.entities().any(|current| current.id() == it.id());
            targets.extend(
                entities
                    .iter()
                    .filter(|it| it.qualified_name() == now.qualified_name() && is_gone(it)),
            );
        }
        all.retain(|hunk| targets.iter().any(|target| target.lines.overlaps(hunk.span())));
    }
    let (mut records, truncated) = records(&all, &entities, arguments);
    if let ([whole], Some(ChangeKind::Untracked)) =
        (&mut records[..], change.as_ref().map(|it| it.kind))
        && whole.old_lines == 0
    {
        // Git would leave out a count of 1; the contract does not.
        whole.header = format!("@@ -0,0 +1,{} @@", whole.new_lines);
    }
    let summary_limit = arguments.indexed_range_summary_limit;
    Reply::json(FileHunks {
        schema: "cpp.change_tracking.file_hunks.v1",
        relative_path: &path,
        file_id: view.id_if_indexed(&path)?,
        scope: revision.is_none().then_some(scope),
        revision,
        symbol_id,
        data_id,
        context_lines,
        change_kind: change.as_ref().map(|change| change.kind),
        old_path: change.as_ref().and_then(|change| change.old_path.as_ref()),
        binary,
        changed_since: version.as_ref().is_some_and(|(_, is_current)| !is_current),
        returned_hunks: records.len(),
        truncated,
        summary: arguments
            .include_indexed_range_summary
            .then(|| summary(&all[..records.len()], &entities, summary_limit)),
        hunks: records,
    })
}

/// Also whether anything was left out. Only the first hunk is ever given in part.
fn records(
    all: &[Hunk],
    entities: &[Entity],
    arguments: &HunksArguments,
) -> (Vec<HunkRecord>, bool) {
    let (mut lines_left, mut bytes_left) = (arguments.max_lines, SOURCE_BYTES);
    let (mut records, mut numbers_left, mut is_cut) = (Vec::new(), MOST_LINE_NUMBERS, false);
    for hunk in all.iter().take(arguments.max_hunks) {
        let mut source = arguments.include_source.then(Vec::new);
        if let Some(source) = &mut source {
            for line in hunk.lines.iter().take(lines_left) {
                let shown = format!("{}{:04}: {}", line.mark, line.number, cut_line(line.text));
                let Some(left) = bytes_left.checked_sub(shown.len()) else { break };
                (bytes_left, lines_left) = (left, lines_left - 1);
                source.push(shown);
            }
        }
        let is_partial = source.as_ref().is_some_and(|source| source.len() < hunk.lines.len())
            || hunk.marked('+').count() > numbers_left;
        if is_partial && !records.is_empty() {
            break;
        }
        // The lists end where the source does.
        let shown = &hunk.lines[..source.as_ref().map_or(hunk.lines.len(), Vec::len)];
        let last = shown.iter().rfind(|line| line.mark != '-').map_or(0, |line| line.number);
        let span = Lines { end_line: last.max(hunk.span().start_line), ..hunk.span() };
        let added_line_numbers: Vec<u32> =
            hunk.marked('+').take_while(|&line| line <= last).take(numbers_left).collect();
        numbers_left -= added_line_numbers.len();
        let mut touched = entities.iter().filter(|entity| entity.lines.overlaps(span));
        let ranges = arguments
            .include_indexed_ranges
            .then(|| touched.by_ref().take(MOST_RANGES_OF_A_HUNK).map(Range::of).collect());
        is_cut |= is_partial || ranges.is_some() && touched.next().is_some();
        let ((old_start, old_lines), (new_start, new_lines)) = (hunk.old_side(), hunk.new_side());
        records.push(HunkRecord {
            header: hunk.header(),
            old_start,
            old_lines,
            new_start,
            new_lines,
            added_line_numbers,
            removed_line_count: hunk.marked('-').count(),
            source: source.map(|lines| lines.join("\n")),
            indexed_ranges: ranges,
        });
        if is_partial {
            break;
        }
    }
    is_cut |= records.len() < all.len();
    (records, is_cut)
}

fn summary(hunks: &[Hunk], entities: &[Entity], limit: usize) -> Summary {
    let counts: Vec<_> =
        hunks.iter().map(|it| (it.marked('+').count(), it.marked('-').count())).collect();
    let summarise = |entity: &Entity| {
        let indexes: Vec<usize> =
            (0..hunks.len()).filter(|&at| entity.lines.overlaps(hunks[at].span())).collect();
        (!indexes.is_empty()).then(|| RangeSummary {
            range: Range::of(entity),
            hunk_count: indexes.len(),
            changed_line_ranges: indexes.iter().map(|&at| hunks[at].span()).collect(),
            added_line_count: indexes.iter().map(|&at| counts[at].0).sum(),
            removed_line_count: indexes.iter().map(|&at| counts[at].1).sum(),
            hunk_indexes: indexes,
        })
    };
    let mut all = entities.iter().filter_map(summarise);
    let shown: Vec<_> = all.by_ref().take(limit).collect();
    Summary {
        returned_indexed_range_summaries: shown.len(),
        indexed_range_summary_truncated: all.next().is_some(),
        summary_by_indexed_range: shown,
    }
}
