//! What a name in the source stands for, and how certain that is. Every tool's grade comes from here.

use std::rc::Rc;
use std::sync::Arc;

use super::calls::Callee;
use super::catalog::{Catalog, Decl};
use super::evaluate::Resolver;
use super::symbol::Symbol;
use super::types::Found;
use super::unit::TranslationUnit;
use crate::snapshot::{Entity, Outline};
use crate::syntax::body::{Body, Site};
use crate::syntax::facts::Kind;
use crate::syntax::text::lines::LineTable;
use crate::syntax::text::words::is_word_byte;

/// An object of unknown type gives at most this many candidates.
pub const MOST_CANDIDATES: usize = 8;

/// Why a use is only possible. The likeliest come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// It calls a method that this one overrides.
    VirtualDispatch,
    /// It names the function without calling it.
    AddressTaken,
    /// It lies in a `#define`, whose meaning depends on where that is used.
    InMacro,
    Overloaded,
    UnknownReceiver,
    /// Lookup finds nothing of that name, and may have missed it.
    NotFound,
}

impl Doubt {
    pub fn reason(self) -> &'static str {
        match self {
            Self::VirtualDispatch => "through a virtual call",
            Self::AddressTaken => "named but not called",
            Self::InMacro => "through a macro",
            Self::Overloaded => "overload not certain",
            Self::UnknownReceiver => "on an object of unknown type",
            Self::NotFound => "no declaration in sight",
        }
    }
}

/// What one site refers to.
pub struct Verdict {
    pub callee: Callee,
    /// Absent if the site certainly uses what `callee` holds.
    pub doubt: Option<Doubt>,
}

/// What the name at a place stands for.
pub struct Classification {
    /// One of these is meant. There are none if it is outside the project.
    pub symbols: Vec<Symbol>,
    pub doubt: Option<Doubt>,
    pub is_declaration: bool,
}

impl Resolver<'_> {
    /// With `as_data`, the call of a variable gives the variable, and not its `operator()`.
    pub fn classify(&self, site: &Site, as_data: bool) -> Verdict {
        let is_call = site.is_call();
        let callee = if is_call && !as_data {
            self.callee(site.expression)
        } else {
            self.referent(site.expression)
        };
        let by_lookup = match &callee {
            Callee::Resolved(_) | Callee::Forwarded(_) | Callee::Nothing => None,
            Callee::Ambiguous(_) => Some(Doubt::Overloaded),
            Callee::UnknownReceiver => Some(Doubt::UnknownReceiver),
            // A macro's body is not expected to see what it names.
            Callee::Outside if self.owner.kind == Kind::Macro => None,
            Callee::Outside => Some(Doubt::NotFound),
        };
        let names_data =
            as_data || callee.candidates().first().is_some_and(|it| it.decl.kind.is_data());
        Verdict { doubt: by_lookup.max(self.doubt_by_place(site, names_data)), callee }
    }

    /// The doubt that remains even if lookup is certain.
    pub(super) fn doubt_by_place(&self, site: &Site, names_data: bool) -> Option<Doubt> {
        if self.owner.kind == Kind::Macro {
            Some(Doubt::InMacro)
        } else if !names_data && !site.is_call() {
            Some(Doubt::AddressTaken)
        } else {
            None
        }
    }

    /// The members that a site with an unknown receiver may mean: those in sight, else any. Also says whether there are more.
    pub fn members_meant(&self, site: &Site) -> (Vec<Rc<Decl>>, bool) {
        let (is_call, count) = (site.is_call(), self.argument_count(site.expression));
        let fits = |it: &Decl| !is_call || count.is_none_or(|count| it.head.takes(count));
        self.unit.members_named(&site.name, is_call, MOST_CANDIDATES, fits)
    }
}

impl Callee {
    pub fn candidates(&self) -> &[Found] {
        match self {
            Self::Resolved(found) | Self::Forwarded(found) => std::slice::from_ref(found),
            Self::Ambiguous(found) => found,
            _ => &[],
        }
    }
}

impl Catalog<'_> {
    /// What the name at a byte of the file stands for. `file` has its text. Nothing for a place that is neither
    /// the name of a declaration, nor a call or an access in a body.
    pub fn classify(&self, file: &Arc<Outline>, offset: usize) -> Option<Classification> {
        let (text, table) = (file.text(), LineTable::new(file.text()));
        let is_in_word = text.as_bytes().get(offset).copied().is_some_and(is_word_byte);
        let word_before = text.as_bytes()[..offset.min(text.len())]
            .iter()
            .rev()
            .take_while(|it| is_in_word && is_word_byte(**it));
        let start = offset - word_before.count();
        let (line, column) = (table.line(start as u32), table.column(start as u32));
        if let Some(declared) =
            file.entities().find(|it| (it.name_line(), it.name_offset.column) == (line, column))
        {
            return Some(Classification {
                symbols: vec![self.symbol_of(&declared)],
                doubt: None,
                is_declaration: true,
            });
        }

        let holds_it = |it: &Entity| it.code.is_some_and(|code| code.range().contains(&start));
        let owner = self.decl(&file.entities().filter(holds_it).last()?);
        let code = owner.code?.range();
        let body = Body::of(&owner, &text[code.clone()], owner.dialect());
        let unit = TranslationUnit::of(self, &owner);
        let resolver = Resolver::new(&unit, &owner, &body);
        let mut sites = body.sites.iter().filter(|site| code.start + site.offset as usize == start);
        sites.find_map(|site| {
            let as_data = resolver
                .referent(site.expression)
                .candidates()
                .first()
                .is_some_and(|it| it.decl.kind.is_data());
            let Verdict { callee, mut doubt } = resolver.classify(site, as_data);
            let mut decls: Vec<Rc<Decl>> =
                callee.candidates().iter().map(|it| it.decl.clone()).collect();
            match callee {
                Callee::UnknownReceiver => decls = resolver.members_meant(site).0,
                Callee::Nothing => {
                    (decls, doubt) =
                        (Some(unit.macros(&site.name)).filter(|it| !it.is_empty())?, None)
                }
                _ => {}
            }
            let symbols =
                self.symbols_among(decls.iter().map(|it| ((), it.entity.clone())).collect());
            Some(Classification {
                symbols: symbols.into_iter().map(|it| it.1).collect(),
                doubt,
                is_declaration: false,
            })
        })
    }
}
