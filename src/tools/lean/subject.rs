//! What a query means, and what to answer when it means nothing or several symbols.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use foldhash::{HashMap, HashSet};

use super::answer::{Answer, Row, RowRole, Style, counted, excerpt, span, tidy};
use crate::navigate::{
    Entity, FileFilter, Outline, Place, Symbol, SymbolMatch, View, Wanted, Whereabouts,
};
use crate::project::{Origin, RelativePath};
use crate::store::EntityId;
use crate::syntax::facts::{HeadText, Kind, Lines};

const LONGEST_QUERY: usize = 4096;
/// More definitions than this of one name, such as `main`, are different symbols and not overloads.
const MOST_FILES_OF_A_NAME: usize = 4;
const MOST_OTHERS: usize = 2;

/// Either what was asked for, or the answer to give in its place.
pub type Settled<T> = std::result::Result<T, Answer>;

/// The overloads of one name.
pub struct Subject {
    pub symbols: Vec<Symbol>,
    /// Says which other symbols the name could have meant.
    pub note: Option<String>,
}

impl Subject {
    /// Returns a note if there were too many.
    pub fn limit_overloads(&mut self) -> Option<String> {
        const MOST: usize = 40;
        let note =
            (self.symbols.len() > MOST).then(|| format!("Only {MOST} overloads were followed."));
        self.symbols.truncate(MOST);
        note
    }

    pub fn name(&self) -> String {
        self.symbols[0].name()
    }
}

/// `admits` says which kinds the tool can take, and `sort` names them.
pub fn subject(
    view: &View,
    query: &str,
    sort: &str,
    admits: fn(Kind) -> bool,
) -> Result<Settled<Subject>> {
    anyhow::ensure!(
        query.len() <= LONGEST_QUERY,
        "a query is longer than the limit of {LONGEST_QUERY} bytes"
    );
    if EntityId::parse(query).is_some() {
        let Some(entity) = view.entity(query)? else {
            return Ok(Err(Answer::miss(
                "That symbol is not in the code; it may have been renamed",
            )));
        };
        anyhow::ensure!(admits(entity.kind), "{} is no {sort}", entity.qualified_name());
        return Ok(Ok(Subject { symbols: vec![view.symbol_of(&entity)?], note: None }));
    }
    if let Some(Place { path, lines: Some(lines), column, .. }) = Place::parse(query) {
        let outline = match indexed_file(view, path)? {
            Ok(outline) => outline,
            Err(instead) => return Ok(Err(instead)),
        };
        let (entity, note) = declared_at(&outline, lines, column, admits)
            .with_context(|| format!("no {sort} is declared at {query}"))?;
        return Ok(Ok(Subject { symbols: vec![view.symbol_of(&entity)?], note }));
    }
    let kinds = <Kind as strum::VariantArray>::VARIANTS
        .iter()
        .copied()
        .filter(|kind| admits(*kind))
        .collect();
    let (symbols, others) = view.meant(query, &Wanted { kinds, ..Wanted::default() })?;
    if symbols.is_empty() {
        return Ok(Err(unknown_name(view, query, sort)?));
    }
    let mut homes: Vec<_> = symbols.iter().map(|it| it.declarations[0].path()).collect();
    homes.sort();
    homes.dedup();
    let are_types = symbols.iter().filter(|it| it.main().kind.is_class()).count() > 1;
    if symbols.iter().any(|it| it.name() != symbols[0].name())
        || homes.len() > if are_types { 1 } else { MOST_FILES_OF_A_NAME }
    {
        let over = if others.total > others.items.len() { "over " } else { "" };
        let all: Vec<SymbolMatch> = symbols.into_iter().chain(others.items).collect();
        let mut choices =
            Answer::new(format!("{query} may mean {over}{}", counted(all.len(), "thing")))
                .advising("; send one by its name or its path:line");
        choices.rows.extend(all.iter().map(|symbol| choice(0, symbol)));
        return Ok(Err(choices));
    }
    // The path of a copy would draw an edit to the wrong file.
    let is_copy =
        |it: &SymbolMatch| it.origin() == Origin::Generated && it.name() == symbols[0].name();
    let named = others.items.iter().take(MOST_OTHERS).map(|it| match is_copy(it) {
        true => "a generated copy, which find lists".into(),
        false => format!("{} {}", it.name(), place(it.main())),
    });
    let more = others.total.checked_sub(MOST_OTHERS + 1).map(|more| format!("{} more", more + 1));
    let note = (others.total > 0).then(|| {
        format!("Also of this name: {}", named.chain(more).collect::<Vec<_>>().join(", "))
    });
    let misfit = (!view.fits_signature(query, &symbols))
        .then(|| "No overload spells these parameters; these are the closest.".into());
    Ok(Ok(Subject {
        symbols: symbols.into_iter().map(|it| it.symbol).collect(),
        note: misfit.or(note),
    }))
}

/// The innermost declaration around the lines. Where one line declares several, the column picks one, or else a note names the others.
pub fn declared_at(
    outline: &Arc<Outline>,
    lines: Lines,
    column: Option<u32>,
    admits: fn(Kind) -> bool,
) -> Option<(Entity, Option<String>)> {
    let is_named_here = |it: &Entity| it.name_line() == lines.start_line;
    let is_meant = |it: &Entity| it.kind != Kind::Namespace || is_named_here(it);
    let mut around: Vec<Entity> =
        outline.holding(lines).filter(|it| admits(it.kind) && is_meant(it)).collect();
    let is_before = |it: &&Entity| is_named_here(it) && Some(it.name_offset.column) <= column;
    if let Some(picked) = around.iter().filter(is_before).max_by_key(|it| it.name_offset.column) {
        return Some((picked.clone(), None));
    }
    let last = around.pop()?;
    // What one macro call makes has one place, so no column could pick among it.
    around.retain(|it| is_named_here(it) && it.name_offset.column != last.name_offset.column);
    let named = around.iter().take(MOST_OTHERS).map(|it| {
        format!("{} {}:{}:{}", it.name, it.path().name(), it.name_line(), it.name_offset.column)
    });
    let more = (around.len() > MOST_OTHERS).then(|| format!("{} more", around.len() - MOST_OTHERS));
    let others = named.chain(more).collect::<Vec<_>>().join(", ");
    Some((last, (!around.is_empty()).then(|| format!("Also on this line: {others}"))))
}

/// The names whose definitions do not all stand under one `#if` condition. Only for those is a condition worth its bytes.
pub fn names_with_several_conditions<'a>(
    symbols: impl IntoIterator<Item = &'a Symbol>,
) -> HashSet<String> {
    let (mut first_conditions, mut names) = (HashMap::default(), HashSet::default());
    for symbol in symbols {
        let name = symbol.name();
        for condition in symbol.definitions().chain([symbol.main()]).map(Entity::condition) {
            if *first_conditions.entry(name.clone()).or_insert_with(|| condition.clone())
                != condition
            {
                names.insert(name.clone());
            }
        }
    }
    names
}

fn place(entity: &Entity) -> String {
    format!("{}:{}", entity.path(), entity.lines.start_line)
}

/// Each half of it can be sent back.
pub fn choice(depth: usize, symbol: &Symbol) -> Row {
    let (main, name) = (symbol.main(), symbol.name());
    let name = if name.contains("::") || matches!(main.kind, Kind::Macro | Kind::Test) {
        name
    } else {
        format!("::{name}")
    };
    let rest = match main.parts.parameters {
        HeadText::InSignature { start, .. } => main.signature.get(start.into()..),
        HeadText::Apart(ref parameters) => Some(&**parameters),
        HeadText::Absent => None,
    };
    let rest = rest.map(|rest| excerpt(&tidy(rest), 0));
    let row = Row::symbol(depth, main)
        .with(Style::Path, place(main))
        .with(Style::Plain, " ")
        .with(Style::Name, name);
    match rest {
        Some(rest) if main.kind.is_callable() => row.with(Style::Plain, rest),
        _ => row.remark(main.kind.name()),
    }
    .marked(symbol.origin())
}

pub fn unknown_name(view: &View, query: &str, sort: &str) -> Result<Answer> {
    let mut answer = Answer::miss(format!("No {sort} is named {query}"));
    let near = view.symbols_near(query)?;
    answer.rows.extend((!near.is_empty()).then(|| Row::heading("Near:")));
    answer.rows.extend(near.iter().map(|symbol| choice(1, symbol)));
    tell_whereabouts(&mut answer, view.whereabouts_of_name(query)?);
    Ok(answer)
}

pub fn tell_whereabouts(answer: &mut Answer, found: Whereabouts) {
    const MOST_NAMED: usize = 3;
    let file = |path: &RelativePath| {
        Row::new(RowRole::File, 1).at(path, None).with(Style::Path, path.as_str())
    };
    let line =
        |(path, line): &(RelativePath, u32)| file(path).with(Style::Path, format!(":{line}"));
    answer.list("In code that could not be parsed:", found.damaged.iter().map(line));
    answer.list("In files that are not indexed:", found.skipped.iter().map(file));
    answer.list("Mentioned at:", found.mentions.iter().map(line));
    answer.list(
        "Not searched, and could hold it:",
        Row::first(MOST_NAMED, found.unsearched.iter().map(file)),
    );
    let is_all_searched = found.unsearched.is_empty() && !found.has_links_leaving_root;
    if found.damaged.is_empty() && found.skipped.is_empty() && is_all_searched {
        answer.rows.push(Row::text(0, "No skipped or damaged source holds it."));
    }
}

/// Any file in the project, by its path or the end of it.
pub fn file(view: &View, name: &str) -> Result<Settled<RelativePath>> {
    let mut paths = view.files_meant(name)?;
    if paths.len() == 1 {
        return Ok(Ok(paths.remove(0)));
    }
    let mut answer = Answer::new(format!("{name} may mean {}", counted(paths.len(), "file")))
        .advising("; send one");
    if paths.is_empty() {
        view.root.relative(name)?;
        answer = Answer::miss(format!("No file is named {name}"));
        paths =
            view.files_near(name)?.iter().filter_map(|path| RelativePath::parse(path)).collect();
        answer.rows.extend((!paths.is_empty()).then(|| Row::heading("Near:")));
    }
    paths.sort_by_cached_key(RelativePath::origin);
    let depth = usize::from(answer.is_miss);
    answer.rows.extend(paths.iter().map(|path| Row::file(depth, path)));
    Ok(Err(answer))
}

pub fn indexed_file(view: &View, name: &str) -> Result<Settled<Arc<Outline>>> {
    Ok(match file(view, name)? {
        Ok(path) => match view.outline_at(&path)? {
            Some(outline) => Ok(outline),
            None => bail!("{path} is not indexed; show can read it"),
        },
        Err(instead) => Err(instead),
    })
}

/// Whether to take the query as a path. A test's name has a dot too.
pub fn is_path(view: &View, query: &str) -> Result<bool> {
    let Some(place) = Place::parse(query) else {
        return Ok(!view.files_meant(query)?.is_empty()
            && view.named(query, &Wanted::default())?.items.is_empty());
    };
    let has_source_name = || {
        RelativePath::parse(place.path)
            .is_some_and(|path| place.path.contains('.') && view.source_names()(&path))
    };
    let is_plainly_one =
        place.path.contains(['/', '\\']) && !place.path.contains('(') || has_source_name();
    Ok(place.lines.is_some() && !query.ends_with(')')
        || !view.files_meant(place.path)?.is_empty()
        || is_plainly_one && view.named(query, &Wanted::default())?.items.is_empty())
}

/// The `path` argument.
pub fn path_filter(view: &View, path: Option<&str>) -> Result<FileFilter> {
    let (mut rules, mut files) = (Vec::new(), HashSet::default());
    let mut glob_bytes = 0;
    for rule in path.unwrap_or_default().split(',').map(str::trim).filter(|rule| !rule.is_empty()) {
        let pattern = rule.trim_start_matches('!');
        let holds_root = Path::new(pattern).has_root()
            && dunce::canonicalize(pattern).is_ok_and(|it| view.root.path().starts_with(it));
        let pattern = if holds_root { "./" } else { pattern };
        let is_anchored = pattern.starts_with("./") || Path::new(pattern).has_root();
        let ends = [
            if is_anchored { "" } else { "*" },
            if pattern.contains(['*', '?']) { "" } else { "*" },
        ];
        // A shell's `*.h` gives hundreds of files, and a set is quicker than so many globs.
        let file = RelativePath::parse(pattern)
            .filter(|it| rule.starts_with("./") && view.root.holds_file(it));
        if let Some(file) = file {
            files.insert(file);
            continue;
        }
        glob_bytes += rule.len();
        anyhow::ensure!(
            glob_bytes <= LONGEST_QUERY,
            "path is longer than the limit of {LONGEST_QUERY} bytes"
        );
        rules.push((
            rule.starts_with('!'),
            view.path_glob(&format!("{}{pattern}{}", ends[0], ends[1]))?,
        ));
    }
    let admits_all = files.is_empty() && rules.iter().all(|(excludes, _)| *excludes);
    Ok(match rules.is_empty() && files.is_empty() {
        true => FileFilter::All,
        false => FileFilter::by(move |path| {
            let fits = |side: bool| {
                rules
                    .iter()
                    .any(|(excludes, glob)| *excludes == side && glob.matches(path.as_str()))
            };
            (admits_all || files.contains(path) || fits(false)) && !fits(true)
        }),
    })
}

/// `lines name`, for a list under its file.
pub fn lines_and_name(depth: usize, entity: &Entity) -> Row {
    Row::symbol(depth, entity)
        .with(Style::Number, format!("{} ", span(entity.lines)))
        .with(Style::Name, entity.local_name())
}
