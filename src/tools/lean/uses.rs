//! `cpp_callers` as the list of a symbol's uses and declarations.

use anyhow::Result;

use super::answer::{Answer, Listing, Occurrences, Row, RowRole, Style, counted, excerpt};
use super::coverage::{balance, shortfall};
use super::spread::Home;
use super::subject::Subject;
use crate::navigate::{
    Access, Doubt, Entity, EnumSwitch, FileFilter, OtherFiles, Position, Use, UseSearch, Uses,
    View, Way,
};
use crate::syntax::facts::{Kind, Lines};
use crate::syntax::text::lines::LineTable;

/// With fewer uses than this, the code may be reached by its name in a string or in another file.
const FEW_USES: usize = 4;
/// So many strings and other files are named if there is no use at all, and so many otherwise.
const MOST_MENTIONS: [usize; 2] = [10, 2];
const MOST_MISSING: usize = 30;

/// The order of the fields is that of the reply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Section {
    is_possible: bool,
    /// It constructs the class that was asked about, on a line that does not name it.
    is_construction: bool,
    doubt: Option<Doubt>,
    depth: u32,
    is_read: bool,
}

impl Section {
    fn of(found: &Use, subject: Kind) -> Self {
        Self {
            is_possible: found.is_possible(),
            is_construction: subject.is_class() && found.depth == 1 && found.way == Way::Unspelled,
            doubt: found.doubt,
            depth: found.depth,
            is_read: !subject.is_data() || found.reference.access != Access::Write,
        }
    }

    /// Certain and direct calls need none.
    fn heading(self, subject: Kind) -> Option<String> {
        let is_variable = matches!(subject, Kind::Field | Kind::GlobalVariable);
        let access = (is_variable && self.depth == 1).then_some(if self.is_read {
            "Reads"
        } else {
            "Writes"
        });
        let grade = match self.doubt {
            Some(doubt) if self.is_possible => Some(format!("Possible, {}", doubt.reason())),
            Some(_) => Some("Named, not called".into()),
            None => self.is_construction.then(|| "Constructed without its name".into()),
        };
        let level = (self.depth > 1).then(|| format!("Depth {}", self.depth));
        let parts: Vec<&str> =
            [level.as_deref(), access, grade.as_deref()].into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join(". ") + ":")
    }
}

pub fn uses(
    view: &View,
    subject: &Subject,
    search: UseSearch,
    files: &FileFilter,
) -> Result<Answer> {
    let overloads: Vec<_> = subject.symbols.iter().map(|symbol| &symbol.declarations[0]).collect();
    let Uses { mut uses, account, switches, coverage } = view.uses_in(&overloads, search, files)?;
    let main = subject.symbols[0].main();
    let section = |it: &Use| Section::of(it, main.kind);
    let home = Home::of(Some(overloads[0].path()), uses.len());
    uses.sort_by_cached_key(|it| {
        (
            section(it),
            it.position.file.file.origin(),
            home.distance(it.position.path()),
            it.position.path().clone(),
            it.position.line,
            it.position.column,
        )
    });
    uses.dedup_by_key(|it| {
        (
            section(it),
            it.position.path().clone(),
            it.position.line,
            it.position.column,
            it.user.as_ref().map(Entity::id),
        )
    });
    let mut answer = Answer { is_miss: uses.is_empty(), ..Answer::new(title(subject, &uses)) };
    (answer.notes, answer.is_asked_anew) = (shortfall(&coverage), coverage.is_resumable);
    let by_file = uses.chunk_by(|a, b| a.position.path() == b.position.path());
    let counts = by_file.map(|uses| (uses[0].position.path(), uses.len()));
    answer.notes.extend(home.note("By folder", counts));
    add_switches(&mut answer, &switches);
    let named = uses.partition_point(|it| !section(it).is_possible && !section(it).is_construction);
    let (constructed, possible) =
        uses[named..].split_at(uses[named..].partition_point(|it| !it.is_possible()));
    add_sections(&mut answer, &uses[..named], main.kind, !switches.is_empty());
    let declarations = subject.symbols.iter().flat_map(|it| &it.declarations);
    let name = |it: &Entity| Position::new(&it.outline, it.name_line(), it.name_offset.column);
    if let Some(account) = &account {
        // No occurrence stands for a name that a macro pastes together.
        let made = declarations.filter(|it| it.made().is_some()).map(name);
        let is_unspelled = |made: &Position| {
            account.declarations.iter().all(|it| (it.path(), it.line) != (made.path(), made.line))
        };
        let declared: Vec<Position> =
            made.filter(is_unspelled).chain(account.declarations.iter().cloned()).collect();
        answer.notes.insert(0, balance(&account.totals));
        answer.occurrences = Some(Occurrences {
            totals: account.totals,
            text_places: account.texts.iter().map(Into::into).collect(),
        });
        if !search.writes_only {
            add_places(&mut answer, "Declared at:", &declared, files);
            add_places(&mut answer, "Overriding or overridden, at:", &account.overrides, files);
        }
    } else {
        add_places(&mut answer, "Declared at:", &declarations.map(name).collect::<Vec<_>>(), files);
    }
    add_sections(&mut answer, possible, main.kind, true);
    add_sections(&mut answer, constructed, main.kind, true);
    if let Some(account) = account.filter(|it| it.totals.certain < FEW_USES && !search.writes_only)
    {
        let most = MOST_MENTIONS[usize::from(account.totals.certain > 0)];
        let (first, rest) = account.strings.split_at(account.strings.len().min(most));
        add_places(&mut answer, "Also named in strings at:", first, files);
        let more = Row::more(account.strings.len(), most);
        answer.rows.extend(more.map(|more| more.folding(place_rows(rest, files)).inline()));
        let found = view.in_other_files(&main.name, main.path())?;
        if account.totals.certain == 0 && found.is_cut {
            answer
                .notes
                .push("Of the files that are no sources, only the nearest were searched.".into());
        }
        add_other_files(&mut answer, found, files, most);
    }
    Ok(answer)
}

fn title(subject: &Subject, uses: &[Use]) -> String {
    let kind = subject.symbols[0].main().kind;
    let count = |test: &dyn Fn(Section) -> bool| {
        uses.iter().filter(|it| test(Section::of(it, kind))).count()
    };
    let certain = count(&|it| it.doubt.is_none() && !it.is_construction);
    let mut title = format!(
        "{}: {}",
        subject.name(),
        counted(certain, if kind.is_callable() { "call site" } else { "use" })
    );
    match count(&|it| it.doubt.is_some() && !it.is_possible) {
        0 => {}
        named => title += &format!(", {}", counted(named, "other use")),
    }
    match count(&|it| it.is_possible) {
        0 => title,
        possible => format!("{title}, and {possible} possible"),
    }
}

/// With `needs_heading`, other rows stand before the first section.
fn add_sections(answer: &mut Answer, uses: &[Use], subject: Kind, needs_heading: bool) {
    for uses in uses.chunk_by(|a, b| Section::of(a, subject) == Section::of(b, subject)) {
        let heading = Section::of(&uses[0], subject)
            .heading(subject)
            .or_else(|| needs_heading.then(|| "Uses:".into()));
        let depth = usize::from(heading.is_some());
        answer.rows.extend(heading.map(Row::heading));
        let mut listing = Listing::new(&mut answer.rows, depth);
        for in_file in uses.chunk_by(|a, b| a.position.path() == b.position.path()) {
            let table = LineTable::new(in_file[0].position.file.text());
            let is_one_row = |a: &Use, b: &Use| {
                a.position.line == b.position.line
                    && a.user.as_ref().map(Entity::id) == b.user.as_ref().map(Entity::id)
            };
            for on_line in in_file.chunk_by(is_one_row) {
                let first = &on_line[0];
                // A line of a declaration's head names that itself.
                let user = first
                    .user
                    .as_ref()
                    .filter(|it| it.has_code() || it.name_line() != first.position.line);
                let depth = listing.enter(first.position.path(), user, |row| row);
                let row = source_row(depth, &table, &first.position).at_columns(
                    on_line.iter().filter(|it| it.way == Way::Spelled).map(|it| it.position.column),
                );
                let row = if on_line.iter().all(|it| it.way == Way::Macro) {
                    row.remark("by macro")
                } else {
                    row
                };
                listing.push(
                    first
                        .stored_in
                        .iter()
                        .fold(row, |row, it| row.remark(format!("stored in {}", it.local_name()))),
                );
            }
        }
    }
}

pub fn source_row(depth: usize, table: &LineTable, position: &Position) -> Row {
    let (line, offset) = position.on_line(table);
    Row::source(RowRole::Source, depth, position.path(), position.line, &excerpt(line, offset))
}

fn add_places(answer: &mut Answer, heading: &str, places: &[Position], files: &FileFilter) {
    answer.list(heading, place_rows(places, files));
}

/// Each file's path is spelled once.
fn place_rows(places: &[Position], files: &FileFilter) -> Vec<Row> {
    let mut places: Vec<_> = places.iter().filter(|it| files.accepts(it.path())).collect();
    places.sort_by_cached_key(|it| (it.path().origin(), it.path().clone(), it.line, it.column));
    let row = |in_file: &[&Position]| {
        let mut lines: Vec<String> = in_file.iter().map(|it| it.line.to_string()).collect();
        lines.dedup();
        let row = in_file.iter().fold(Row::new(RowRole::File, 1), |row, it| row.at_word(it));
        row.with(Style::Path, format!("{}:{}", in_file[0].path(), lines.join(",")))
    };
    places.chunk_by(|a, b| a.path() == b.path()).map(row).collect()
}

fn add_switches(answer: &mut Answer, switches: &[EnumSwitch]) {
    if !switches.is_empty() {
        answer.rows.push(Row::heading(format!("{}:", counted(switches.len(), "switch"))));
    }
    for in_file in switches.chunk_by(|a, b| a.owner.path() == b.owner.path()) {
        let table = LineTable::new(in_file[0].owner.outline.text());
        for EnumSwitch { owner, offset, missing, has_default } in in_file {
            let (line, shown) = (table.line(*offset), missing.len().min(MOST_MISSING));
            let more = if shown < missing.len() {
                format!(" and {} more", missing.len() - shown)
            } else {
                String::new()
            };
            let state = if missing.is_empty() {
                "has all".into()
            } else {
                format!("lacks {}{more}", missing[..shown].join(" "))
            };
            let row = Row::new(RowRole::Source, 2)
                .named(&owner.qualified_name())
                .at(owner.path(), Some(Lines::new(line, line)));
            let row = row
                .with(Style::Path, format!("{}:{line} ", owner.path()))
                .with(Style::Name, owner.local_name())
                .with(Style::Plain, format!(" {state}"));
            answer.rows.push(if *has_default { row.remark("default") } else { row });
        }
    }
}

fn add_other_files(answer: &mut Answer, mut found: OtherFiles, files: &FileFilter, most: usize) {
    found.places.retain(|(path, _)| files.accepts(path));
    let row = |(path, line): &(_, u32)| {
        Row::text(1, format!("{path}:{line}")).at(path, Some(Lines::new(*line, *line)))
    };
    answer.list("Also named in other files:", Row::first(most, found.places.iter().map(row)));
}
