//! The places at which other files include a list or a file of definitions, and what those places give it.

use std::rc::Rc;
use std::sync::Arc;

use super::file_macros::FileMacros;
use super::includes::FileNames;
use super::library::Library;
use super::ranking::SETTINGS;
use crate::base::memo::Memo;
use crate::project::RelativePath;
use crate::store::FileId;
use crate::syntax::expand::{Definition, Macros, Usage, holds};
use crate::syntax::facts::{Conditions, Declaration, Facts, Flag, IncludeKind, Kind};
use crate::syntax::has_header_name;

/// A list is read at this many of its includes, the nearest first.
const MOST_CONTEXTS: usize = 32;
/// A host may be a list itself.
const DEEPEST: usize = 3;
const MOST_KEPT_HOSTS: usize = 64;

/// A guarded header means the same wherever it is included.
pub fn may_be_guest(path: &RelativePath, is_guarded: bool) -> bool {
    !(is_guarded && has_header_name(path.name()))
}

pub struct Host {
    /// With only the declarations that hold an include.
    facts: Facts,
    macros: Rc<FileMacros>,
    /// Where it is included in turn.
    context: Context,
}

/// One place that includes a file.
#[derive(Clone, Default)]
pub struct Context {
    /// C++ that opens the scope of the place, and that closes it.
    pub opening: String,
    pub closing: &'static str,
    pub scope: String,
    /// The innermost first.
    pub hosts: Vec<FileId>,
    /// Those of each host, with the line of its include.
    pub macros: Vec<(Rc<FileMacros>, u32)>,
    /// The place is in a body or a value.
    pub is_in_code: bool,
}

impl Library<'_> {
    /// The placed includes of the file, each as its host with the index of the include. The nearest come first.
    pub fn includes_of_guest(&self, path: &RelativePath) -> Vec<(FileId, usize)> {
        let mut found = Vec::new();
        for host in self.or_note(self.sources.hosts(path.name())) {
            let Some(from) = self.path_to_read(host) else { continue };
            for (index, include) in self
                .or_note(self.sources.links(host))
                .iter()
                .flat_map(|it| it.includes.iter().enumerate())
            {
                let means_it = || {
                    self.included_files(&from, &include.target, include.kind == IncludeKind::Quote)
                        .iter()
                        .any(|it| it.1 == *path)
                };
                if include.is_placed
                    && include.file_name().eq_ignore_ascii_case(path.name())
                    && means_it()
                {
                    found.push((
                        std::cmp::Reverse(from.shared_folders(path)),
                        from.clone(),
                        index,
                        host,
                    ));
                }
            }
        }
        found.sort();
        found.into_iter().take(MOST_CONTEXTS).map(|(_, _, index, host)| (host, index)).collect()
    }

    pub fn contexts_of(&self, path: &RelativePath, is_guarded: bool) -> Vec<Context> {
        self.contexts(path, is_guarded, 0, &mut Vec::new())
    }

    pub(super) fn contexts(
        &self,
        path: &RelativePath,
        is_guarded: bool,
        depth: usize,
        consulted: &mut Vec<String>,
    ) -> Vec<Context> {
        if depth == DEEPEST || !may_be_guest(path, is_guarded) {
            return Vec::new();
        }
        // The settings choose between namesakes.
        consulted.extend(
            (!self.or_note(self.sources.hosts(path.name())).is_empty()).then(|| SETTINGS.into()),
        );
        let context = |(file, index): (FileId, usize)| {
            let host = self.host(file, depth + 1)?;
            Some(host.context_at(file, host.facts.includes.get(index)?.line))
        };
        self.includes_of_guest(path).into_iter().filter_map(context).collect()
    }

    /// It is derived anew, since what is stored of it may be waiting to be derived.
    fn host(&self, file: FileId, depth: usize) -> Option<Rc<Host>> {
        self.hosts.clear_beyond(MOST_KEPT_HOSTS);
        self.hosts.get(&(file, depth), || {
            let (source, text) = self.sources.text(&self.path_to_read(file)?)?;
            let alone = self.read(&text, &source.reading.dialect);
            let context = self
                .contexts(&source.path, alone.is_guarded, depth, &mut Vec::new())
                .into_iter()
                .next()
                .unwrap_or_default();
            let mut facts =
                self.derive_within(&source, &alone, || Some(&text), depth).applied_to(alone);
            let macros = Rc::new(FileMacros::of(&facts, facts.declarations.iter()));
            let includes = &facts.includes;
            facts.declarations.retain(|it| {
                let next = includes.partition_point(|include| include.line <= it.lines.start_line);
                includes.get(next).is_some_and(|include| is_around(it, include.line))
            });
            facts.declarations.shrink_to_fit();
            Some(Rc::new(Host { macros, facts, context }))
        })
    }
}

impl Host {
    fn context_at(&self, file: FileId, line: u32) -> Context {
        let mut context = self.context.clone();
        context.hosts.insert(0, file);
        context.macros.insert(0, (self.macros.clone(), line));
        let Some(index) = self.facts.declarations.iter().rposition(|it| is_around(it, line)) else {
            return context;
        };
        let around = &self.facts.declarations[index];
        let key = match around.kind {
            Kind::Namespace => "namespace",
            Kind::Enum if around.has(Flag::Scoped) => "enum class",
            Kind::Enum => "enum",
            kind if kind.is_class() => "struct",
            _ => return Context { is_in_code: true, ..context },
        };
        // A scope's name is the same whether classes or namespaces make it up.
        let (outer, has_name) = (self.facts.scope_of(around), !around.name.starts_with('<'));
        let name = if has_name { &around.name } else { "" };
        let opening =
            if outer.is_empty() { "extern \"C++\"".into() } else { format!("namespace {outer}") };
        context.opening = format!("{opening} {{ {key} {name} {{\n");
        context.closing = "\n}; }";
        context.scope =
            if has_name { self.facts.qualified_name(around).into() } else { outer.into() };
        context.is_in_code = false;
        context
    }
}

fn is_around(declaration: &Declaration, line: u32) -> bool {
    let Declaration { lines, kind, .. } = declaration;
    lines.start_line < line && line < lines.end_line && *kind != Kind::Macro
}

impl Macros for Context {
    fn definition(&self, name: &str, usage: Usage) -> Option<Arc<Definition>> {
        let found = self.macros.iter().find_map(|(macros, line)| macros.at(name, *line).pop());
        found.map(|it| it.definition).filter(|it| usage.is_called || !it.is_function_like())
    }
}

/// Whether a line counts in `context`. A generated file has one section for each macro that a host may define.
pub(super) fn live_lines<'a>(
    conditions: &'a Conditions,
    context: &'a Context,
    all: &'a [Context],
) -> impl Fn(u32) -> bool + use<'a> {
    let by_arm = Memo::default();
    move |line| {
        let is_switch =
            |name: &str| all.iter().flat_map(|it| &it.macros).any(|(macros, _)| macros.has(name));
        let is_live = || {
            conditions.at(line).is_none_or(|test| holds(&test, context, &is_switch) != Some(false))
        };
        all.len() == 1 || by_arm.get_owned(conditions.arm_at(line), is_live)
    }
}
