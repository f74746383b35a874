//! Classifies any word of one file. A word in code is a site of that body where the parser found one. Every other
//! word is read from the tokens around it, and looked up where it stands.

mod expansions;
mod instances;
mod unspelled;
mod variables;

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::bodies::body_of;
use super::calls::Spelling;
use super::catalog::{Catalog, CatalogFile, Decl};
use super::classify::{Access, Verdict};
use super::evaluate::Resolver;
use super::implicit::{is_constructor, is_destructor};
use super::names::Surroundings;
use super::owners::{Owners, Statement};
use super::referent::Referent;
use super::sought::Sought;
use super::types::{Context, Scope};
use super::unit::TranslationUnit;
use crate::base::memo::Memo;
use crate::snapshot::{Entity, Outline};
use crate::syntax::body::{Expression, Role, Site};
use crate::syntax::facts::{Flag, Kind, Span};
use crate::syntax::lex::{Tokens, Zone, Zones, may_have_dead_elif, tokenize};
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::words::has_word;
use crate::syntax::written::{Slot, WrittenName};

/// Each word of such a line lexes it again.
const LONGEST_LOST_LINE: usize = 1000;

/// One word of a file, or one call that has no word.
pub struct Occurrence {
    pub offset: usize,
    pub zone: Zone,
    /// The declaration whose head or code holds it, or else the class around it.
    pub owner: Option<Entity>,
    pub verdict: Verdict,
}

pub struct FileClassifier<'a> {
    pub unit: TranslationUnit<'a>,
    pub table: LineTable<'a>,
    file: Rc<CatalogFile>,
    text: &'a str,
    pub outline: &'a Arc<Outline>,
    zones: OnceCell<Zones>,
    /// The tokens of the whole file, which only words outside code need.
    heads: OnceCell<(Tokens<'a>, Vec<Statement>)>,
    /// If these are given, the text is lexed, parsed and resolved only as far as it takes to judge words for them.
    subjects: Option<&'a [Sought]>,
    /// By where each starts.
    zones_of_stretches: Memo<usize, Option<Rc<Zones>>>,
    parsed_bytes: Cell<usize>,
}

/// The code of one declaration, read for the words in it.
struct OpenCode<'a> {
    resolver: Resolver<'a>,
    /// Where it starts in the file. Absent for code that macros give, whose words are counted from its own start.
    start: Option<usize>,
    text: &'a str,
    tokens: OnceCell<Tokens<'a>>,
    /// By a macro's name, what its arguments name where it makes members of them, each with its offset.
    members: Memo<String, Rc<[(u32, Verdict)]>>,
}

impl<'a> OpenCode<'a> {
    fn new(resolver: Resolver<'a>, start: Option<usize>, text: &'a str) -> Self {
        Self { resolver, start, text, tokens: OnceCell::new(), members: Memo::default() }
    }

    fn own_offset(&self, word: &Range<usize>) -> usize {
        word.start - self.start.unwrap_or(0)
    }

    /// Offsets are those of its own text.
    fn site_at(&self, offset: usize) -> Option<&Site> {
        let body = self.resolver.body;
        let names_something = |site: &&Site| {
            site.role != Role::Implicit
                && !matches!(body.expressions[site.expression], Expression::Construct { .. })
        };
        body.sites_at(offset as u32).find(names_something)
    }

    fn name_at(&self, offset: usize) -> Option<Surroundings<'_>> {
        let (resolver, offset) = (&self.resolver, offset as u32);
        let tokens =
            self.tokens.get_or_init(|| tokenize(self.text, &resolver.owner.dialect().macros));
        let context =
            Context { token: Some(resolver.body.token_at(offset)), ..resolver.context.clone() };
        Some(Surroundings {
            name: WrittenName::at(tokens, tokens.starting_at(offset)?),
            tokens,
            context,
        })
    }
}

impl<'a> FileClassifier<'a> {
    /// `outline` has its text.
    pub fn new(catalog: &'a Catalog<'a>, outline: &'a Arc<Outline>) -> Self {
        Self {
            unit: TranslationUnit::of_file(catalog, outline),
            table: LineTable::new(outline.text()),
            file: catalog.file_of(outline),
            text: outline.text(),
            outline,
            zones: OnceCell::new(),
            heads: OnceCell::new(),
            subjects: None,
            zones_of_stretches: Memo::default(),
            parsed_bytes: Cell::new(0),
        }
    }

    /// Quicker, for the search for one name. Its verdicts are good only to be judged by `subjects`.
    pub fn in_search_of(
        catalog: &'a Catalog<'a>,
        outline: &'a Arc<Outline>,
        subjects: &'a [Sought],
    ) -> Self {
        Self { subjects: Some(subjects), ..Self::new(catalog, outline) }
    }

    /// How much code it has read since the last call, without the white space.
    pub fn take_parsed_bytes(&self) -> usize {
        self.parsed_bytes.take()
    }

    /// Only a search for some subjects can do without the other statements.
    fn sliced(
        &self,
        owner: &Decl,
        code: &str,
        words: impl Iterator<Item = usize>,
    ) -> Option<String> {
        self.subjects.and_then(|_| self.unit.sliced(owner, code, words))
    }

    pub fn zones(&self) -> &Zones {
        self.zones.get_or_init(|| Zones::of(self.text))
    }

    fn owners(&self) -> &Owners {
        self.file.owners.get_or_init(|| Owners::of(self.outline, &self.table))
    }

    fn zone(&self, word: &Range<usize>) -> Zone {
        let at = |zones: &Zones, start: usize| {
            zones.at(Span { start: (word.start - start) as u32, end: (word.end - start) as u32 })
        };
        if self.subjects.is_none() {
            return at(self.zones(), 0);
        }
        // Code starts and ends outside comments and dead arms, so only an `#elif 0` needs what comes before it.
        let stretch = self.owners().stretch_at(word.start as u32, self.text.len());
        let own = self.zones_of_stretches.get(&stretch.start, || {
            let text = self.text.get(stretch.clone()).filter(|it| !may_have_dead_elif(it));
            text.map(|it| Rc::new(Zones::of(it)))
        });
        own.map_or_else(|| at(self.zones(), 0), |zones| at(&zones, stretch.start))
    }

    /// The declaration in whose code the word stands.
    fn code_owner(&self, word: &Range<usize>) -> Option<usize> {
        let offset = word.start as u32;
        match self.zone(word) {
            Zone::Code => self.owners().code_at(offset).map(|(_, owner)| *owner),
            Zone::Definition => self.owners().macro_before(offset).filter(|&owner| {
                self.outline.facts.declarations[owner]
                    .code
                    .is_some_and(|it| it.range().contains(&word.start))
            }),
            _ => None,
        }
    }

    /// Calls `visit` for each word, with the code that holds it. Each body is opened once for a run of words.
    fn visit(
        &self,
        words: &[Range<usize>],
        mut visit: impl FnMut(&Range<usize>, Option<&OpenCode>),
    ) {
        let placed: Vec<_> = words.iter().map(|word| (self.code_owner(word), word)).collect();
        for run in placed.chunk_by(|a, b| a.0 == b.0) {
            self.unit.catalog.or_note(crate::base::cancel::check());
            if self.unit.catalog.has_failed() {
                return;
            }
            let owner = run[0].0.map(|index| self.file.decl(index));
            let sliced = owner.as_ref().and_then(|owner| {
                let range = owner.code?.range();
                self.sliced(
                    owner,
                    self.text.get(range.clone())?,
                    run.iter().map(|it| it.1.start - range.start),
                )
            });
            let body = owner.as_ref().and_then(|owner| match &sliced {
                Some(code) => Some(body_of(owner, code)),
                None => self.unit.catalog.body(owner),
            });
            let code = owner.as_ref().zip(body.as_ref()).and_then(|(owner, body)| {
                let range = owner.code?.range();
                let text = sliced.as_deref().or(self.text.get(range.clone()))?;
                self.parsed_bytes
                    .update(|bytes| bytes + text.bytes().filter(|it| *it > b' ').count());
                Some(OpenCode::new(Resolver::new(&self.unit, owner, body), Some(range.start), text))
            });
            run.iter().for_each(|(_, word)| visit(word, code.as_ref()));
        }
    }

    /// One for each of `words`, which are in order.
    pub fn classify(&self, words: &[Range<usize>]) -> Vec<Occurrence> {
        let (variables, mut all) = (self.plain_variables(words), Vec::with_capacity(words.len()));
        let words: Vec<_> =
            words.iter().filter(|it| !variables.contains(&it.start)).cloned().collect();
        self.visit(&words, |word, code| all.push(self.occurrence(word, code)));
        let of_variable = |offset| Occurrence {
            offset,
            zone: Zone::Code,
            owner: None,
            verdict: Verdict::default(),
        };
        all.extend(variables.into_iter().map(of_variable));
        all.sort_by_key(|it| it.offset);
        all
    }

    fn occurrence(&self, word: &Range<usize>, code: Option<&OpenCode>) -> Occurrence {
        let (zone, name) = (self.zone(word), &self.text[word.clone()]);
        let (owner, verdict) = match (zone, code) {
            (_, Some(code)) => (Some(code.resolver.owner.entity.clone()), self.in_code(word, code)),
            (Zone::Code, _) => self.in_head(word),
            (Zone::Definition, _) => (None, self.declared_at(word).unwrap_or_default()),
            (Zone::Condition, _) => (
                self.around(word),
                self.unit
                    .as_macro(name, None)
                    .unwrap_or_else(|| Verdict { needs_macro: true, ..unexplained() }),
            ),
            (Zone::Pragma, _) => {
                (self.around(word), self.unit.as_macro(name, None).unwrap_or_else(unexplained))
            }
            _ => (None, Verdict::default()),
        };
        let verdict = if matches!(zone, Zone::Code) || code.is_some() {
            let is_called = self.text[word.end..].trim_start().starts_with('(');
            self.unit.with_macros(name, is_called, verdict)
        } else {
            verdict
        };
        Occurrence { offset: word.start, zone, owner, verdict }
    }

    /// The function in whose body a directive stands.
    fn around(&self, word: &Range<usize>) -> Option<Entity> {
        self.owners()
            .code_at(word.start as u32)
            .map(|&(_, index)| Entity { outline: self.outline.clone(), index })
    }

    /// A constructor's or destructor's name is that of its class.
    fn declared_at(&self, word: &Range<usize>) -> Option<Verdict> {
        let name = &self.text[word.clone()];
        let named = self.owners().names_within(name_starts(word));
        let mut decls = named.iter().map(|&(_, index)| self.file.decl(index));
        // `typedef struct {…} name;` declares two, and its users mean the typedef.
        let decl = decls
            .clone()
            .find(|it| it.kind.is_alias() && it.name == name)
            .or_else(|| decls.find(|it| it.name.trim_start_matches('~') == name))?;
        let referent = if is_constructor(&decl) || is_destructor(&decl) {
            self.unit.owner(&decl).map_or(Referent::NotFound, |class| {
                Referent::Resolved(self.unit.found_as_spelled(class.decl.clone()))
            })
        } else if decl.kind == Kind::Namespace {
            Referent::Namespace(decl.qualified_name().into())
        } else {
            Referent::Resolved(self.unit.found_as_spelled(decl))
        };
        Some(Verdict::of(referent, Access::Declaration, None))
    }

    fn in_code(&self, word: &Range<usize>, code: &OpenCode) -> Verdict {
        let start = code.own_offset(word);
        let (resolver, name, offset) =
            (&code.resolver, &code.text[start..start + word.len()], start as u32);
        if let Some(overridden) = resolver.overridden_by_local(offset) {
            return overridden;
        }
        let matters = |method: &Decl| {
            self.subjects.is_none_or(|all| all.iter().any(|it| it.may_concern(method)))
        };
        let by_site = code.site_at(start).map(|site| resolver.classify_name_among(site, matters));
        let may_be_argument = code.text[..start].trim_end().ends_with([',', '(']);
        // The body lacks the words of attributes, where a macro's parameter may stand too.
        let is_local = || {
            let owner = &resolver.owner;
            resolver.body.local_words.binary_search(&offset).is_ok()
                || owner.kind == Kind::Macro
                    && has_word(owner.text_of(&owner.parts.parameters), name)
        };
        if by_site.is_none() && is_local() {
            let place = if may_be_argument { code.name_at(start) } else { None };
            return place
                .map(|it| self.as_argument(&it, code, offset, Verdict::default()))
                .unwrap_or_default();
        }
        let is_settled = |it: &Verdict| {
            let first = it.referent.candidates().first();
            first.is_some_and(|it| {
                it.decl.name == name && (it.decl.kind.is_callable() || it.decl.kind == Kind::Field)
            })
        };
        if let Some(verdict) = &by_site
            && is_settled(verdict)
            && !may_be_argument
        {
            return verdict.clone();
        }
        let Some(place) = code.name_at(start) else {
            let is_local = resolver.body.locals.iter().any(|it| it.name == name);
            let context =
                Context { token: Some(resolver.body.token_at(offset)), ..resolver.context.clone() };
            return by_site.unwrap_or_else(|| {
                if is_local || code.start.is_none() {
                    unexplained()
                } else {
                    self.in_lost_arm(word, context)
                }
            });
        };
        if let Some(connected) = resolver.named_in_connection(&place) {
            return connected;
        }
        let mut verdict = match (by_site, &place.name.slot) {
            (Some(verdict), Slot::Member) if verdict.spelling == Spelling::Plain => {
                self.unit.classify_written(&place)
            }
            (Some(verdict), Slot::Any | Slot::Member | Slot::Local | Slot::Label)
                if !matches!(verdict.referent, Referent::Namespace(_)) =>
            {
                verdict
            }
            (Some(verdict), Slot::TypeOrScope) if is_settled(&verdict) => verdict,
            _ => self.unit.classify_written(&place),
        };
        verdict.is_scope_known = matches!(verdict.referent, Referent::NotFound)
            && !resolver.has_hidden_scope()
            && !place.name.is_macro_argument(place.tokens);
        self.unit.with_typedef(self.as_argument(&place, code, offset, verdict), &place.name.slot)
    }

    /// The lexer follows one arm of an `#if` whose brackets do not pair. A word in another has only its line to go by.
    fn in_lost_arm(&self, word: &Range<usize>, context: Context) -> Verdict {
        let line = self.table.line(word.start as u32);
        let text =
            self.table.text(line).filter(|it| it.len() <= LONGEST_LOST_LINE).unwrap_or_default();
        let tokens = tokenize(text, &self.outline.reading.dialect.macros);
        match tokens.starting_at(word.start as u32 - self.table.start(line)) {
            // What the name belongs to may end the line before.
            None | Some(0) => unexplained(),
            Some(at) => self.unit.classify_written(&Surroundings {
                name: WrittenName::at(&tokens, at),
                tokens: &tokens,
                context,
            }),
        }
    }

    fn in_head(&self, word: &Range<usize>) -> (Option<Entity>, Verdict) {
        let (declared, offset) = (self.declared_at(word), word.start as u32);
        // A name that is declared here tells whose head it is in, which spares lexing the file.
        let own = declared.as_ref().and_then(|_| {
            self.owners().head_at(&name_starts(word), offset, self.table.line(offset))
        });
        if let (Some((_, index)), Some(verdict)) = (own, &declared) {
            return (Some(Entity { outline: self.outline.clone(), index }), verdict.clone());
        }
        let (tokens, statement, head) = self.head_at(word);
        let enclosing = self.enclosing(statement, word);
        let owner = head
            .as_ref()
            .map(|(_, decl)| decl)
            .or(enclosing.as_ref().filter(|it| it.kind != Kind::Namespace));
        let owner = owner.map(|it| it.entity.clone());
        if let Some(verdict) = declared {
            return (owner, verdict);
        }
        let Some(mut place) = self.place_in_head(word, tokens, enclosing.as_ref(), head.as_ref())
        else {
            return (owner, unexplained());
        };
        // Outside code, `Bits : 3;` is a bit-field.
        if place.name.slot == Slot::Label {
            place.name.slot = Slot::Any;
        }
        let decl = head.as_ref().map(|(_, decl)| decl);
        let earlier_name = head
            .as_ref()
            .and_then(|(name, _)| tokens.starting_at(*name))
            .filter(|&name| name < place.name.tokens.start);
        let verdict = self.unit.classify_in_head(&place, decl, earlier_name, enclosing.as_deref());
        (
            owner,
            self.unit.with_typedef(self.unit.as_macro_argument(&place, verdict), &place.name.slot),
        )
    }

    /// A macro may open it, and then there is no brace to go by.
    fn enclosing(&self, statement: &Statement, word: &Range<usize>) -> Option<Rc<Decl>> {
        let made = self.owners().made_around(self.table.line(word.start as u32));
        statement.enclosing.max(made).map(|index| self.file.decl(index))
    }

    /// The statement around a word outside code, and the declaration whose head it is with the offset of its name.
    fn head_at(&self, word: &Range<usize>) -> (&Tokens<'a>, &Statement, Option<(u32, Rc<Decl>)>) {
        let offset = word.start as u32;
        let (tokens, statements) = self.heads();
        let statement = &statements[statements.partition_point(|it| it.offsets.end <= offset)];
        let head = self.owners().head_at(&statement.offsets, offset, self.table.line(offset));
        (tokens, statement, head.map(|(name, index)| (name, self.file.decl(index))))
    }

    fn place_in_head<'s>(
        &self,
        word: &Range<usize>,
        tokens: &'s Tokens<'s>,
        enclosing: Option<&Rc<Decl>>,
        head: Option<&'s (u32, Rc<Decl>)>,
    ) -> Option<Surroundings<'s>> {
        let lexical = || match enclosing {
            Some(class) if class.kind.is_class() => Scope::Class(self.unit.class(class)),
            Some(namespace) if namespace.kind == Kind::Namespace => {
                Scope::Namespace(namespace.qualified_name().into())
            }
            Some(enumeration) => self.unit.scope_of(enumeration),
            None => Scope::Namespace(
                self.outline.facts.scopes[self.outline.facts.outer_scope as usize].as_str().into(),
            ),
        };
        let context = match head {
            // What stands before a qualified name is not yet in that scope.
            Some((name, decl)) if decl.has(Flag::Qualified) && word.start < *name as usize => {
                Context::of(decl, lexical())
            }
            Some((_, decl)) if decl.kind != Kind::Enumerator => self.unit.context_in(decl),
            _ => Context::at(lexical()),
        };
        Some(Surroundings {
            name: WrittenName::at(tokens, tokens.starting_at(word.start as u32)?),
            tokens,
            context,
        })
    }

    fn heads(&self) -> &(Tokens<'a>, Vec<Statement>) {
        self.heads.get_or_init(|| {
            let tokens = tokenize(self.text, &self.outline.reading.dialect.macros);
            let statements = self.owners().statements(&tokens);
            (tokens, statements)
        })
    }
}

/// Where the name may start that a word declares. A destructor's does so at its `~`.
fn name_starts(word: &Range<usize>) -> Range<u32> {
    (word.start as u32).saturating_sub(1)..word.start as u32 + 1
}

fn unexplained() -> Verdict {
    Verdict::of(Referent::NotFound, Access::Mention, None)
}
