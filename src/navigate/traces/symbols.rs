//! The project's declarations that a name in a trace stands for.

use anyhow::Result;
use foldhash::HashSet;

use super::lines::Role;
use super::names::TracedName;
use super::{Frame, Inexact};
use crate::navigate::{Entity, Symbol, View, Wanted};
use crate::project::RelativePath;
use crate::syntax::facts::{Flag, Kind, Lines, split_scope};
use crate::syntax::text::terms::parts;

const MOST_DECLARATIONS: usize = 50;

impl View<'_> {
    /// Nothing if the project has no such name. `files` are those that the frame's path may mean.
    pub(super) fn frames_of_name(
        &self,
        traced: &TracedName,
        role: Role,
        line: Option<u32>,
        files: &[RelativePath],
    ) -> Result<Vec<Frame>> {
        let symbols = self.symbols_traced_as(traced, line.is_some() || !files.is_empty())?;
        let at = |it: &Entity, doubt| Frame::At {
            path: it.path().clone(),
            line: it.lines.start_line,
            doubt: Some(doubt),
        };
        if symbols.is_empty() {
            let class = self.class_of_member(traced)?;
            return Ok(class.iter().map(|it| at(it.main(), Inexact::UnwrittenMember)).collect());
        }
        let mut places: Vec<&Entity> = symbols.iter().flat_map(Symbol::definitions).collect();
        if role == Role::Undefined || places.is_empty() {
            let doubt =
                if role == Role::Undefined { Inexact::NotLinked } else { Inexact::OnlyDeclared };
            return Ok(symbols
                .iter()
                .take(MOST_DECLARATIONS)
                .map(|it| at(&it.declarations[0], doubt))
                .collect());
        } else if role == Role::Duplicate {
            return Ok(places
                .iter()
                .take(MOST_DECLARATIONS)
                .map(|it| at(it, Inexact::LinkedTwice))
                .collect());
        }
        let mut prefer = |test: &dyn Fn(&Entity) -> bool| {
            if places.iter().any(|it| test(it)) {
                places.retain(|it| test(it));
            }
        };
        let line_in = |it: &Entity| line.filter(|&line| it.lines.contains(Lines::new(line, line)));
        prefer(&|it| it.kind.is_callable());
        prefer(&|it| files.contains(it.path()));
        prefer(&|it| line_in(it).is_some());
        // A symbol spells its types without their aliases, so `string` is only a part of `basic_string`.
        let shared = |it: &Entity| {
            shared_parts(
                it.text_of(&it.parts.parameters),
                traced.parameters.as_deref().unwrap_or_default(),
            )
        };
        let most = places.iter().map(|it| shared(it)).max();
        places.retain(|it| Some(shared(it)) == most);
        Ok(vec![match (&places[..], line_in(places[0])) {
            ([only], Some(line)) => Frame::At { path: only.path().clone(), line, doubt: None },
            ([only], None) => {
                at(only, if line.is_some() { Inexact::OtherLine } else { Inexact::NoLine })
            }
            _ => Frame::OneOf(
                places
                    .iter()
                    .map(|it| (it.path().clone(), line_in(it).unwrap_or(it.lines.start_line)))
                    .collect(),
            ),
        }])
    }

    /// With `may_lack_scope`, the name may be a method's own, as debug information has it for inlined code.
    fn symbols_traced_as(&self, traced: &TracedName, may_lack_scope: bool) -> Result<Vec<Symbol>> {
        for name in spellings(&traced.name) {
            let query = format!("{name}{}", traced.parameters.as_deref().unwrap_or_default());
            let mut symbols: Vec<Symbol> = self
                .named(&query, &Wanted::default())?
                .items
                .into_iter()
                .map(|it| it.symbol)
                .collect();
            let (scope, own) = split_scope(&name);
            let is_spelt_so = |it: &Entity| {
                it.kind == Kind::Test || it.name.replace(' ', "") == own.replace(' ', "")
            };
            symbols.retain(|it| {
                is_spelt_so(it.main()) && !matches!(it.main().kind, Kind::Macro | Kind::Namespace)
            });
            if symbols.iter().any(|it| it.name() == name) {
                symbols.retain(|it| it.name() == name);
            } else if scope.is_empty() && !may_lack_scope {
                // An `extern "C"` function has no scope in its symbol, wherever it is declared.
                symbols.retain(|it| {
                    it.main().kind == Kind::Test
                        || it.main().kind.is_callable()
                            && !it.declarations[0].has(Flag::InClass)
                            && traced.parameters.is_none()
                });
            } else if scope.starts_with("std::") || scope == "std" {
                symbols.clear();
            }
            if !symbols.is_empty() {
                return Ok(symbols);
            }
        }
        Ok(Vec::new())
    }

    /// The compiler writes some members, and a generator such as moc others.
    fn class_of_member(&self, traced: &TracedName) -> Result<Option<Symbol>> {
        let scope = split_scope(&traced.name).0;
        if scope.is_empty() {
            return Ok(None);
        }
        let classes = self.named(scope, &Wanted::default())?.items.into_iter().map(|it| it.symbol);
        Ok(classes.into_iter().find(|it| it.main().kind.is_class() && it.name() == scope))
    }
}

/// The names in the source that could give this symbol, the likeliest first.
fn spellings(name: &str) -> Vec<String> {
    let mut names = vec![name.to_owned()];
    if let Some(class) = name.strip_suffix("_Test::TestBody").map(|it| split_scope(it).1) {
        names.extend(
            class
                .match_indices('_')
                .map(|(at, _)| format!("{}.{}", &class[..at], &class[at + 1..])),
        );
    }
    // Mach-O and 32-bit Windows put an underscore before a C name.
    let imported = name.strip_prefix("__imp_");
    names.extend(
        imported.into_iter().chain(imported.unwrap_or(name).strip_prefix('_')).map(String::from),
    );
    names
}

fn shared_parts(written: &str, traced: &str) -> usize {
    let parts =
        |text: &str| parts(text.as_bytes()).map(|at| text[at].to_owned()).collect::<HashSet<_>>();
    parts(written).intersection(&parts(traced)).count()
}
