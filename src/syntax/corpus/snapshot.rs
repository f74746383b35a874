//! A file's facts as text that a person can review: one fact to a line, in source order.

use crate::syntax::Dialect;
use crate::syntax::body::Body;
use crate::syntax::facts::{DataDetails, Declaration, Facts, Initializer, Lines, UsingKind};

pub fn render(facts: &Facts) -> String {
    let exported = |is_exported: bool| if is_exported { "exported " } else { "" };
    let one_line = |line: u32| Lines::new(line, line);
    let module = &facts.module;
    let mut rows: Vec<(Lines, String)> = Vec::new();
    rows.extend(module.global_fragment.map(|line| (one_line(line), "global fragment".into())));
    rows.extend(module.private_fragment.map(|line| (one_line(line), "private fragment".into())));
    let unit_kind: &str = module.unit_kind().into();
    rows.extend(
        module
            .declaration
            .iter()
            .zip(module.full_name())
            .map(|(own, name)| (own.lines, format!("{unit_kind} {name}"))),
    );
    rows.extend(module.imports.iter().map(|import| {
        (import.lines, format!("{}import {}", exported(import.exported), import.resolved))
    }));
    rows.extend(facts.includes.iter().map(|include| {
        (one_line(include.line), format!("include {}  |  {}", include.target, include.text()))
    }));
    for declaration in &facts.declarations {
        let (kind, name) = (declaration.kind.name(), facts.qualified_name(declaration));
        let details = declaration.data.as_ref().map(describe).unwrap_or_default();
        rows.push((
            declaration.lines,
            format!(
                "{}{kind} {name}{details}  |  {}",
                exported(declaration.exported),
                declaration.signature
            ),
        ));
    }
    for using in facts
        .usings
        .iter()
        .filter(|using| matches!(using.kind, UsingKind::Declaration | UsingKind::Directive))
    {
        rows.push((
            using.lines,
            format!(
                "using {}{}",
                if using.kind == UsingKind::Directive { "namespace " } else { "" },
                using.target
            ),
        ));
    }
    rows.extend(facts.diagnostics.iter().map(|problem| {
        (problem.lines.unwrap_or_default(), format!("diagnostic {}", problem.code.name()))
    }));
    rows.sort_by_key(|(lines, _)| lines.start_line);
    rows.iter()
        .map(|(lines, text)| {
            format!("{:<7} {text}\n", format!("{}-{}", lines.start_line, lines.end_line))
        })
        .collect()
}

/// What `body.scm` finds in each body, initialiser and macro of `source`, before any name is looked up.
pub fn render_bodies(facts: &Facts, source: &str, dialect: &Dialect) -> String {
    let mut text = String::new();
    for declaration in &facts.declarations {
        let Some(code) = declaration.code else { continue };
        let body = Body::of(declaration, &source[code.range()], dialect);
        let sites = body.sites.iter().map(|it| (it.line, it.role.into(), it.text.as_str()));
        let flow = body.flow.iter().map(|&(keyword, line)| (line, "flow", keyword));
        let mut rows: Vec<(u32, &str, &str)> = sites.chain(flow).collect();
        rows.sort_by_key(|(line, ..)| *line);
        // An initialiser is parsed as the value of a local of that name.
        let locals: Vec<&str> =
            body.locals.iter().map(|it| &*it.name).filter(|it| *it != "_").collect();
        if rows.is_empty() && locals.is_empty() {
            continue;
        }
        text += &facts.qualified_name(declaration);
        if !locals.is_empty() {
            text += &format!("  |  locals {}", locals.join(" "));
        }
        text.push('\n');
        let first_line = declaration.lines.start_line + code.line_offset;
        for (line, role, written) in rows {
            text += &format!("  {:<5} {role} {written}\n", first_line + line);
        }
    }
    text
}

/// The structure of each declaration, and the friends and macro calls, each after the place of its name.
pub fn render_structure(facts: &Facts) -> String {
    let mut rows: Vec<(u32, u32, String)> = Vec::new();
    for declaration in &facts.declarations {
        let text = format!("{}{}", facts.qualified_name(declaration), structure_of(declaration));
        rows.push((declaration.name_line(), declaration.name_offset.column, text));
    }
    for (kind, all) in
        [("friend", &facts.mentions.friends), ("macro call", &facts.mentions.macro_calls)]
    {
        for it in all {
            let scope = &facts.scopes[it.scope as usize];
            let place = if scope.is_empty() { String::new() } else { format!(" in {scope}") };
            rows.push((it.lines.start_line, it.column, format!("{kind} {}{place}", it.name)));
        }
    }
    rows.sort_by_key(|(line, column, _)| (*line, *column));
    let row = |(line, column, text): (u32, u32, String)| {
        let condition =
            facts.conditions.at(line).map(|it| format!("  |  #if {it}")).unwrap_or_default();
        format!("{:<7} {text}{condition}\n", format!("{line}:{column}"))
    };
    rows.into_iter().map(row).collect()
}

fn structure_of(declaration: &Declaration) -> String {
    let parts = &declaration.parts;
    let flags: Vec<&str> = declaration.flags.iter().map(Into::into).collect();
    let mut text =
        if flags.is_empty() { String::new() } else { format!("  |  {}", flags.join(" ")) };
    let single = [
        ("", &parts.template),
        ("arguments ", &parts.template_arguments),
        ("type ", &parts.written_type),
        ("", &parts.parameters),
        ("", &parts.requires),
    ];
    for (label, part) in single.into_iter().chain(parts.bases.iter().map(|base| ("base ", base))) {
        let written = declaration.text_of(part);
        if !written.is_empty() {
            text += &format!("  |  {label}{written}");
        }
    }
    text
}

fn describe(data: &DataDetails) -> String {
    let storage: String =
        data.storage.iter().map(|&word| format!("{} ", <&str>::from(word))).collect();
    let initializer = match data.initializer_kind {
        Initializer::None => "",
        Initializer::Equals => " =",
        Initializer::Brace => " {}",
        Initializer::Paren => " ()",
    };
    format!(" : {storage}{}{initializer}", data.type_text)
}
