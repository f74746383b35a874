//! Turns query matches into facts. The queries say what is there; this adds scopes and source text.

mod conditions;
mod data;
mod declarator;
mod local_bases;
mod macro_calls;
mod modules;
mod parts;
mod placed;
mod structure;
mod symbols;

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

pub use local_bases::base_clauses;

use super::damage::Damage;
use super::facts::{
    Code, Declaration, DiagnosticCode, Facts, Flag, Flags, Kind, Lines, NameOffset, Parts,
    ScopeKind, Span, Spans, Undef, qualify,
};
use super::heuristics::names::may_constrain;
use super::lex::{Token, TokenKind, Tokens};
use super::parse::matches::{Extent, Match, Point};
use super::parse::queries::{Construct, Queries};
use super::prescan::Piece;
use super::text::lines::LineTable;
use super::{Parsed, limits};

pub fn extract(parsed: &Parsed, queries: &Queries, damage: Damage) -> Facts {
    let table = LineTable::new(parsed.tokens.source);
    let undef = |name: &Token| Undef {
        name: name.text(parsed.tokens.source).into(),
        line: table.line(name.start),
    };
    let facts = Facts {
        line_count: table.count(),
        token_count: parsed.token_count,
        scopes: vec![String::new()],
        is_guarded: parsed.is_guarded,
        undefs: parsed.undefs.iter().map(undef).collect(),
        declarations: Vec::with_capacity(parsed.matches.len()),
        ..Facts::default()
    };
    let mut extractor = Extractor {
        parsed,
        queries,
        tokens: &parsed.tokens,
        context: Surrounding { last_line: table.count(), ..Surrounding::FILE },
        table,
        facts,
        damage,
        scope_indexes: HashMap::default(),
        namespaces: HashSet::default(),
        signature: Default::default(),
        functions: Vec::new(),
        named_by_pattern: None,
        bytes_left: limits::fact_bytes(parsed.tokens.source.len()),
    };
    extractor.run(&parsed.matches);
    extractor.finish()
}

struct Extractor<'a> {
    parsed: &'a Parsed<'a>,
    queries: &'a Queries,
    tokens: &'a Tokens<'a>,
    table: LineTable<'a>,
    facts: Facts,
    damage: Damage,
    /// What surrounds the match in hand.
    context: Surrounding,
    scope_indexes: HashMap<String, u32>,
    /// The scopes that this file opens as namespaces.
    namespaces: HashSet<u32>,
    /// Where the tokens lie in the signature of the last declaration.
    signature: parts::SignatureMap,
    /// The declarators of the current statement that declare functions, with the index of each declaration.
    functions: Vec<(Extent, usize)>,
    /// What a pattern has said of the macro call that heads the next body.
    named_by_pattern: Option<macro_calls::NamedBody>,
    bytes_left: usize,
}

#[derive(Clone, Copy)]
struct Surrounding {
    scope: u32,
    scope_kind: ScopeKind,
    /// The innermost namespace, which friends belong to.
    namespace: u32,
    /// The token that names the innermost class or enum.
    type_name: Option<usize>,
    last_line: u32,
    is_exported: bool,
    is_friend: bool,
    is_in_unnamed_namespace: bool,
    /// Nothing for public members, and outside classes.
    access: Option<Flag>,
    is_among_slots: bool,
    /// The index of the declaration of the innermost class, if that has a name.
    class: Option<usize>,
    /// The first token of the `export`, `template` or `friend` that wraps the match.
    wrapper: Option<usize>,
    template: Option<TemplateHeaders>,
    statement: Option<Statement>,
}

/// The tokens of the `template <…>` lines before a declaration.
#[derive(Clone, Copy)]
struct TemplateHeaders {
    first: usize,
    first_of_innermost: usize,
    last: usize,
}

/// A declaration with declarators. Only a type defined before them is indexed inside it.
#[derive(Clone, Copy)]
struct Statement {
    node: (Construct, Extent),
    /// Where the first declarator starts.
    declarators_start: Point,
    /// The token that a typedef gives an unnamed type for a name.
    typedef_name: Option<usize>,
}

impl Statement {
    fn new(found: &Match, declarators_start: Point) -> Self {
        Self { node: (found.construct, found.node), declarators_start, typedef_name: None }
    }

    fn is(&self, found: &Match) -> bool {
        self.node == (found.construct, found.node)
    }
}

impl Surrounding {
    const FILE: Self = Self {
        scope: 0,
        scope_kind: ScopeKind::Global,
        namespace: 0,
        type_name: None,
        last_line: 0,
        is_exported: false,
        is_friend: false,
        is_in_unnamed_namespace: false,
        access: None,
        is_among_slots: false,
        class: None,
        wrapper: None,
        template: None,
        statement: None,
    };

    /// The context between the braces of a match.
    fn inside(self) -> Self {
        Self {
            wrapper: None,
            template: None,
            statement: None,
            is_friend: false,
            is_among_slots: false,
            ..self
        }
    }

    fn is_in_class(&self) -> bool {
        matches!(self.scope_kind, ScopeKind::Class | ScopeKind::Struct)
    }
}

impl Parsed<'_> {
    fn first_piece(&self, node: Extent) -> Piece {
        self.skeleton.pieces[node.first.piece as usize]
    }

    fn last_piece(&self, node: Extent) -> Piece {
        self.skeleton.pieces[node.last.piece as usize]
    }

    /// The tokens that a node stands for, dropped ones at its edges included.
    pub(super) fn covered(&self, node: Extent) -> RangeInclusive<usize> {
        self.first_piece(node).first as usize..=self.last_piece(node).last as usize
    }

    /// The tokens from the first to the last that the parser saw of a node.
    pub(super) fn own_tokens(&self, node: Extent) -> RangeInclusive<usize> {
        self.first_piece(node).token as usize..=self.last_piece(node).token as usize
    }
}

impl Extractor<'_> {
    fn run(&mut self, matches: &[Match]) {
        // Where each open match ends, and the context outside it.
        let mut open: Vec<(Point, Surrounding)> = Vec::new();
        for found in matches {
            let start = found.node.first;
            while let Some((_, outer)) = open.pop_if(|(last, _)| *last < start) {
                self.context = outer;
            }
            if found.construct == Construct::Specifier {
                self.specifier(found);
                continue;
            }
            let is_next_declarator =
                self.context.statement.is_some_and(|statement| statement.is(found));
            let is_nested = |statement: Statement| {
                start >= statement.declarators_start || found.second.is_none()
            };
            if !is_next_declarator && self.context.statement.is_some_and(is_nested) {
                continue;
            }
            let Some(inner) = self.record(found) else { continue };
            if !is_next_declarator {
                open.push((found.node.last, self.context));
            }
            self.context = inner;
            if self.bytes_left == 0 {
                let span = Span {
                    end: self.tokens.source.len() as u32,
                    ..self.tokens.span(self.parsed.covered(found.node))
                };
                let message = "the names and signatures of one file outgrew their budget; the rest is not indexed";
                return self.damage.report(span, DiagnosticCode::LimitReached, message);
            }
        }
    }

    /// Returns the context for the matches inside this one, if it differs.
    fn record(&mut self, found: &Match) -> Option<Surrounding> {
        if self.is_macro_call(found) {
            return self.macro_call(found).and(None);
        }
        let context = self.context;
        let wrapper = || context.wrapper.or_else(|| Some(*self.parsed.covered(found.node).start()));
        match found.construct {
            Construct::Namespace => self.namespace(found),
            Construct::Class => self.class(found, Kind::Class),
            Construct::Struct => self.class(found, Kind::Struct),
            Construct::Union => self.class(found, Kind::Union),
            Construct::Enum => self.class(found, Kind::Enum),
            Construct::Declaration | Construct::Typedef => self.declarator(found),
            Construct::Alias => self.alias(found),
            Construct::Enumerator => self.enumerator(found),
            Construct::Concept => self.concept(found),
            Construct::Friend if found.name.is_some() => {
                self.friend(found.name?.first.piece).and(None)
            }
            Construct::Friend => {
                Some(Surrounding { wrapper: wrapper(), is_friend: true, ..context })
            }
            Construct::Base => self.base(found).and(None),
            Construct::Access => self.access(found).and(None),
            // These were dealt with above, and mean nothing on any other node.
            Construct::Specifier
            | Construct::MacroCall
            | Construct::Function
            | Construct::Variable
            | Construct::Test => None,
            Construct::Template => {
                let header = self.parsed.first_piece(found.node);
                let own = header.token as usize;
                let first = context.template.map_or(own, |outer| outer.first);
                let template = Some(TemplateHeaders {
                    first,
                    first_of_innermost: own,
                    last: header.last as usize,
                });
                Some(Surrounding { wrapper: wrapper(), template, ..context })
            }
            Construct::Export => Some(self.export(found)),
            Construct::NamespaceAlias => self.namespace_alias(found).and(None),
            Construct::Using => self.using(found).and(None),
            Construct::Macro => self.macro_definition(found).and(None),
            Construct::Include => self.include(found).and(None),
            Construct::Module => self.module(found).and(None),
            Construct::Import => self.import(found).and(None),
            Construct::GlobalFragment | Construct::PrivateFragment => {
                self.fragment(found).and(None)
            }
        }
    }

    /// The tokens of a match, from the start of what wraps it.
    fn extent(&self, found: &Match) -> RangeInclusive<usize> {
        let (first, last) = self.parsed.covered(found.node).into_inner();
        self.context.wrapper.unwrap_or(first)..=last
    }

    fn lines(&self, tokens: RangeInclusive<usize>) -> Lines {
        self.table.lines(self.tokens.span(tokens))
    }

    /// `word` is the token at which the name starts.
    fn add(
        &mut self,
        found: &Match,
        kind: Kind,
        scope: u32,
        name: String,
        word: usize,
    ) -> &mut Declaration {
        let (first, last) = self.extent(found).into_inner();
        let body = found.second.map(|body| self.parsed.first_piece(body));
        let head = first..=body.map_or(last, |body| (body.first as usize).saturating_sub(1));
        let signature = self.signature.spell(self.tokens, head.clone());
        self.spend(signature.len() + name.len());
        let Surrounding { template, is_exported: exported, .. } = self.context;
        let spans = Spans {
            whole: self.tokens.span(first..=last),
            head: self.tokens.span(head.clone()),
            body: body.map(|body| self.tokens.span(body.token as usize..=last)),
            template: template.map(|it| self.tokens.span(it.first_of_innermost..=it.last)),
        };
        let lines = self.table.lines(spans.whole);
        let mut code = None;
        if let (Some(body), true) = (body, kind.is_callable()) {
            code = self.code(found, body.first as usize..=last);
        }
        let name_start = self.tokens[word].start;
        let name_offset = NameOffset {
            lines: self.table.line(name_start).saturating_sub(lines.start_line),
            column: self.table.column(name_start),
            in_signature: self.signature.start_of(self.tokens, word),
        };
        let template = template.map(|it| self.excerpt(it.first..it.last + 1)).unwrap_or_default();
        let index = self.facts.declarations.len();
        self.facts.declarations.push(Declaration {
            kind,
            name,
            scope,
            lines,
            signature,
            name_offset,
            flags: self.flags_by_place(head),
            parts: Parts { template, ..Parts::default() },
            exported,
            twin: 0,
            data: None,
            code,
            derived: None,
            spans,
        });
        &mut self.facts.declarations[index]
    }

    /// The flags that follow from what surrounds a declaration, whose head has these tokens.
    fn flags_by_place(&self, head: RangeInclusive<usize>) -> Flags {
        let context = &self.context;
        let mut flags = Flags::default();
        if context.is_friend {
            flags.insert(Flag::Friend);
        } else if context.is_in_class() {
            flags = context.access.into_iter().chain([Flag::InClass]).collect();
            flags.insert_if(Flag::Slot, context.is_among_slots);
        }
        flags.insert_if(Flag::InUnnamedNamespace, context.is_in_unnamed_namespace);
        if context.template.is_some() {
            // Many declarators may share one long head.
            let mut words =
                head.take(limits::SIGNATURE_CHARACTERS).map(|index| self.tokens.text(index));
            flags.insert_if(Flag::Constrained, words.any(may_constrain));
        }
        flags
    }

    /// The declaration that was added last.
    fn added(&mut self) -> &mut Declaration {
        self.facts.declarations.last_mut().expect("one was just added")
    }

    /// Nothing if the tokens hold no word, literal suffix or include, and so can call and access nothing.
    fn code(&self, found: &Match, mut tokens: RangeInclusive<usize>) -> Option<Code> {
        let has_word = tokens.clone().any(|index| self.tokens.kind(index) == TokenKind::Word);
        let (Span { start, end }, own) =
            (self.tokens.span(tokens.clone()), self.tokens[*self.extent(found).start()].start);
        let text = self.tokens.source.get(start as usize..end as usize)?;
        let has_suffix = |index: usize| {
            let after_quotes = self.tokens.text(index).rsplit(['"', '\'']).next();
            after_quotes.is_some_and(|it| it.contains('_'))
        };
        if !(has_word || text.contains("include") || text.contains('_') && tokens.any(has_suffix)) {
            return None;
        }
        let before = self.tokens.source.as_bytes().get(own as usize..start as usize)?;
        let line_offset = if before.len() < 512 {
            memchr::memchr_iter(b'\n', before).count() as u32
        } else {
            self.table.line(start) - self.table.line(own)
        };
        Some(Code { start, length: end - start, line_offset })
    }

    /// The word, or the whole name if it is a macro that stands for one.
    fn name_at(&self, word: usize) -> String {
        self.parsed
            .skeleton
            .label(word)
            .map_or_else(|| self.tokens.join(word..=word), |label| label.name.clone())
    }

    fn spend(&mut self, bytes: usize) {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
    }

    /// The scope that the words, as tokens, name within `outer`.
    fn nested_scope(&mut self, outer: u32, words: &[usize]) -> u32 {
        let mut scope = outer;
        for &word in words {
            let name = self.name_at(word);
            let qualified = qualify(&self.facts.scopes[scope as usize], &name);
            scope = match self.scope_indexes.get(qualified.as_ref()) {
                Some(&known) => known,
                None if self.bytes_left == 0 => break,
                None => {
                    let index = self.facts.scopes.len() as u32;
                    self.spend(qualified.len());
                    self.scope_indexes.insert(qualified.to_string(), index);
                    self.facts.scopes.push(qualified.into_owned());
                    index
                }
            };
        }
        scope
    }

    fn finish(mut self) -> Facts {
        let declarations = &mut self.facts.declarations;
        // Directives were parsed ahead of the code.
        if !declarations.is_sorted_by_key(|declaration| declaration.spans.whole.start) {
            declarations.sort_by_key(|declaration| declaration.spans.whole.start);
        }
        let mut seen: HashMap<_, u32> =
            HashMap::with_capacity_and_hasher(declarations.len(), Default::default());
        let count_twins = |(index, declaration): (usize, _)| {
            let &Declaration { kind, scope, ref name, .. } = declaration;
            // An unnamed enum goes by its first enumerator, so that another above it does not take its id.
            let first = declarations
                .get(index + 1)
                .filter(|next| name == symbols::ANONYMOUS_ENUM && next.kind == Kind::Enumerator);
            let identity = first.map_or(declaration.identity(), |first| &first.name);
            let twin = *seen
                .entry((kind, scope, name, identity))
                .and_modify(|twin| *twin += 1)
                .or_default();
            first.map_or(twin, |first| {
                twin.wrapping_add(xxhash_rust::xxh3::xxh3_64(first.name.as_bytes()) as u32)
            })
        };
        let twins: Vec<u32> = declarations.iter().enumerate().map(count_twins).collect();
        drop(seen);
        declarations.iter_mut().zip(twins).for_each(|(declaration, twin)| declaration.twin = twin);
        self.facts.local_bases = local_bases::of_file(&self.facts, self.tokens.source);
        placed::mark_includes(&mut self.facts);
        self.facts.conditions = conditions::of_facts(&self.parsed.arms, &self.facts, &self.table);
        self.facts.diagnostics = self.damage.into_diagnostics(&self.table);
        self.facts
    }
}
