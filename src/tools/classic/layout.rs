//! Where the parser found each scope, head and body, to the column. Needs the spans of a fresh parse.

use serde::Serialize;

use crate::syntax::facts::{Declaration, Facts, Fragment, Kind, Lines, Span};
use crate::syntax::text::lines::LineTable;

/// 1-based and inclusive.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Range {
    #[serde(flatten)]
    pub lines: Lines,
    pub start_column: u32,
    pub end_column: u32,
}

impl Range {
    pub fn new(table: &LineTable, span: Span) -> Self {
        Self {
            lines: table.lines(span),
            start_column: table.column(span.start),
            end_column: table.column(span.end.saturating_sub(1).max(span.start)),
        }
    }
}

/// One entry of any of the three lists, without its range.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LayoutEntry<'a> {
    #[serde(flatten)]
    named: Option<Named<'a>>,
    qualified_name: String,
    #[serde(flatten)]
    event: Option<LayoutEvent<'a>>,
    /// What the compact form leaves out.
    #[serde(flatten)]
    pub detail: Option<Detail>,
}

#[derive(Serialize)]
struct Named<'a> {
    kind: &'static str,
    name: &'a str,
}

#[derive(Serialize)]
struct LayoutEvent<'a> {
    signature: &'a str,
    fragment: Fragment,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Detail {
    Scope {
        open_brace_line: Option<u32>,
        close_line: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        exported: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        template_target_kind: Option<Kind>,
        #[serde(skip_serializing_if = "Option::is_none")]
        template_specialization_kind: Option<&'static str>,
    },
    Body {
        signature_range: Range,
        body_range: Range,
        inner_body_range: Option<Lines>,
    },
}

pub struct Layout<'a> {
    pub facts: &'a Facts,
    pub text: &'a str,
    pub table: LineTable<'a>,
}

impl<'a> Layout<'a> {
    pub fn new(facts: &'a Facts, text: &'a str) -> Self {
        Self { facts, text, table: LineTable::new(text) }
    }

    pub fn scope_intervals(&self) -> Vec<(Range, LayoutEntry<'a>)> {
        let scopes = self.facts.symbols().filter(|symbol| symbol.spans.body.is_some());
        scopes.map(|symbol| self.entry(symbol, None, self.braces(symbol, false))).collect()
    }

    pub fn structural_events(&self) -> Vec<(Range, LayoutEntry<'a>)> {
        let module = &self.facts.module;
        let event = |signature: &'a str, line: u32| {
            Some(LayoutEvent { signature, fragment: module.fragment_at(line) })
        };
        let statement = |kind, name: &'a str, text: &'a str, range: Range, exported: bool| {
            let detail = Detail::Scope {
                open_brace_line: None,
                close_line: None,
                exported: Some(exported),
                template_target_kind: None,
                template_specialization_kind: None,
            };
            (
                range,
                LayoutEntry {
                    named: Some(Named { kind, name }),
                    qualified_name: name.into(),
                    event: event(text, range.lines.start_line),
                    detail: Some(detail),
                },
            )
        };
        let range = |span| Range::new(&self.table, span);
        let fragment = |kind, text: &'a str, line: Option<u32>| {
            let end_column = self.table.text(line?)?.trim_end().chars().count() as u32;
            Some(statement(
                kind,
                "",
                text,
                Range { lines: Lines::new(line?, line?), start_column: 1, end_column },
                false,
            ))
        };
        let mut events: Vec<_> = self
            .facts
            .symbols()
            .map(|symbol| {
                self.entry(
                    symbol,
                    event(&symbol.signature, symbol.lines.start_line),
                    self.braces(symbol, true),
                )
            })
            .collect();
        events.extend(module.declaration.iter().map(|own| {
            statement("module_declaration", &own.name, &own.text, range(own.span), own.exported)
        }));
        events.extend(module.imports.iter().map(|import| {
            statement(
                "import_declaration",
                &import.resolved,
                &import.text,
                range(import.span),
                import.exported,
            )
        }));
        events.extend(fragment("global_module_fragment", "module;", module.global_fragment));
        events.extend(fragment(
            "private_module_fragment",
            "module :private;",
            module.private_fragment,
        ));
        events.sort_by_key(|(range, _)| (range.lines.start_line, range.start_column));
        events
    }

    pub fn function_bodies(&self) -> Vec<(Range, LayoutEntry<'a>)> {
        let body = |function: &'a Declaration| {
            let body_range = Range::new(&self.table, function.spans.body?);
            let inner_body_range =
                Some(Lines::new(body_range.lines.start_line + 1, body_range.lines.end_line - 1))
                    .filter(|lines| lines.count() > 0);
            let detail = Detail::Body {
                signature_range: Range::new(&self.table, function.spans.head),
                body_range,
                inner_body_range,
            };
            let (range, entry) = self.entry(function, None, detail);
            Some((range, LayoutEntry { named: None, ..entry }))
        };
        self.facts.symbols().filter(|symbol| symbol.kind.is_callable()).filter_map(body).collect()
    }

    /// `primary`, `explicit_specialization` or `partial_specialization`.
    pub fn template_kind(&self, symbol: &Declaration) -> Option<&'static str> {
        let between =
            |start: u32, end: u32| self.text.get(start as usize..end as usize).unwrap_or_default();
        let header = symbol.spans.template?;
        let mut after_name = between(header.end, symbol.spans.head.end)
            .split(symbol.name.as_str())
            .nth(1)
            .unwrap_or_default()
            .chars();
        Some(
            match between(header.start, header.end).split_whitespace().collect::<String>().as_str()
            {
                "template<>" => "explicit_specialization",
                _ if symbol.kind.is_class()
                    && after_name.find(|letter| !letter.is_whitespace()) == Some('<') =>
                {
                    "partial_specialization"
                }
                _ => "primary",
            },
        )
    }

    fn entry(
        &self,
        symbol: &'a Declaration,
        event: Option<LayoutEvent<'a>>,
        detail: Detail,
    ) -> (Range, LayoutEntry<'a>) {
        let (named, qualified_name) = (
            Some(Named { kind: symbol.kind.name(), name: &symbol.name }),
            self.facts.qualified_name(symbol).into_owned(),
        );
        (
            Range::new(&self.table, symbol.spans.whole),
            LayoutEntry { named, qualified_name, event, detail: Some(detail) },
        )
    }

    fn braces(&self, symbol: &Declaration, is_event: bool) -> Detail {
        let body = symbol.spans.body.map(|body| self.table.lines(body));
        let template_specialization_kind = self.template_kind(symbol).filter(|_| is_event);
        Detail::Scope {
            open_brace_line: body.map(|body| body.start_line),
            close_line: body.map(|body| body.end_line),
            exported: is_event.then_some(symbol.exported),
            template_target_kind: template_specialization_kind.map(|_| symbol.kind),
            template_specialization_kind,
        }
    }
}
