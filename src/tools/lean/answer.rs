//! An answer as nested rows. Each row knows its whole place, which the text says only once.

use serde::Serialize;

use crate::base::notice::printable;
use crate::navigate::{Entity, Position, Totals};
use crate::project::{Origin, RelativePath};
use crate::store::EntityId;
use crate::syntax::facts::{Declaration, Kind, Lines};
use crate::syntax::limits::CUT_MARK;

/// Of a line that is listed, and not read.
const LONGEST_EXCERPT: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Plain,
    Heading,
    Path,
    Number,
    Name,
    Remark,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RowRole {
    Heading,
    File,
    Symbol,
    Module,
    Source,
    Context,
    Text,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub role: RowRole,
    pub depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<RowPlace>,
    #[serde(rename = "text", serialize_with = "without_numbers")]
    pub parts: Vec<(Style, String)>,
    /// It goes on the line of the row before it.
    #[serde(skip)]
    pub is_inline: bool,
    #[serde(skip)]
    pub symbol: Option<EntityId>,
    /// The rows that this one only counts, which the web page can open.
    #[serde(skip)]
    pub folded: Box<[Row]>,
}

#[derive(Clone, Serialize)]
pub struct RowPlace {
    path: String,
    #[serde(flatten)]
    lines: Option<Lines>,
    /// Where the name starts on the line, in characters from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
}

impl From<&Position> for RowPlace {
    fn from(word: &Position) -> Self {
        let lines = Some(Lines::new(word.line, word.line));
        Self { path: printable(word.path().as_str()), lines, column: Some(word.column) }
    }
}

/// What only `--json` says of a name's occurrences.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Occurrences {
    #[serde(flatten)]
    pub totals: Totals,
    /// The first of those in comments, strings and dead arms.
    pub text_places: Vec<RowPlace>,
}

fn without_numbers<S: serde::Serializer>(
    parts: &[(Style, String)],
    out: S,
) -> Result<S::Ok, S::Error> {
    let kept = parts.iter().filter(|(style, _)| *style != Style::Number);
    out.serialize_str(&kept.map(|(_, text)| text.as_str()).collect::<String>())
}

impl Row {
    pub fn new(role: RowRole, depth: usize) -> Self {
        Self {
            role,
            depth,
            name: None,
            kind: None,
            places: Vec::new(),
            parts: Vec::new(),
            is_inline: false,
            symbol: None,
            folded: Box::default(),
        }
    }

    pub fn heading(text: impl AsRef<str>) -> Self {
        Self::new(RowRole::Heading, 0).with(Style::Heading, text)
    }

    pub fn text(depth: usize, text: impl AsRef<str>) -> Self {
        Self::new(RowRole::Text, depth).with(Style::Plain, text)
    }

    /// Ends a list of which only `shown` are given.
    pub fn more(all: usize, shown: usize) -> Option<Self> {
        (all > shown).then(|| Self::text(1, format!("{} more", all - shown)))
    }

    /// The first `most` rows, and one that counts the others.
    pub fn first(most: usize, rows: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut rows = Vec::from_iter(rows);
        let more = Self::more(rows.len(), most);
        let folded = rows.split_off(most.min(rows.len()));
        rows.extend(more.map(|more| more.folding(folded)));
        rows
    }

    pub fn folding(self, rows: Vec<Self>) -> Self {
        Self { folded: rows.into(), ..self }
    }

    pub fn file(depth: usize, path: &RelativePath) -> Self {
        Self::file_of(depth, path, path.origin())
    }

    /// For a file whose contents are known, which may show that it is generated.
    pub fn file_of(depth: usize, path: &RelativePath, origin: Origin) -> Self {
        Self::new(RowRole::File, depth)
            .at(path, None)
            .with(Style::Path, path.as_str())
            .marked(origin)
    }

    /// With no text yet.
    pub fn symbol(depth: usize, entity: &Entity) -> Self {
        let row = Self::new(RowRole::Symbol, depth).named(&entity.qualified_name());
        let row = row.at(entity.path(), Some(entity.lines));
        Self { kind: Some(entity.kind), symbol: Some(entity.id()), ..row }
    }

    pub fn source(role: RowRole, depth: usize, path: &RelativePath, line: u32, text: &str) -> Self {
        let number = format!("{line}{}", if role == RowRole::Context { '-' } else { ':' });
        Self::new(role, depth)
            .at(path, Some(Lines::new(line, line)))
            .with(Style::Number, number)
            .with(Style::Plain, text)
    }

    /// All text passes through here, so no control character reaches a terminal.
    pub fn with(mut self, style: Style, text: impl AsRef<str>) -> Self {
        // An answer may keep 200,000 rows, and a vector would make room for four.
        self.parts.reserve_exact(1);
        self.parts.push((style, printable(text.as_ref())));
        self
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: Some(printable(name)), ..self }
    }

    pub fn at(mut self, path: &RelativePath, lines: Option<Lines>) -> Self {
        self.places.reserve_exact(1);
        self.places.push(RowPlace { path: printable(path.as_str()), lines, column: None });
        self
    }

    pub fn at_word(mut self, word: &Position) -> Self {
        self.places.push(word.into());
        self
    }

    /// Makes its one place a place for each column, if there are any.
    pub fn at_columns(mut self, columns: impl Iterator<Item = u32>) -> Self {
        let place = |column| RowPlace { column: Some(column), ..self.places[0].clone() };
        let places: Vec<RowPlace> = columns.map(place).collect();
        if !places.is_empty() {
            self.places = places;
        }
        self
    }

    pub fn remark(self, text: impl AsRef<str>) -> Self {
        self.with(Style::Remark, format!(" [{}]", text.as_ref()))
    }

    /// Says under which `#if` condition something is compiled. A long one keeps its end, which is the arm's own test.
    pub fn under(self, condition: Option<(String, Option<bool>)>) -> Self {
        let Some((condition, is_active)) = condition else { return self };
        let state =
            is_active.map_or("", |is_active| if is_active { ", active" } else { ", inactive" });
        self.remark(format!("#if {}{state}", excerpt(&condition, condition.len())))
    }

    /// Says which macro makes the declaration, if one does.
    pub fn with_maker(self, declaration: &Declaration) -> Self {
        let Some(made) = declaration.made() else { return self };
        let some = if made.is_conditional { "some definitions of " } else { "" };
        self.remark(format!("made by {some}{}", made.macro_name()))
    }

    pub fn marked(self, origin: Origin) -> Self {
        match origin {
            Origin::Project => self,
            Origin::Generated => self.remark("generated"),
            Origin::Test => self.remark("test"),
            Origin::Vendored => self.remark("vendored"),
            Origin::External => self.remark("external"),
        }
    }

    pub fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    pub fn inline(self) -> Self {
        Self { is_inline: true, ..self }
    }

    /// The signature of `declaration`, with `name` in place of its own.
    pub fn declaring(self, declaration: &Declaration, name: &str) -> Self {
        if declaration.kind == Kind::Test {
            return self.with(Style::Plain, "test ").with(Style::Name, name);
        }
        let Declaration { signature, name: own, name_offset, .. } = declaration;
        // A macro call may spell the name otherwise, or not at all.
        let spells_name = |at: &usize| signature.get(*at..).is_some_and(|it| it.starts_with(own));
        let Some(at) = name_offset.in_signature.map(usize::from).filter(spells_name) else {
            return self
                .with(Style::Name, name)
                .with(Style::Plain, format!("  {}", excerpt(&tidy(signature), 0)));
        };
        let is_scope = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ':');
        let before = signature[..at].trim_end_matches(is_scope);
        let name = if before.ends_with('>') && signature[..at].ends_with("::") {
            &signature[before.len()..at + own.len()]
        } else {
            name
        };
        let mut before = before.replace("( ", "(");
        // The body of a class that a typedef defines would push the keyword out of the row.
        if let (true, Some(open), Some(close)) =
            (before.len() > LONGEST_EXCERPT, before.find('{'), before.rfind('}'))
        {
            before.replace_range(open + 1..close.max(open + 1), &CUT_MARK.to_string());
        }
        self.with(Style::Plain, excerpt(&before, before.len()))
            .with(Style::Name, name)
            .with(Style::Plain, excerpt(&tidy(&signature[at + own.len()..]), 0))
    }
}

/// Without its `;`, and without the space that a line break after `(` leaves.
pub fn tidy(signature: &str) -> String {
    signature.trim_end_matches(';').replace("( ", "(")
}

/// The part of a line around `column`.
pub fn excerpt(line: &str, column: usize) -> String {
    let latest = line.len().saturating_sub(LONGEST_EXCERPT);
    let start = line.floor_char_boundary(column.saturating_sub(LONGEST_EXCERPT / 2).min(latest));
    let end = line.floor_char_boundary(start + LONGEST_EXCERPT);
    let mark = |is_cut: bool| is_cut.then_some(CUT_MARK).into_iter();
    mark(start > 0).chain(line[start..end].chars()).chain(mark(end < line.len())).collect()
}

/// Printable, and without its middle if it is long: what matters follows the caller's words.
pub fn shortened(message: &str) -> String {
    let message = printable(message);
    let (end, start) = (LONGEST_EXCERPT / 2, message.len().saturating_sub(LONGEST_EXCERPT * 3 / 4));
    match end < start {
        true => format!(
            "{}{CUT_MARK}{}",
            &message[..message.floor_char_boundary(end)],
            &message[message.ceil_char_boundary(start)..]
        ),
        false => message,
    }
}

pub fn span(lines: Lines) -> String {
    match lines.count() {
        1 => lines.start_line.to_string(),
        _ => format!("{}-{}", lines.start_line, lines.end_line),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with(['s', 'h']) { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

#[derive(Default)]
pub struct Answer {
    /// The first line; it gives the total.
    pub title: String,
    /// Ends the title for a caller of the tool, with what it can send next. The web page leaves it out.
    pub advice: &'static str,
    /// What the answer lacks. They come before the rows in the budget.
    pub notes: Vec<String>,
    pub rows: Vec<Row>,
    /// At least so many follow `rows`. They were not made, because the reply is full without them.
    pub unmade_rows: usize,
    /// Exactly so many follow `rows` in the answer that this is the start of.
    pub later_rows: usize,
    pub is_miss: bool,
    /// The same question may get another answer, so this one is kept only for its later pages.
    pub is_asked_anew: bool,
    pub occurrences: Option<Occurrences>,
}

impl Answer {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn miss(title: impl Into<String>) -> Self {
        Self { is_miss: true, ..Self::new(title) }
    }

    pub fn advising(self, advice: &'static str) -> Self {
        Self { advice, ..self }
    }

    /// A copy with no more than so many rows.
    pub fn start(&self, most_rows: usize) -> Self {
        let (rows, later) = self.rows.split_at(most_rows.min(self.rows.len()));
        Self {
            title: self.title.clone(),
            notes: self.notes.clone(),
            rows: rows.into(),
            later_rows: self.later_rows + later.len(),
            occurrences: self.occurrences.clone(),
            ..*self
        }
    }

    /// A heading with rows on its line, unless there are none.
    pub fn list(&mut self, heading: &str, items: impl IntoIterator<Item = Row>) {
        let items: Vec<Row> = items.into_iter().map(Row::inline).collect();
        self.rows.extend((!items.is_empty()).then(|| Row::heading(heading)));
        self.rows.extend(items);
    }
}

/// Source lines under their file and symbol, each of which is named when it changes.
pub struct Listing<'a> {
    rows: &'a mut Vec<Row>,
    depth: usize,
    path: Option<RelativePath>,
    owner: Option<Entity>,
}

impl<'a> Listing<'a> {
    pub fn new(rows: &'a mut Vec<Row>, depth: usize) -> Self {
        Self { rows, depth, path: None, owner: None }
    }

    pub fn enter_file(&mut self, path: &RelativePath, origin: Origin) {
        self.rows.push(Row::file_of(self.depth, path, origin));
        (self.path, self.owner) = (Some(path.clone()), None);
    }

    /// `describe` may add to the row of a new owner. Returns the depth of the lines to come.
    pub fn enter(
        &mut self,
        path: &RelativePath,
        owner: Option<&Entity>,
        describe: impl FnOnce(Row) -> Row,
    ) -> usize {
        if self.path.as_ref() != Some(path) {
            self.enter_file(path, owner.map_or_else(|| path.origin(), Entity::origin));
        }
        let previous = std::mem::replace(&mut self.owner, owner.cloned());
        if let Some(owner) = owner.filter(|owner| !previous.is_some_and(|it| it.is(owner))) {
            let row = Row::symbol(self.depth + 1, owner).with(Style::Name, owner.local_name());
            let is_unmarked_test = owner.kind == Kind::Test && path.origin() != Origin::Test;
            self.rows.push(describe(if is_unmarked_test { row.marked(Origin::Test) } else { row }));
        }
        self.depth + 1 + usize::from(owner.is_some())
    }

    pub fn push(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub fn rows(&self) -> &[Row] {
        self.rows
    }
}
