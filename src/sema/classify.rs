//! What a name in the source stands for, and how certain that is. Every tool's grade comes from here.

use std::rc::Rc;
use std::sync::Arc;

use compact_str::CompactString;

use super::calls::Spelling;
use super::catalog::{Catalog, Decl};
use super::evaluate::Resolver;
use super::file::FileClassifier;
use super::referent::Referent;
use super::symbol::Symbol;
use super::types::{Class, Found};
use crate::snapshot::Outline;
use crate::syntax::body::{Destination, Expression, Id, Role, Site};
use crate::syntax::facts::Kind;
use crate::syntax::heuristics::keywords::is_reserved;
use crate::syntax::lex::Zone;
use crate::syntax::text::words::word_around;

/// An object of unknown type gives at most this many candidates.
pub const MOST_CANDIDATES: usize = 8;

/// Why a place may not call or use what it seems to. The likeliest come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// It certainly names the function, and does not call it.
    AddressTaken,
    /// It calls a method that this one overrides.
    VirtualDispatch,
    /// It calls a field or a variable in which the function is stored.
    ThroughPointer,
    /// It lies in a `#define`, whose meaning depends on where that is used.
    InMacro,
    Overloaded,
    /// It names a method that overrides something which lookup cannot see.
    MayOverride,
    /// A value of unknown type may have to be converted.
    UnknownValue,
    UnknownReceiver,
    /// Lookup finds nothing of that name, and may have missed it.
    NotFound,
}

impl Doubt {
    pub fn reason(self) -> &'static str {
        match self {
            Self::AddressTaken => "named but not called",
            Self::VirtualDispatch => "through a virtual call",
            Self::ThroughPointer => "through a pointer",
            Self::InMacro => "through a macro",
            Self::Overloaded => "overload not certain",
            Self::MayOverride => "of an override",
            Self::UnknownValue => "from a value of unknown type",
            Self::UnknownReceiver => "on an object of unknown type",
            Self::NotFound => "no declaration in sight",
        }
    }

    /// Whether the name may stand for something else there. The address of a function is a certain use of it.
    pub fn concerns_name(doubt: Option<Self>) -> bool {
        doubt > Some(Self::AddressTaken)
    }
}

/// What a place does with what it names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Access {
    Declaration,
    /// It declares an override, in a class that a body defines.
    Override,
    Call,
    Read,
    Write,
    /// As a type, a scope or a macro, or in a `using` or a `friend`.
    #[default]
    Mention,
}

/// What one name refers to.
#[derive(Clone, Default)]
pub struct Verdict {
    pub referent: Referent,
    /// Absent if the place certainly uses what `referent` holds.
    pub doubt: Option<Doubt>,
    pub access: Access,
    pub spelling: Spelling,
    /// As written, with its object or its scopes.
    pub text: CompactString,
    /// How many arguments it is called with, if it is called and no pack or macro hides that.
    pub argument_count: Option<usize>,
    pub dispatch: Dispatch,
    /// It stands where only a macro can, as after `#ifdef`.
    pub needs_macro: bool,
    /// A macro also puts it after `.` or `::`, where it means something else than here.
    pub is_also_member: bool,
    /// It stands in a `#define`.
    pub is_in_macro: bool,
    /// Lookup saw every class whose member the name could be.
    pub is_scope_known: bool,
    /// The field or variable that a function is stored in.
    pub stored_in: Option<Rc<Decl>>,
}

/// Whether a call may reach an override of the method that it names.
#[derive(Clone, Default)]
pub enum Dispatch {
    /// The call is qualified, or its object is no pointer or reference.
    Static,
    /// The object is of this class or of one derived from it.
    On(Rc<Class>),
    #[default]
    OnAny,
}

/// What the name at a place stands for.
pub struct Classification {
    /// One of these is meant. There are none if it is a local, or outside the project.
    pub symbols: Vec<Symbol>,
    pub doubt: Option<Doubt>,
    pub is_declaration: bool,
}

impl Verdict {
    /// `owner` is the kind of the declaration that holds the place.
    pub(super) fn of(referent: Referent, access: Access, owner: Option<Kind>) -> Self {
        let first = referent.candidates().first().map(|it| it.decl.kind);
        let by_lookup = match &referent {
            Referent::Ambiguous(_) => Some(Doubt::Overloaded),
            Referent::UnknownReceiver => Some(Doubt::UnknownReceiver),
            // A macro's body is not expected to see what it names.
            Referent::NotFound if owner != Some(Kind::Macro) => Some(Doubt::NotFound),
            _ => None,
        };
        let by_place = if matches!(access, Access::Declaration | Access::Override)
            || first == Some(Kind::Macro)
        {
            None
        } else if owner == Some(Kind::Macro) {
            Some(Doubt::InMacro)
        } else if access != Access::Call && first.is_some_and(Kind::is_callable) {
            Some(Doubt::AddressTaken)
        } else {
            None
        };
        Self {
            referent,
            doubt: by_lookup.max(by_place),
            access,
            is_in_macro: owner == Some(Kind::Macro),
            ..Self::default()
        }
    }

    pub fn is_certain(&self) -> bool {
        !Doubt::concerns_name(self.doubt) && !self.referent.candidates().is_empty()
    }
}

impl Resolver<'_> {
    /// What the site calls. For a variable that is its `operator()`, and for a class a constructor.
    pub fn classify_call(&self, site: &Site) -> Verdict {
        self.verdict(site, |resolver| resolver.callee(site.expression))
    }

    /// What the site's own name stands for.
    pub fn classify_name(&self, site: &Site) -> Verdict {
        self.classify_name_among(site, |_| true)
    }

    /// A call of methods of which `matters` takes none is not narrowed to one overload, which spares typing its arguments.
    pub(super) fn classify_name_among(
        &self,
        site: &Site,
        matters: impl Fn(&Decl) -> bool,
    ) -> Verdict {
        self.verdict(site, |resolver| {
            let named = resolver.referent(site.expression);
            let is_no_function =
                named.candidates().first().is_some_and(|it| !it.decl.kind.is_callable());
            let is_other_method = |it: &Found| it.scope.class().is_some() && !matters(&it.decl);
            let are_other_methods =
                matches!(&named, Referent::Resolved(_) | Referent::Ambiguous(_))
                    && resolver.spelling(site.expression) == Spelling::Member
                    && named.candidates().iter().all(is_other_method);
            if site.role != Role::Call
                || is_no_function
                || are_other_methods
                || matches!(named, Referent::Nothing)
            {
                return named;
            }
            match resolver.callee(site.expression) {
                Referent::Nothing => named,
                callee => callee,
            }
        })
    }

    fn verdict(&self, site: &Site, resolve: impl Fn(&Resolver) -> Referent) -> Verdict {
        let (id, mut referent) = (site.expression, resolve(self));
        let may_depend = match referent {
            Referent::UnknownReceiver => true,
            Referent::NotFound => {
                self.arguments_of(id).is_some_and(|it| it.types.iter().any(|it| it.is_unknown()))
            }
            _ => false,
        };
        if may_depend && let Some(instantiated) = self.in_instances(resolve) {
            referent = instantiated;
        }
        let access = match site.role {
            Role::Call | Role::Implicit => Access::Call,
            Role::Read if self.is_called_through(id) => Access::Call,
            Role::Read => Access::Read,
            Role::Write => Access::Write,
        };
        let (spelling, names_function) =
            (self.spelling(id), referent.candidates().iter().any(|it| it.decl.kind.is_callable()));
        let dispatch = if !site.is_call() || !names_function {
            Dispatch::OnAny
        } else if spelling == Spelling::Qualified || self.is_on_value(id) {
            Dispatch::Static
        } else {
            self.receiver_class(id).map_or(Dispatch::OnAny, Dispatch::On)
        };
        let stored_in = if names_function && !site.is_call() { self.stored_in(id) } else { None };
        Verdict {
            spelling,
            text: site.text.clone(),
            argument_count: self.argument_count(id),
            dispatch,
            stored_in: stored_in.map(|it| it.decl),
            ..Verdict::of(referent, access, Some(self.owner.kind))
        }
    }

    /// `(*ops->open)(path)`
    fn is_called_through(&self, id: Id) -> bool {
        matches!(self.body.targets.get(&id), Some(&Destination::Argument { of, .. })
            if self.body.parenthesised.contains(&of) && matches!(self.body.expressions[of], Expression::Operator { symbol: "*", .. }))
    }

    /// The members that a site with an unknown receiver may mean: those in sight, else any. Also says whether there are more.
    pub fn members_meant(&self, site: &Site) -> (Vec<Rc<Decl>>, bool) {
        let (is_call, count) = (site.is_call(), self.argument_count(site.expression));
        let fits = |it: &Decl| !is_call || count.is_none_or(|count| it.head.takes(count));
        self.unit.members_named(&site.name, is_call, MOST_CANDIDATES, fits)
    }
}

impl Catalog<'_> {
    /// What the word at a byte of the file stands for. `file` has its text. Nothing for a place that is no name in the code.
    pub fn classify(&self, file: &Arc<Outline>, offset: usize) -> Option<Classification> {
        let word = word_around(file.text(), offset)?;
        let classifier = FileClassifier::new(self, file);
        let occurrence = classifier.classify(std::slice::from_ref(&word)).pop()?;
        if occurrence.zone.is_text()
            || occurrence.zone == Zone::NoName
            || is_reserved(&file.text()[word.clone()])
        {
            return None;
        }
        let Verdict { referent, doubt, access, argument_count, .. } = occurrence.verdict;
        let name = &file.text()[word];
        let decls = match &referent {
            Referent::UnknownReceiver => {
                let fits = |it: &Decl| argument_count.is_none_or(|count| it.head.takes(count));
                classifier.unit.members_named(name, access == Access::Call, MOST_CANDIDATES, fits).0
            }
            Referent::Namespace(name) => self.namespace_named(name).into_iter().collect(),
            other => {
                other.candidates().iter().map(|Found { decl, .. }| self.principal(decl)).collect()
            }
        };
        let symbols = self.symbols_among(decls.iter().map(|it| ((), it.entity.clone())).collect());
        Some(Classification {
            symbols: symbols.into_iter().map(|it| it.1).collect(),
            doubt,
            is_declaration: access == Access::Declaration,
        })
    }
}
