//! Looks up a name that no parsed expression holds: a type, a scope, a macro, or anything in a declaration's head.

use std::rc::Rc;

use super::calls::Spelling;
use super::catalog::Decl;
use super::classify::{Access, MOST_CANDIDATES, Verdict};
use super::evaluate::Resolver;
use super::lookup::Query;
use super::referent::Referent;
use super::types::{Context, Found, Meaning};
use super::unit::{Reach, TranslationUnit};
use crate::syntax::body::{Body, Site};
use crate::syntax::facts::Kind;
use crate::syntax::lex::Tokens;
use crate::syntax::text::words::has_word;
use crate::syntax::written::{Head, Slot, WrittenName, parameter_list};

/// A name, with all that decides its meaning.
pub struct Surroundings<'a> {
    pub name: WrittenName,
    pub tokens: &'a Tokens<'a>,
    pub context: Context<'a>,
}

impl Surroundings<'_> {
    /// Whether one of the few tokens before it is that keyword.
    fn follows(&self, keyword: &str, reach: usize) -> bool {
        let earlier = (0..self.name.tokens.start).rev().take(reach).map(|at| self.tokens.text(at));
        earlier.take_while(|it| !matches!(*it, ";" | "{" | "}" | "(")).any(|it| it == keyword)
    }
}

/// A friend's result type has at most this many tokens.
const LONGEST_RESULT: usize = 40;

impl TranslationUnit<'_> {
    pub(super) fn classify_written(&self, place: &Surroundings) -> Verdict {
        let (Surroundings { name, context, .. }, word) = (place, place.name.path.last());
        let look =
            |is_type| self.referent_of(self.meaning(&name.path, context, is_type), &name.path);
        let mut referent = match &name.slot {
            Slot::Local | Slot::Label => Referent::Nothing,
            Slot::Member => Referent::UnknownReceiver,
            Slot::MemberOf(class) => match self.meaning(class, context, true) {
                Meaning::Type(named, _) => {
                    named.class().and_then(|class| self.in_class(class, Query::value(word)))
                }
                _ => None,
            }
            .map_or(Referent::UnknownReceiver, |member| self.referent_of(member, &name.path)),
            Slot::Tag => match look(true) {
                Referent::NotFound => self.class_in_any_file(word, context),
                found => found,
            },
            // A concept stands where a type does.
            Slot::TypeOrScope => match look(true) {
                Referent::NotFound | Referent::UnknownReceiver => look(false),
                found => found,
            },
            Slot::Any => look(false),
        };
        match &mut referent {
            Referent::Namespace(target) if target.rsplit("::").next() != Some(word) => {
                let aliases =
                    self.declared(None, word, Reach::Included, |kind| kind == Kind::NamespaceAlias);
                let nearest = aliases
                    .into_iter()
                    .max_by_key(|it| (it.file == self.file, it.container().len()));
                referent = nearest
                    .map_or(Referent::Nothing, |it| Referent::Resolved(self.found_as_spelled(it)));
            }
            Referent::Ambiguous(found) if place.follows("using", 2) && found.len() > 1 => {
                referent = Referent::Each { found: std::mem::take(found), is_open: false };
            }
            Referent::Ambiguous(found)
                if found.len() > 1
                    && let Some(count) = name.arguments =>
            {
                let mut fitting: Vec<_> =
                    found.iter().filter(|it| it.decl.head.takes(count)).cloned().collect();
                if fitting.len() == 1 {
                    referent = Referent::Resolved(fitting.remove(0));
                }
            }
            _ => {}
        }
        let first = referent.candidates().first().map(|it| it.decl.kind);
        let access = match first {
            Some(kind) if kind.is_data() => Access::Read,
            _ if name.arguments.is_some() && first.is_none_or(Kind::is_callable) => Access::Call,
            _ => Access::Mention,
        };
        let spelling = match name.slot {
            Slot::Member => Spelling::Member,
            _ if name.path.is_qualified() => Spelling::Qualified,
            _ => Spelling::Plain,
        };
        Verdict {
            spelling,
            text: word.into(),
            ..Verdict::of(referent, access, context.owner.map(|it| it.kind))
        }
    }

    /// `friend class Tester;` declares a class of the enclosing namespace, which any source may define.
    fn class_in_any_file(&self, name: &str, context: &Context) -> Referent {
        let Some(namespace) = context.scope.outwards().find(|it| it.class().is_none()) else {
            return Referent::NotFound;
        };
        let mut classes =
            self.catalog
                .declared(Some(namespace.name()), name, MOST_CANDIDATES, |_, kind| kind.is_class());
        classes.retain(|it| !it.has_internal_linkage());
        match classes.len() {
            1 => Referent::Resolved(self.found_as_spelled(classes.remove(0))),
            _ => Referent::NotFound,
        }
    }

    /// `owner` is the declaration whose head holds the name, and `enclosing` the class or enum around that.
    /// `earlier_name` is the token of the owner's own name, if that comes first.
    pub(super) fn classify_in_head(
        &self,
        place: &Surroundings,
        owner: Option<&Rc<Decl>>,
        earlier_name: Option<usize>,
        enclosing: Option<&Decl>,
    ) -> Verdict {
        let (name, word) = (&place.name, place.name.path.last());
        let is_plain = !name.path.is_qualified() && name.slot == Slot::Any;
        let mention = |found| Verdict::of(Referent::Resolved(found), Access::Mention, None);
        let is_own = |(owner, own_name): (&Rc<Decl>, usize)| match owner.kind {
            Kind::Test => self.names_test(owner, place),
            _ => names_own_parameter(&owner.head, own_name, place),
        };
        if is_plain && owner.zip(earlier_name).is_some_and(is_own) {
            return Verdict::default();
        } else if let Some(enumeration) = enclosing.filter(|it| it.kind == Kind::Enum && is_plain)
            && let Some(sibling) = self
                .catalog
                .file_of(&enumeration.outline)
                .named(Some(&enumeration.qualified_name()), word)
                .next()
        {
            return mention(self.found_as_spelled(sibling));
        } else if name.arguments.is_some() && place.follows("friend", LONGEST_RESULT) {
            return self.befriended(place);
        }
        let verdict = self.classify_written(place);
        let first = verdict.referent.candidates().first().map(|it| &it.decl);
        if let Some(alias) =
            owner.filter(|it| it.kind.is_alias() && first.is_some_and(|first| first.is(it)))
            && let Some(class) = self.class_declared_by(alias).filter(|it| it.name == word)
        {
            // `typedef Shape<T> Shape;` does not name itself.
            return mention(self.found_as_spelled(class));
        }
        let needs_types = name.slot == Slot::Member
            || name.arguments.is_some() && first.is_none_or(|it| it.kind.is_callable());
        let by_site =
            owner.filter(|_| needs_types).and_then(|owner| self.classify_expression(place, owner));
        by_site.unwrap_or(verdict)
    }

    /// Whether the word is part of the test's name, and is not its fixture.
    fn names_test(&self, test: &Decl, place: &Surroundings) -> bool {
        let word = place.name.path.last();
        let is_fixture = test.bases().next() == Some(word) && self.fixture_of(test).is_some();
        !is_fixture && place.name.arguments.is_none() && has_word(&test.name, word)
    }

    /// Parses the expression around a name in a head, such as a default argument.
    fn classify_expression(&self, place: &Surroundings, owner: &Decl) -> Option<Verdict> {
        let (tokens, range) = (place.tokens, place.name.expression(place.tokens));
        let (start, end) =
            (tokens[range.start].start, tokens[range.end.checked_sub(1)?.min(tokens.code_end)].end);
        let body = Body::of_expression(
            tokens.source.get(start as usize..end as usize)?,
            &owner.head,
            owner.dialect(),
        );
        let is_it = |site: &&Site| {
            site.name == place.name.path.last()
                && site.offset + start >= tokens[place.name.tokens.start].start
        };
        let site = body.sites.iter().find(is_it)?;
        Some(Resolver::in_context(self, owner, &body, place.context.clone()).classify_name(site))
    }

    /// The function that `friend void name(…);` declares again.
    fn befriended(&self, place: &Surroundings) -> Verdict {
        let name = &place.name;
        let namespace = place.context.scope.outwards().find(|it| it.class().is_none());
        let scope = if name.path.is_qualified() { None } else { namespace };
        let context = Context {
            scope: scope.unwrap_or(place.context.scope.clone()),
            ..place.context.clone()
        };
        let mut referent = self.referent_of(self.meaning(&name.path, &context, false), &name.path);
        if let Referent::Ambiguous(found) = &referent {
            let list = place.tokens.join(name.tokens.end..=place.tokens.partner(name.tokens.end));
            let written = Head::of_query(&list, place.tokens.rules);
            let mut alike: Vec<_> = found
                .iter()
                .filter(|it| super::have_same_types(&it.decl.head, &written))
                .cloned()
                .collect();
            if alike.len() == 1 {
                referent = Referent::Resolved(alike.remove(0));
            }
        }
        let is_function =
            referent.candidates().first().is_some_and(|it| it.decl.kind.is_callable());
        Verdict::of(referent, if is_function { Access::Declaration } else { Access::Mention }, None)
    }

    /// After `typedef struct node node;` the plain name is the typedef's, and the tag the structure's.
    pub(super) fn with_typedef(&self, mut verdict: Verdict, slot: &Slot) -> Verdict {
        if let Referent::Resolved(Found { decl, .. }) = &mut verdict.referent
            && decl.kind.is_class_or_enum()
            && *slot != Slot::Tag
            && let Some(alias) = self
                .declared(Some(decl.container()), &decl.name, Reach::Included, Kind::is_alias)
                .into_iter()
                .next()
            && alias.head.written.path().is_some_and(|path| path.last() == alias.name)
        {
            *decl = alias;
        }
        if let Referent::Resolved(Found { decl, .. }) = &mut verdict.referent
            && decl.kind.is_alias()
            && *slot == Slot::Tag
            && let [class] =
                &self
                    .catalog
                    .declared(Some(decl.container()), &decl.name, 2, |_, kind| kind.is_class())[..]
        {
            *decl = class.clone();
        }
        verdict
    }
}

/// In `void f(List<Item> Item) noexcept(Item.empty())` only the first `Item` is a type. `own_name` is the function's token.
fn names_own_parameter(head: &Head, own_name: usize, place: &Surroundings) -> bool {
    let (tokens, word) = (place.tokens, place.name.tokens.start);
    if head.parameters.iter().all(|it| it.name.as_deref() != Some(place.name.path.last())) {
        return false;
    }
    let is_after_list =
        parameter_list(tokens, own_name).is_some_and(|open| tokens.partner(open) < word);
    let follows_type = !matches!(tokens.text(word - 1), "(" | "," | "<" | "=" | "const");
    is_after_list
        || follows_type
        || tokens.text(word - 1) == "const" && matches!(tokens.text(word + 1), "," | ")" | "=")
}
