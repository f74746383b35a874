//! From what a person writes to the symbols that it may mean, best first.

mod miss;
mod paths;
mod phrasing;
mod respell;
mod signature;
mod words;

use anyhow::Result;

pub use miss::Whereabouts;
pub use paths::Place;
pub use phrasing::Phrasing;

use super::search::Matches;
use super::search::collect::Collector;
use super::{AskedName, Entity, FileFilter, Glob, MatchKind, NameSearch, Order, Page, Sort, View};
use crate::project::Origin;
use crate::sema::{Catalog, Symbol};
use crate::store::{NameFilter, Sieve};
use crate::syntax::facts::{Kind, is_operator_name, split_scope};
use signature::Signature;
use words::Words;

/// One question ranks at most this many declarations.
const MOST_RANKED: usize = 600;
/// A search by part of a name opens this many files, and as many again for the project's own.
const MOST_FILES_BY_PARTS: usize = 150;
/// A search for one word collects this many names, since only the closest will be ranked.
const MOST_NAMES_BY_WORD: usize = 2000;
/// About 150,000 names.
const MOST_LOOSE_PAGES: usize = 1000;

#[derive(Default, Clone)]
pub struct Wanted {
    /// Empty for any.
    pub kinds: Vec<Kind>,
    pub files: FileFilter,
}

impl Wanted {
    pub fn is_anything(&self) -> bool {
        self.kinds.is_empty() && matches!(self.files, FileFilter::All)
    }
}

/// How a search went about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    /// Whole, or by a glob.
    Name,
    Words,
    Humps,
}

/// Smaller is better: a flaw, such as another case, and then a distance.
type Closeness = (u8, usize);

/// A symbol that a query found.
#[derive(Clone)]
pub struct SymbolMatch {
    pub symbol: Symbol,
    fit: Closeness,
}

impl std::ops::Deref for SymbolMatch {
    type Target = Symbol;

    fn deref(&self) -> &Symbol {
        &self.symbol
    }
}

impl View<'_> {
    /// By the first tier that finds anything. The total counts declarations beyond those ranked.
    pub fn matches(&self, query: &str, wanted: &Wanted) -> Result<(Tier, Page<SymbolMatch>)> {
        let is_sentence = Phrasing::of(query) == Phrasing::Sentence;
        let mut named = self.named(query, wanted)?;
        // A test's name may be a sentence, and a pasted head may seem one. Any other sentence only mentions a name.
        if is_sentence && !phrasing::may_be_head(query) {
            named.items.retain(|it| it.main().name.contains(' '));
        }
        if !named.items.is_empty() {
            return Ok((Tier::Name, named));
        }
        let name = AskedName::new(query);
        if !is_sentence && query.contains(['*', '?']) && !is_operator_name(name.last_part()) {
            return Ok((Tier::Name, self.by_glob(query, wanted)?));
        }
        let Some(words) = Words::new(query) else { return Ok((Tier::Name, named)) };
        if is_sentence {
            // Each word must start a hump of the name itself: `the` is also in `GetHeader`.
            let fit = |_: &str, name: &str| words.fit("", name).filter(|fit| fit.0 == 0);
            let admits = |name: &str, _| fit("", name).is_some();
            let filter = NameFilter {
                sieve: words.sieve(),
                ..NameFilter::holding(&[words.longest()], &admits)
            };
            return Ok((
                Tier::Words,
                self.by_parts(self.names_matching(&filter)?, false, fit, wanted)?,
            ));
        }
        let fit = |scope: &str, name: &str| words.fit(scope, name);
        let mut filter = NameFilter::holding(&[words.longest()], &|_, _| true);
        if wanted.is_anything() && !words.are_several() {
            filter.most_names = MOST_NAMES_BY_WORD;
        }
        let mut found =
            self.by_parts(self.names_matching(&filter)?, words.are_several(), fit, wanted)?;
        let is_convincing = |page: &Page<SymbolMatch>| {
            page.items.first().is_some_and(|it| it.fit.0 == 0 && it.origin() == Origin::Project)
        };
        if is_convincing(&found) || words.are_several() && !found.items.is_empty() {
            return Ok((Tier::Words, found));
        }
        let fit = |scope: &str, name: &str| {
            if words.admit_scope(scope) { words.hump_fit(name) } else { None }
        };
        let mut humps = self.by_parts(
            self.names_by_humps(&words, found.items.is_empty())?,
            false,
            fit,
            wanted,
        )?;
        if found.items.is_empty() {
            return Ok((Tier::Humps, humps));
        }
        // Letters that some name holds by chance must not hide the name that they are the initials of.
        humps.items.retain(|it| {
            it.fit.0 == 0 && !found.items.iter().any(|known| known.main().is(it.main()))
        });
        found.total += humps.items.len();
        found.items.extend(humps.items);
        found.items.sort_by_key(|it| (it.origin(), it.fit.0));
        Ok((Tier::Words, found))
    }

    /// Those of whose humps none is passed over, and with `also_loosely` the others too.
    fn names_by_humps(&self, words: &Words, also_loosely: bool) -> Result<(Vec<String>, bool)> {
        let is_whole = |name: &str, _| words.hump_fit(name).is_some_and(|fit| fit.0 == 0);
        let (mut names, is_complete) =
            self.names_matching(&NameFilter::new(words.hump_sieve(true), &is_whole))?;
        if !also_loosely {
            return Ok((names, is_complete));
        }
        let fits = |name: &str, _| words.hump_fit(name).is_some();
        let filter = NameFilter {
            most_pages: MOST_LOOSE_PAGES,
            ..NameFilter::new(words.hump_sieve(false), &fits)
        };
        let (loose, is_complete) = self.names_matching(&filter)?;
        names.extend(loose);
        names.sort();
        names.dedup();
        Ok((names, is_complete))
    }

    /// The symbols whose whole name or signature is `query`.
    pub fn named(&self, query: &str, wanted: &Wanted) -> Result<Page<SymbolMatch>> {
        let mut found = self.by_whole_name(query, wanted)?;
        let signature = Signature::parse(query);
        if found.items.is_empty()
            && let Some(signature) = &signature
        {
            found = self.by_whole_name(&signature.name, wanted)?;
        }
        if found.items.is_empty() {
            let name = signature.as_ref().map_or(query, |it| &it.name);
            found = self.by_another_scope(name, wanted)?.unwrap_or(found);
        }
        if let Some(signature) = signature {
            let before = found.items.len();
            signature.narrow(&mut found.items);
            found.total -= before - found.items.len();
        }
        Ok(found)
    }

    /// False if `query` gives parameters, and `symbols` only come closest to them.
    pub fn fits_signature(&self, query: &str, symbols: &[SymbolMatch]) -> bool {
        Signature::parse(query).is_none_or(|signature| signature.narrow(&mut symbols.to_vec()))
    }

    fn by_whole_name(&self, text: &str, wanted: &Wanted) -> Result<Page<SymbolMatch>> {
        let search = |files: FileFilter, skips_total| {
            let (kinds, limit) = (&wanted.kinds, MOST_RANKED);
            self.find_whole(&NameSearch {
                text,
                sort: Sort::Any,
                kinds,
                files,
                limit,
                skips_total,
                skips_repeats: true,
                ..NameSearch::default()
            })
        };
        let fit = |fit: MatchKind, _: &Entity| {
            use MatchKind::*;
            let differs = matches!(
                fit,
                CaseInsensitiveQualifiedName | CaseInsensitiveShortName | PartlyQualifiedInAnyCase
            );
            (u8::from(differs), 0)
        };
        self.ranked(search, fit, wanted)
    }

    /// The last part is for the name, and what comes before it for the end of the scope.
    fn by_glob(&self, query: &str, wanted: &Wanted) -> Result<Page<SymbolMatch>> {
        let (scope, name) = split_scope(query);
        let (scope_glob, name_glob) = (Glob::new(scope)?, Glob::new(name)?);
        let fit = |own: &str, name: &str| {
            let mut ends = own.match_indices("::").map(|(at, _)| &own[at + 2..]).chain([own]);
            (name_glob.matches(name)
                && (scope.is_empty() || ends.any(|end| scope_glob.matches(end))))
            .then_some((0, 0))
        };
        let [of_scope, of_name] =
            [&scope_glob, &name_glob].map(|glob| glob.longest_literal(|letter| letter == ':'));
        let by_scope = of_name.len() < 3 && of_scope.len() > of_name.len();
        let part = if by_scope {
            Glob::new(split_scope(scope).1)?.longest_literal(|_| false).to_owned()
        } else {
            of_name.into()
        };
        let admits =
            |name: &str, is_scope| if by_scope { is_scope } else { name_glob.matches(name) };
        let mut filter = NameFilter::holding(&[&part], &admits);
        if !by_scope {
            filter.sieve = Sieve::All(name_glob.literals().map(Sieve::holding).collect());
            filter.start = name_glob.literals().next().unwrap_or_default();
        }
        self.by_parts(self.names_matching(&filter)?, by_scope, fit, wanted)
    }

    /// With `in_scopes`, the names may be those of scopes.
    fn by_parts(
        &self,
        (mut names, mut is_complete): (Vec<String>, bool),
        in_scopes: bool,
        fit: impl Fn(&str, &str) -> Option<Closeness>,
        wanted: &Wanted,
    ) -> Result<Page<SymbolMatch>> {
        // Too many to rank. If the name alone decides, the closest are enough.
        let is_open = !in_scopes && wanted.is_anything();
        let known = names.len();
        if known > MOST_RANKED && is_open && fit("", &names[0]).is_some() {
            names.sort_by_cached_key(|name| (fit("", name), name.len()));
            names.truncate(MOST_RANKED / 2);
            is_complete = false;
        }
        let judge = |kind: Option<Kind>, scope: &str, name: &str| {
            let Some(kind) = kind else {
                return in_scopes.then_some(MatchKind::QualifiedNameSubstring);
            };
            if !wanted.kinds.is_empty() && !wanted.kinds.contains(&kind) {
                return None;
            }
            let (_, distance) = fit(scope, name)?;
            // The collector keeps the best by this, so the closest names must not be cut first.
            Some(if distance < 8 {
                MatchKind::ScopesLeftOut
            } else {
                MatchKind::QualifiedNameSubstring
            })
        };
        let mut leads = Collector::new(self, &wanted.files, Order::ByFit, MOST_RANKED);
        leads.is_complete = is_complete;
        leads.add_leads(&names, judge)?;
        // An answer that could be whole is never cut to save time.
        if is_open && (!is_complete || leads.lead_count > MOST_RANKED) {
            leads.most_files = MOST_FILES_BY_PARTS;
        }
        let search = |files: FileFilter, skips_total| {
            let mut collector = leads.clone();
            (collector.files, collector.skips_total) = (files, skips_total);
            collector.finish_by_name(judge)
        };
        let fit = |_, entity: &Entity| fit(entity.container(), &entity.name).unwrap_or_default();
        let mut page = self.ranked(search, fit, wanted)?;
        page.total += known - names.len();
        Ok(page)
    }

    fn ranked(
        &self,
        search: impl Fn(FileFilter, bool) -> Result<Matches>,
        fit: impl Fn(MatchKind, &Entity) -> Closeness,
        wanted: &Wanted,
    ) -> Result<Page<SymbolMatch>> {
        let Page { mut items, total, is_complete } = search(wanted.files.clone(), false)?;
        if total > items.len() {
            // Tests and vendored code must not crowd out the project's own.
            let outer = wanted.files.clone();
            let own =
                FileFilter::by(move |path| path.origin() == Origin::Project && outer.accepts(path));
            let more = search(own, true)?.items;
            items.retain(|(_, entity)| entity.path().origin() != Origin::Project);
            items.extend(more);
        }
        let unranked = total.saturating_sub(items.len());
        let found = items.into_iter().map(|(kind, it)| (fit(kind, &it), it)).collect();
        let symbols = Catalog::ask(self, |catalog| Ok(catalog.symbols_among(found)))?;
        let mut symbols: Vec<_> =
            symbols.into_iter().map(|(fit, symbol)| SymbolMatch { symbol, fit }).collect();
        symbols.sort_by_cached_key(|it| {
            let main = it.main();
            (
                it.origin(),
                it.fit.0,
                it.fit.1,
                weight(main.kind),
                it.declarations[0].path().clone(),
                it.declarations[0].index_in_file(),
            )
        });
        Ok(Page { total: symbols.len() + unranked, items: symbols, is_complete })
    }

    /// What a name most likely means: the symbols of the best spelling, origin and sort.
    /// The rest come second, with a total that counts those not ranked.
    pub fn meant(
        &self,
        query: &str,
        wanted: &Wanted,
    ) -> Result<(Vec<SymbolMatch>, Page<SymbolMatch>)> {
        let Page { items: mut symbols, total, is_complete } = self.named(query, wanted)?;
        let unranked = total - symbols.len();
        let standing = |it: &SymbolMatch| {
            // What a test declares may be a stand-in for the vendored code of that name.
            let origin = if it.origin() == Origin::Vendored { Origin::Test } else { it.origin() };
            (it.fit.0, origin, it.main().kind.is_forward_declaration())
        };
        let Some(best) = symbols.iter().map(standing).min() else {
            return Ok((symbols, Page::of(Vec::new(), 0)));
        };
        // The name of a class is also that of its constructors, and in C of its typedef.
        let types: Vec<String> = symbols
            .iter()
            .map(|it| it.main())
            .filter(|it| weight(it.kind) == 0)
            .map(Entity::qualified_name)
            .collect();
        symbols.retain(|symbol| {
            let it = symbol.main();
            let is_echo = |name: &String| match it.kind.is_alias() {
                true => *name == it.qualified_name(),
                false => {
                    it.kind.is_callable()
                        && name.ends_with(it.container())
                        && it.container().ends_with(&it.name)
                }
            };
            symbol.fit.0 == best.0 && !types.iter().any(is_echo)
        });
        let (mut first, mut rest): (Vec<_>, Vec<_>) =
            symbols.into_iter().partition(|it| standing(it) == best);
        // `Iterator::Next` means a nested class's method only if no other class is named just so.
        let written = Signature::parse(query).map_or_else(|| query.trim().into(), |it| it.name);
        let asked = AskedName::new(&written).whole;
        let spells_scope = |it: &SymbolMatch| written.contains("::") || weight(it.main().kind) == 0;
        let tests: [&dyn Fn(&SymbolMatch) -> bool; 2] =
            [&|it| written.contains("::") && it.name() == asked, &|it| {
                spells_scope(it) && it.declarations[0].local_name() == asked
            }];
        if let Some(is_meant) = tests.into_iter().find(|test| first.iter().any(test)) {
            rest.splice(..0, first.extract_if(.., |it| !is_meant(it)));
        }
        Ok((first, Page { total: rest.len() + unranked, items: rest, is_complete }))
    }
}

/// Types first, and forward declarations last.
fn weight(kind: Kind) -> u8 {
    match kind {
        Kind::Class | Kind::Struct | Kind::Union | Kind::Enum => 0,
        Kind::Namespace | Kind::Concept => 1,
        _ if kind.is_alias() => 1,
        Kind::Test => 4,
        _ if kind.is_callable() || kind == Kind::Macro => 2,
        _ if kind.is_data() => 3,
        _ => 5,
    }
}
