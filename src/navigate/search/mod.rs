//! Symbols and data by name. A tier is searched only when the ones before it find nothing.

pub mod collect;
pub mod guess;
pub mod name;
pub mod near;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use regex::bytes::{Regex, RegexBuilder};

use super::{Entity, Glob, MatchKind, Outline, Page, View};
use crate::project::{Origin, RelativePath};
use crate::store::{FileSet, NameFilter, Posting};
use crate::syntax::facts::{Kind, qualify, split_scope};
use crate::syntax::text::buckets::{Case, required_words};
use collect::{Collector, Rank};
use name::{AskedName, contains_in_any_case};

/// Looking up so many scopes is quicker than ruling them out.
const FEW_SCOPES: usize = 16;
/// More than one, as a file may turn out to have changed.
const FEW_REPEATS: usize = 4;
/// How much of the stored facts one search for a signature may read, about 0.1 s.
const MOST_SIGNATURE_BYTES: usize = 96 << 20;

pub type Matches = Page<(MatchKind, Entity)>;

#[derive(Clone, Default)]
pub enum FileFilter {
    #[default]
    All,
    One(Arc<Outline>),
    Where(Rc<dyn Fn(&RelativePath) -> bool>),
}

impl FileFilter {
    pub fn by(accepts: impl Fn(&RelativePath) -> bool + 'static) -> Self {
        Self::Where(Rc::new(accepts))
    }

    pub fn fitting(glob: Glob) -> Self {
        Self::by(move |path| glob.matches(path.as_str()))
    }

    pub fn accepts(&self, path: &RelativePath) -> bool {
        match self {
            Self::All => true,
            Self::One(outline) => outline.file.path == *path,
            Self::Where(accepts) => accepts(path),
        }
    }
}

/// What decides before path and line do.
#[derive(Debug, Clone, Copy, Default)]
pub enum Order {
    /// Fit, then qualified name.
    #[default]
    ByFit,
    /// Among equally exact names, types first and definitions of functions last.
    DeclarationsFirst,
    /// Fit alone.
    ByPlace,
}

impl Order {
    /// Without a kind, the earliest place of any member of the scope `name`.
    pub(super) fn place(
        self,
        fit: MatchKind,
        kind: Option<Kind>,
        name: Cow<str>,
    ) -> (Rank, String) {
        let group = match kind {
            None | Some(Kind::Class | Kind::Struct | Kind::Union | Kind::Enum) => 0,
            Some(kind) => 1 + u8::from(kind.is_function_definition()),
        };
        let exactness = fit.max(MatchKind::ExactShortName) as u8;
        match self {
            Self::ByFit => ((fit as u8, 0), name.into_owned()),
            Self::DeclarationsFirst => ((exactness, group), name.into_owned()),
            Self::ByPlace => ((exactness, 0), String::new()),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Symbols,
    Data,
    Any,
}

#[derive(Default)]
pub struct NameSearch<'a> {
    pub text: &'a str,
    pub sort: Sort,
    /// Empty for any. `function` and `method` also admit their declarations.
    pub kinds: &'a [Kind],
    pub container: Option<&'a str>,
    pub files: FileFilter,
    pub exact_only: bool,
    pub hide_namespaces: bool,
    pub order: Order,
    pub limit: usize,
    pub skips_total: bool,
    /// Leaves out most of the files that open one namespace again, or declare one type again.
    pub skips_repeats: bool,
}

/// The contract's `container` filter: the scope is or ends with it, or the qualified name starts with it.
pub fn in_container(scope: &str, container: &str) -> bool {
    let starts_with =
        scope.get(..container.len()).is_some_and(|start| start.eq_ignore_ascii_case(container));
    ends_with_scope(scope, container) || starts_with && scope[container.len()..].starts_with("::")
}

fn ends_with_scope(scope: &str, end: &str) -> bool {
    let parts = scope.len().checked_sub(end.len()).and_then(|at| scope.split_at_checked(at));
    parts.is_some_and(|(before, rest)| {
        rest.eq_ignore_ascii_case(end) && (before.is_empty() || before.ends_with("::"))
    })
}

impl NameSearch<'_> {
    fn admits(
        &self,
        asked: &AskedName,
        container: Option<&AskedName>,
        kind: Kind,
        scope: &str,
        name: &str,
    ) -> bool {
        // Outside its class a method is stored as a function, since only a compiler could tell.
        let may_be_method = || {
            let is_asked_as_member = name.eq_ignore_ascii_case(asked.last_part())
                && (asked.is_qualified() || scope.contains("::"));
            kind == Kind::Function
                && !scope.is_empty()
                && (container.is_some() || is_asked_as_member)
        };
        let is_of_kind = |&wanted: &Kind| {
            wanted == kind
                || matches!(wanted, Kind::Function | Kind::Method) && wanted.without_body() == kind
                || wanted == Kind::Method && may_be_method()
        };
        (self.sort == Sort::Any || kind.is_data() == (self.sort == Sort::Data))
            && !(self.hide_namespaces && kind == Kind::Namespace)
            && (self.kinds.is_empty() || self.kinds.iter().any(is_of_kind))
            && container.is_none_or(|container| in_container(scope, &container.whole))
    }
}

impl View<'_> {
    /// The first two tiers: the whole name, then the name with scopes left out.
    pub(super) fn find_whole(&self, search: &NameSearch) -> Result<Matches> {
        let (asked, container) =
            (AskedName::new(search.text), search.container.map(AskedName::new));
        let admits = |kind: Kind, scope: &str, name: &str| {
            search.admits(&asked, container.as_ref(), kind, scope, name)
        };
        let by_own_name = |scopes: &[&str], fit: &dyn Fn(&str, &str) -> Option<MatchKind>| {
            let judge = |kind: Option<Kind>, scope: &str, name: &str| {
                if admits(kind?, scope, name) { fit(scope, name) } else { None }
            };
            let names = [asked.last_part(), &asked.written, split_scope(&asked.written).1];
            let mut collector = Collector::new(self, &search.files, search.order, search.limit);
            collector.skips_total = search.skips_total;
            // Of the 60,000 `operator=` in a large tree, few are in files that know the scope.
            let narrow = |name: &str, postings: &mut Vec<Posting>| {
                let scopes =
                    if name.eq_ignore_ascii_case(asked.last_part()) { scopes } else { &[] };
                for scope in scopes {
                    if postings.chunk_by(|a, b| a.scope == b.scope).nth(FEW_SCOPES).is_none() {
                        break;
                    }
                    let mut holders = FileSet::default();
                    for (_, known) in self.postings(scope)?.iter() {
                        known.iter().for_each(|posting| holders.insert(posting.file));
                    }
                    postings.retain(|posting| holders.contains(posting.file));
                }
                if search.skips_repeats {
                    *postings = self.without_repeats(postings, &search.files)?;
                }
                Ok(())
            };
            collector.add_leads_among(&names, narrow, judge)?;
            collector.finish_by_name(judge)
        };

        let worst = if search.exact_only {
            MatchKind::CaseInsensitiveShortName
        } else {
            MatchKind::PartlyQualifiedInAnyCase
        };
        // `Entry::Entry` says nothing that `Entry` does not.
        let is_telling = |part: &&str| !part.eq_ignore_ascii_case(asked.last_part());
        let mut scopes: Vec<&str> = asked.scope_parts().take(3).collect();
        scopes.sort_by_key(|part| !is_telling(part));
        let mut found = by_own_name(&scopes, &|scope, name| {
            asked.fits_whole(scope, name).filter(|fit| *fit <= worst)
        })?;
        if found.total == 0 && asked.is_qualified() && !search.exact_only {
            found = by_own_name(&[], &|scope, name| {
                asked.fits_with_scopes_left_out(scope, name).then_some(MatchKind::ScopesLeftOut)
            })?;
        }
        Ok(found)
    }

    /// Keeps the first few by path of each origin, for those are what a ranking would choose.
    fn without_repeats(&self, postings: &[Posting], files: &FileFilter) -> Result<Vec<Posting>> {
        let (mut kept, mut counts) = (Vec::new(), BTreeMap::new());
        for &posting @ Posting { scope, file, kind } in postings {
            let repeats = |it: Kind| it == Kind::Namespace || it.is_forward_declaration();
            if kind.is_some_and(repeats) && self.summary.is_in_order(file) {
                if counts.get(&(scope, kind, Origin::Project)).is_some_and(|it| *it >= FEW_REPEATS)
                {
                    continue;
                }
                let is_wanted = |path: &RelativePath| files.accepts(path);
                let Some(path) = self.path(file)?.filter(is_wanted) else { continue };
                let count = counts.entry((scope, kind, path.origin())).or_insert(0);
                *count += 1;
                if *count > FEW_REPEATS {
                    continue;
                }
            }
            kept.push(posting);
        }
        Ok(kept)
    }

    pub fn find(&self, search: &NameSearch) -> Result<Matches> {
        let found = self.find_whole(search)?;
        if found.total > 0 || search.exact_only {
            return Ok(found);
        }
        let (asked, container) =
            (AskedName::new(search.text), search.container.map(AskedName::new));
        let admits = |kind: Kind, scope: &str, name: &str| {
            search.admits(&asked, container.as_ref(), kind, scope, name)
        };
        let collector = |order| Collector::new(self, &search.files, order, search.limit);
        let order =
            if matches!(search.order, Order::ByPlace) { Order::ByFit } else { search.order };
        let candidates = |fit: MatchKind| -> Result<Option<Collector>> {
            let Some(container) = &container else { return Ok(None) };
            let mut collector = collector(order);
            let is_it =
                |scope: &str, name: &str| ends_with_scope(&qualify(scope, name), &container.whole);
            collector.add_leads(&[container.last_part()], |kind, scope, name| {
                (kind.is_none() && is_it(scope, name)).then_some(fit)
            })?;
            Ok(Some(collector))
        };
        let fit = MatchKind::QualifiedNameSubstring;
        let judge = |kind: Option<Kind>, scope: &str, name: &str| match kind {
            Some(kind) => {
                (admits(kind, scope, name) && asked.is_part_of(scope, name)).then_some(fit)
            }
            None => asked.is_part_of(&qualify(scope, name), "").then_some(fit),
        };
        let by_part = match candidates(fit)? {
            Some(members) => members,
            None => {
                let part = asked
                    .whole
                    .rsplit(':')
                    .find(|part| !part.is_empty())
                    .filter(|_| !asked.written.contains(' '));
                let part = part.unwrap_or_else(|| {
                    asked
                        .whole
                        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                        .max_by_key(|part| part.len())
                        .unwrap_or_default()
                });
                self.leads_by_part(
                    collector(order),
                    &NameFilter::holding(&[part], &|_, _| true),
                    judge,
                )?
            }
        };
        let found = by_part.finish_by_name(judge)?;
        if found.total > 0 {
            return Ok(found);
        }

        let fit = MatchKind::SignatureSubstring;
        let by_signature = candidates(fit)?
            .map_or_else(|| self.leads_by_signature(collector(order), &asked.written), Ok)?;
        let mut page = by_signature.finish(|entity| {
            let mut texts = std::iter::once(&entity.signature)
                .chain(entity.data.as_ref().map(|data| &data.type_text));
            (admits(entity.kind, entity.container(), &entity.name)
                && texts.any(|text| contains_in_any_case(text, &asked.written)))
            .then_some(fit)
        })?;
        page.is_complete &= found.is_complete;
        Ok(page)
    }

    /// Symbols whose name or container fits; failing that, whose path or signature does.
    pub fn find_by_glob(&self, glob: &Glob, limit: usize) -> Result<Matches> {
        let (fit, collector) = (MatchKind::QualifiedNameSubstring, || {
            Collector::new(self, &FileFilter::All, Order::ByFit, limit)
        });
        let judge = |kind: Option<Kind>, scope: &str, name: &str| {
            let fits = || {
                glob.matches(name)
                    || !scope.is_empty()
                        && (glob.matches(scope)
                            || glob.may_end_with(name) && glob.matches(&qualify(scope, name)))
            };
            let may_hold_one = || glob.may_start_with(&format!("{}::", qualify(scope, name)));
            kind.map_or_else(may_hold_one, |kind| !kind.is_data() && fits()).then_some(fit)
        };
        let part = glob.longest_literal(|letter| letter == ':');
        let admits = |name: &str, is_scope| match glob.starts_with(part) {
            true => glob.may_start_with(name) && is_scope || glob.matches(name),
            false => is_scope || glob.may_end_with(name),
        };
        let start = if glob.starts_with(part) { part } else { "" };
        let filter = NameFilter { start, ..NameFilter::holding(&[part], &admits) };
        let by_name = self.leads_by_part(collector(), &filter, judge)?;
        let found = by_name.finish_by_name(judge)?;
        if found.total > 0 {
            return Ok(found);
        }
        let mut by_text = self.leads_by_signature(collector(), glob.longest_literal(|_| false))?;
        by_text
            .add_files(self.files_where(|path| glob.matches(path))?.into_iter().map(|(id, _)| id));
        by_text.is_complete &= found.is_complete;
        by_text.finish(|entity| {
            (!entity.kind.is_data()
                && (glob.matches(entity.path().as_str()) || glob.matches(&entity.signature)))
            .then_some(fit)
        })
    }

    /// What is declared directly in a class, enum or namespace, by path and line.
    pub fn declared_in(
        &self,
        container: &str,
        admits: impl Fn(&Entity) -> bool,
    ) -> Result<Matches> {
        const MOST_MEMBERS: usize = 50_000;
        let (container, fit) = (AskedName::new(container), MatchKind::ExactShortName);
        let mut collector = Collector::new(self, &FileFilter::All, Order::ByPlace, MOST_MEMBERS);
        let is_it = |scope: &str| ends_with_scope(scope, &container.whole);
        collector.add_leads(&[container.last_part()], |kind, scope, name| {
            (kind.is_none() && is_it(&qualify(scope, name))).then_some(fit)
        })?;
        collector.finish(|entity| (admits(entity) && is_it(entity.container())).then_some(fit))
    }

    /// The data directly in a class, enum or namespace, by line and name.
    pub fn members(&self, container: &str, limit: usize) -> Result<Page<Entity>> {
        let found = self.declared_in(container, |entity| entity.kind.is_data())?;
        let mut members: Vec<Entity> = found.items.into_iter().map(|(_, entity)| entity).collect();
        members.sort_by(|a, b| (a.lines.start_line, &a.name).cmp(&(b.lines.start_line, &b.name)));
        members.truncate(limit);
        Ok(Page { items: members, total: found.total, is_complete: found.is_complete })
    }

    fn leads_by_part<'a>(
        &self,
        mut collector: Collector<'a>,
        filter: &NameFilter,
        judge: impl Fn(Option<Kind>, &str, &str) -> Option<MatchKind>,
    ) -> Result<Collector<'a>> {
        let (names, is_complete) = self.names_matching(filter)?;
        collector.is_complete &= is_complete;
        collector.add_leads(&names, judge)?;
        Ok(collector)
    }

    fn leads_by_signature<'a>(
        &self,
        mut collector: Collector<'a>,
        part: &str,
    ) -> Result<Collector<'a>> {
        let (pattern, among) =
            (in_any_case(part)?, self.files_with_words(&required_words(part, false, Case::Any))?);
        let (mut files, mut bytes_read) = (Vec::new(), 0);
        self.scan_signatures(among.as_deref(), |file, bytes| {
            files.extend(pattern.is_match(bytes).then_some(file));
            bytes_read += bytes.len();
            if bytes_read < MOST_SIGNATURE_BYTES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        collector.is_complete &= bytes_read < MOST_SIGNATURE_BYTES;
        collector.add_files(files);
        Ok(collector)
    }
}

fn in_any_case(text: &str) -> Result<Regex> {
    Ok(RegexBuilder::new(&regex::escape(text)).case_insensitive(true).unicode(false).build()?)
}
