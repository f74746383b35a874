//! Reads a file with its macro calls replaced, and puts what that declares at the places of the original text.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::calls::Call;
use super::hosts::Context;
use super::library::Library;
use crate::project::SourceFile;
use crate::store::EntityId;
use crate::syntax::base_clauses;
use crate::syntax::expand::{Lexeme, Origin, Rewritten, lexemes, spell};
use crate::syntax::facts::{
    Code, Declaration, Derived, Diagnostic, Facts, Flag, Kind, Lines, Made, Span, Spans, Using,
    split_scope,
};
use crate::syntax::lex::TokenKind;
use crate::syntax::text::lines::LineTable;

/// Each time, the calls whose expansions could not be read are left as they are.
const MOST_ATTEMPTS: usize = 3;
const LONGEST_CALL: usize = 100;
/// Keeps the ids of what only expansion shows apart from those that the file has alone.
const DERIVED_TWIN: u32 = 1 << 31;

/// The facts of one file, from one reading of it for each place that includes it.
pub struct Merged<'a> {
    source: &'a SourceFile,
    alone: &'a Facts,
    text: &'a str,
    table: &'a LineTable<'a>,
    facts: Facts,
    scope_indexes: HashMap<String, u32>,
    readings: usize,
}

/// One reading, and the way from its text back to the file's.
struct Attempt<'a> {
    rewritten: Rewritten<'a>,
    /// The call of each run of tokens.
    runs: Vec<&'a Call>,
    source_length: u32,
}

impl<'a> Attempt<'a> {
    fn new(text: &'a str, alone: &Facts, context: &Context, calls: &[&'a Call]) -> Self {
        let (mut rewritten, mut runs) = (Rewritten::new(text, &context.opening), Vec::new());
        let enums: Vec<Lines> = alone
            .declarations
            .iter()
            .filter(|it| it.kind == Kind::Enum)
            .map(|it| it.lines)
            .collect();
        let mut bodies = plain_bodies(text, alone, calls).into_iter().peekable();
        for &call in calls {
            while let Some(body) = bodies.next_if(|it| it.end <= call.span.start) {
                rewritten.skip(body);
            }
            let around =
                enums[..enums.partition_point(|it| it.start_line <= call.lines.start_line)].last();
            let is_in_enum = around.is_some_and(|it| it.contains(call.lines))
                || context.opening.contains("{ enum ");
            let separator = [if is_in_enum {
                Lexeme::new(",", TokenKind::Comma)
            } else {
                Lexeme::new(";", TokenKind::Semicolon)
            }];
            // The likeliest comes last, so that it takes what follows the call.
            let numbered = (runs.len()..).zip(&call.variants).collect::<Vec<_>>().into_iter().rev();
            let first = runs.len();
            let each = numbered.flat_map(|(number, tokens)| {
                [(number, &tokens[..]), (number, &separator[..usize::from(number > first)])]
            });
            rewritten
                .replace(call.span.clone(), each.filter(|it| it.0 == first || !it.1.is_empty()));
            runs.extend(call.variants.iter().map(|_| call));
        }
        bodies.for_each(|body| rewritten.skip(body));
        rewritten.finish(context.closing);
        Self { rewritten, runs, source_length: text.len() as u32 }
    }

    /// What is made lies at its whole call.
    fn span(&self, span: Span) -> Span {
        let place = |offset: u32| match self.rewritten.origin(offset) {
            Origin::Source(at) => at..at + 1,
            Origin::Run { number, .. } => {
                self.runs[number].span.start as u32..self.runs[number].span.end as u32
            }
            Origin::Frame if self.rewritten.is_in_opening(offset) => 0..0,
            Origin::Frame => self.source_length..self.source_length,
        };
        Span {
            start: place(span.start).start,
            end: place(span.end.saturating_sub(1).max(span.start)).end,
        }
    }
}

/// The insides of the function bodies that no call bears on, in order. They are most of a source, and declare nothing.
fn plain_bodies(text: &str, alone: &Facts, calls: &[&Call]) -> Vec<Range<usize>> {
    let mut bodies: Vec<Range<usize>> = Vec::new();
    for function in alone.declarations.iter().filter(|it| it.kind.is_callable()) {
        let Some((range, code)) =
            function.code.and_then(|it| Some((it.range(), text.get(it.range())?)))
        else {
            continue;
        };
        let next_call =
            calls.partition_point(|it| it.lines.end_line + 1 < function.lines.start_line);
        let is_near_call =
            calls.get(next_call).is_some_and(|it| it.lines.start_line <= function.lines.end_line);
        let is_plain =
            code.starts_with('{') && code.ends_with('}') && code.len() > 2 && !code.contains('#');
        if is_plain && !is_near_call && bodies.last().is_none_or(|last| last.end < range.start) {
            bodies.push(range.start + 1..range.end - 1);
        }
    }
    bodies
}

impl<'a> Merged<'a> {
    pub fn new(
        source: &'a SourceFile,
        alone: &'a Facts,
        text: &'a str,
        table: &'a LineTable<'a>,
    ) -> Self {
        let mut facts = Facts {
            scopes: vec![String::new()],
            usings: Vec::new(),
            diagnostics: Vec::new(),
            ..alone.head()
        };
        facts
            .declarations
            .extend(alone.declarations.iter().filter(|it| it.kind == Kind::Macro).cloned());
        Self {
            source,
            alone,
            text,
            table,
            facts,
            scope_indexes: HashMap::from_iter([(String::new(), 0)]),
            readings: 0,
        }
    }

    pub fn add(
        &mut self,
        library: &Library,
        context: &Context,
        calls: &[Call],
        is_live: &dyn Fn(u32) -> bool,
    ) {
        let mut calls: Vec<&Call> = calls.iter().collect();
        let shift = context.opening.matches('\n').count() as u32;
        let in_file = |lines: Lines| {
            let [start, end] = [lines.start_line, lines.end_line]
                .map(|it| it.saturating_sub(shift).clamp(1, self.table.count().max(1)));
            Lines::new(start, end)
        };
        for attempts_left in (0..=MOST_ATTEMPTS).rev() {
            let attempt = Attempt::new(self.text, self.alone, context, &calls);
            let mut read = library.read(&attempt.rewritten.text, &self.source.reading.dialect);
            read.diagnostics.iter_mut().for_each(|it| it.lines = it.lines.map(in_file));
            read.usings.iter_mut().for_each(|it| it.lines = in_file(it.lines));
            if !calls.is_empty()
                && self.drop_unreadable(&mut calls, &read.diagnostics, attempts_left)
            {
                continue;
            }
            if self.readings == 0 {
                self.facts.outer_scope = self.scope(&context.scope);
                self.facts.diagnostics = std::mem::take(&mut read.diagnostics);
            }
            self.readings += 1;
            for using in read.usings.iter().filter(|it| is_live(it.lines.start_line)) {
                let using = Using {
                    scope: self.scope(&read.scopes[using.scope as usize]),
                    ..using.clone()
                };
                self.facts.usings.extend(
                    (self.readings == 1 || !self.facts.usings.contains(&using)).then_some(using),
                );
            }
            return self.add_declarations(read, &attempt, is_live);
        }
    }

    /// Returns whether the expansions made the file harder to read. Fewer calls are then left, and none for the last attempt.
    fn drop_unreadable(
        &self,
        calls: &mut Vec<&Call>,
        diagnostics: &[Diagnostic],
        attempts_left: usize,
    ) -> bool {
        let is_new = |it: &&Diagnostic| {
            !self
                .alone
                .diagnostics
                .iter()
                .any(|old| old.lines.zip(it.lines).is_none_or(|(old, new)| old.contains(new)))
        };
        let damaged: Vec<Lines> =
            diagnostics.iter().filter(is_new).filter_map(|it| it.lines).collect();
        if damaged.is_empty() {
            return false;
        }
        let (count, depth) =
            (calls.len(), |calls: &[&Call]| calls.iter().map(|it| it.depth()).sum::<i32>());
        let was_balanced = depth(calls) == 0;
        calls.retain(|call| !damaged.iter().any(|it| it.overlaps(call.lines)));
        if calls.len() == count || was_balanced && depth(calls) != 0 {
            calls.retain(|call| call.depth() == 0);
        }
        if calls.len() == count || attempts_left == 1 {
            calls.clear();
        }
        true
    }

    fn scope(&mut self, name: &str) -> u32 {
        if let Some(known) = self.scope_indexes.get(name) {
            return *known;
        }
        self.scope(split_scope(name).0);
        self.scope_indexes.insert(name.into(), self.facts.scopes.len() as u32);
        self.facts.scopes.push(name.into());
        self.facts.scopes.len() as u32 - 1
    }

    fn add_declarations(&mut self, read: Facts, attempt: &Attempt, is_live: &dyn Fn(u32) -> bool) {
        let new_table = LineTable::new(&attempt.rewritten.text);
        // For what the variants of one call declare: its index, and the runs that have it.
        let mut of_variants: HashMap<_, (usize, Vec<usize>)> = HashMap::default();
        let mut last_made: Option<Made> = None;
        self.facts.declarations.reserve_exact(read.declarations.len());
        for mut declaration in read.declarations.into_iter().filter(|it| it.kind != Kind::Macro) {
            let (name, run) = match attempt
                .rewritten
                .origin(new_table.offset(declaration.name_line(), declaration.name_offset.column))
            {
                Origin::Frame => continue,
                Origin::Source(at) => (at, None),
                Origin::Run { number, spelled } => {
                    (spelled.unwrap_or(attempt.runs[number].span.start as u32), Some(number))
                }
            };
            if !is_live(self.table.line(name)) {
                continue;
            }
            declaration.scope = self.scope(&read.scopes[declaration.scope as usize]);
            self.place(&mut declaration, name, attempt);
            let Some(run) = run else {
                self.facts.declarations.push(declaration);
                continue;
            };
            let call = attempt.runs[run];
            let (line, column) = (call.lines.start_line, self.table.column(call.span.start as u32));
            let made = last_made.take().filter(|it| (it.line, it.column) == (line, column));
            let made = last_made.insert(made.unwrap_or_else(|| Made {
                call: self.one_line(call.span.clone()),
                line,
                column,
                is_conditional: false,
            }));
            declaration.derived.get_or_insert_default().made =
                Some(Made { is_conditional: call.variants.len() > 1, ..made.clone() });
            declaration.flags.insert_if(Flag::Property, call.is_property);
            let (mut index, parameters) =
                (self.facts.declarations.len(), declaration.text_of(&declaration.parts.parameters));
            if call.variants.len() > 1 {
                let key = (
                    call.span.start,
                    declaration.scope,
                    declaration.name.clone(),
                    declaration.kind.without_body(),
                    parameters.to_owned(),
                );
                let (known, runs) = of_variants.entry(key).or_insert((index, Vec::new()));
                if !runs.contains(&run) {
                    runs.push(run);
                    index = *known;
                }
                declaration
                    .derived
                    .iter_mut()
                    .flat_map(|it| &mut it.made)
                    .for_each(|it| it.is_conditional = runs.len() < call.variants.len());
            }
            match self.facts.declarations.get_mut(index) {
                Some(less_likely) => *less_likely = declaration,
                None => self.facts.declarations.push(declaration),
            }
        }
    }

    fn one_line(&self, call: Range<usize>) -> String {
        let text = &self.text[call];
        let mut line = spell(&lexemes(&text[..text.floor_char_boundary(8 * LONGEST_CALL)]));
        if line.len() > LONGEST_CALL {
            line.truncate(line.floor_char_boundary(LONGEST_CALL));
            line.push('…');
        }
        line
    }

    /// `name` is the offset of its name in the file.
    fn place(&self, declaration: &mut Declaration, name: u32, attempt: &Attempt) {
        let Spans { whole, head, body, template } = declaration.spans;
        let moved = |span| attempt.span(span);
        declaration.spans = Spans {
            whole: moved(whole),
            head: moved(head),
            body: body.map(moved),
            template: template.map(moved),
        };
        declaration.lines = self.table.lines(declaration.spans.whole);
        declaration.name_offset.lines =
            self.table.line(name).saturating_sub(declaration.lines.start_line);
        declaration.name_offset.column = self.table.column(name);
        let Some(code) = declaration.code.take() else { return };
        let [first, last] =
            [code.start, code.start + code.length - 1].map(|it| attempt.rewritten.origin(it));
        if let (Origin::Source(start), Origin::Source(last)) = (first, last) {
            let line_offset = self.table.line(start).saturating_sub(declaration.lines.start_line);
            declaration.code = Some(Code { start, length: last + 1 - start, line_offset });
        } else {
            declaration.derived.get_or_insert_default().code =
                Some(attempt.rewritten.text[code.range()].into());
        }
    }

    pub fn finish(mut self) -> Facts {
        let (alone, path) = (self.alone, &self.source.path);
        let mut declarations = std::mem::take(&mut self.facts.declarations);
        // A declaration is large, and this moves each once.
        declarations.sort_by_cached_key(|it| it.lines.start_line);
        if self.readings > 1 {
            let mut seen = HashSet::default();
            declarations.retain(|it| {
                seen.insert((
                    it.kind,
                    it.scope,
                    it.name.clone(),
                    it.lines,
                    it.name_offset.column,
                    it.identity().to_owned(),
                ))
            });
        }
        let place = |it: &Declaration| (it.name_line(), it.name_offset.column, it.kind.is_data());
        let mut written: HashMap<_, Vec<&Declaration>> = HashMap::default();
        alone
            .declarations
            .iter()
            .filter(|it| it.kind != Kind::Macro)
            .for_each(|it| written.entry(place(it)).or_default().push(it));
        let mut twins: HashMap<u64, u32> = HashMap::default();
        for declaration in declarations.iter_mut().filter(|it| it.kind != Kind::Macro) {
            let scope = &self.facts.scopes[declaration.scope as usize];
            let same = written.get_mut(&place(declaration)).and_then(|all| {
                Some(all.remove(all.iter().position(|it| it.name == declaration.name)?))
            });
            // What the file shows by itself is not made, though a macro's expansion repeats it.
            if same.is_some() {
                declaration.derived.iter_mut().for_each(|it| it.made = None);
                declaration.derived.take_if(|it| **it == Derived::default());
            }
            declaration.twin = same.map_or(DERIVED_TWIN, |it| it.twin);
            let hash = EntityId::hash_of(path, scope, declaration);
            match same.map(|it| EntityId::hash_of(path, alone.scope_of(it), it)) {
                Some(kept) if kept != hash => {
                    declaration.derived.get_or_insert_default().kept_id = Some(kept)
                }
                Some(_) => {}
                None => {
                    declaration.twin +=
                        *twins.entry(hash).and_modify(|twin| *twin += 1).or_default()
                }
            }
        }
        let made = declarations.iter().filter_map(Declaration::made_code).flat_map(base_clauses);
        self.facts.local_bases.extend(made.map(|(_, name)| name.into()));
        self.facts.local_bases.sort_unstable();
        self.facts.local_bases.dedup();
        let mut mentions = alone.mentions.clone();
        for mention in mentions.friends.iter_mut().chain(&mut mentions.macro_calls) {
            mention.scope =
                self.scope_indexes.get(&alone.scopes[mention.scope as usize]).copied().unwrap_or(0);
        }
        Facts { declarations, mentions, ..self.facts }
    }
}
