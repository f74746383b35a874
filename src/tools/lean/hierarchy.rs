//! `cpp_hierarchy`

use std::collections::HashMap;

use anyhow::Result;

use super::QueryArguments;
use super::answer::{Answer, Row, RowRole, Style};
use super::coverage::shortfall;
use super::subject;
use crate::navigate::{Entity, LocalRelative, Relative, View};
use crate::project::RelativePath;
use crate::store::EntityId;
use crate::syntax::facts::{Kind, Lines, split_scope};

const DEEPEST: usize = 64;

pub fn run(view: &View, arguments: &QueryArguments) -> Result<Answer> {
    super::recent::remembered(view, "hierarchy", arguments, || answer(view, arguments))
}

fn answer(view: &View, arguments: &QueryArguments) -> Result<Answer> {
    let admits = |it: Kind| it.is_class() || it.is_alias() || it.is_callable() && it != Kind::Test;
    let query = arguments.query.trim();
    let mut subject = match subject::subject(view, query, "class or method", admits)? {
        Ok(subject) => subject,
        Err(instead) if instead.is_miss => {
            return Ok(of_outside_base(view, query)?.unwrap_or(instead));
        }
        Err(instead) => return Ok(instead),
    };
    let is_method = subject.symbols[0].main().kind.is_callable();
    let headings =
        if is_method { ["Overrides:", "Overridden by:"] } else { ["Bases:", "Derived:"] };
    let (mut answer, mut counts) = (Answer::default(), [0, 0]);
    answer.notes.extend(subject.limit_overloads());
    for symbol in &subject.symbols {
        let top = &symbol.declarations[0];
        let hierarchy = view.hierarchy(top)?;
        let namespace = if is_method { split_scope(top.container()).0 } else { top.container() };
        let relatives = hierarchy.above.iter().chain(&hierarchy.below).map(|it| &it.entity);
        let methods: Vec<_> = relatives.chain([top]).filter(|_| is_method).collect();
        let mut tree = Tree {
            bodies: methods.iter().map(|it| it.id()).zip(view.definitions(&methods)?).collect(),
            rows: &mut answer.rows,
            prefix: format!("{namespace}::"),
            last_path: None,
        };
        let row = Row::symbol(0, top);
        let row = if is_method {
            row.declaring(top, &top.local_name())
        } else {
            row.with(Style::Name, top.local_name())
        };
        tree.push(row, top);
        for ((relatives, heading), count) in
            [&hierarchy.above, &hierarchy.below].into_iter().zip(headings).zip(&mut counts)
        {
            *count += relatives.len();
            tree.rows.extend((!relatives.is_empty()).then(|| Row::heading(heading)));
            let is_first =
                |it: &&Relative| !relatives.iter().any(|other| other.entity.is(&it.through));
            tree.branch(relatives, relatives.iter().filter(is_first).collect(), 1);
        }
        counts[1] += hierarchy.local.len();
        if !hierarchy.local.is_empty() {
            answer.rows.push(Row::heading("In local classes:"));
        }
        answer.rows.extend(hierarchy.local.iter().map(local_row));
        if !hierarchy.outside_bases.is_empty() {
            answer.notes.push(format!(
                "Bases that were not found in the project: {}",
                hierarchy.outside_bases.join(", ")
            ));
        }
        answer.notes.extend(shortfall(&hierarchy.coverage));
    }
    answer.title = match is_method {
        true => format!("{}: overrides {}, overridden by {}", subject.name(), counts[0], counts[1]),
        false => format!("{}: {} above, {} derived", subject.name(), counts[0], counts[1]),
    };
    answer.notes.extend(subject.note);
    Ok(answer)
}

fn local_row(LocalRelative { function, name, line }: &LocalRelative) -> Row {
    Row::new(RowRole::Symbol, 1)
        .named(name)
        .at(function.path(), Some(Lines::new(*line, *line)))
        .with(Style::Name, name)
        .with(Style::Path, format!(" {}", function.path()))
        .with(Style::Number, format!(":{line}"))
        .remark(format!("in {}", function.local_name()))
}

/// Nothing if no class of the project names such a base.
fn of_outside_base(view: &View, name: &str) -> Result<Option<Answer>> {
    let hierarchy = view.hierarchy_of_outside_base(name)?;
    let below = &hierarchy.below;
    if below.is_empty() {
        return Ok(None);
    }
    let mut answer =
        Answer::new(format!("{name}, which the project does not define: {} derived", below.len()));
    answer
        .notes
        .push("Classes that derive from it through another outside class are not found.".into());
    answer.notes.extend(shortfall(&hierarchy.coverage));
    answer.rows.push(Row::heading("Derived:"));
    let mut tree = Tree {
        bodies: HashMap::new(),
        rows: &mut answer.rows,
        prefix: String::new(),
        last_path: None,
    };
    tree.branch(below, below.iter().filter(|it| it.depth == 1).collect(), 1);
    Ok(Some(answer))
}

struct Tree<'a> {
    bodies: HashMap<EntityId, Entity>,
    rows: &'a mut Vec<Row>,
    /// The subject's namespace, which goes without saying.
    prefix: String,
    last_path: Option<RelativePath>,
}

impl Tree<'_> {
    fn branch(&mut self, all: &[Relative], mut level: Vec<&Relative>, depth: usize) {
        if depth == DEEPEST {
            return self.rows.extend(Row::more(level.len(), 0));
        }
        level.sort_by_cached_key(|it| {
            (it.entity.origin(), it.entity.path().clone(), it.entity.lines)
        });
        for Relative { entity, .. } in level {
            let name = entity.qualified_name();
            self.push(
                Row::symbol(depth, entity)
                    .with(Style::Name, name.strip_prefix(&self.prefix).unwrap_or(&name)),
                entity,
            );
            let is_next = |it: &&Relative| it.through.is(entity) && !it.entity.is(entity);
            self.branch(all, all.iter().filter(is_next).collect(), depth + 1);
        }
    }

    /// A method has its declaration and then its body, since a change of signature must edit both.
    fn push(&mut self, mut row: Row, declared: &Entity) {
        row = self.placed(row, declared);
        if let Some(body) = self.bodies.get(&declared.id()).filter(|it| !it.is(declared)).cloned() {
            row =
                self.placed(row.at(body.path(), Some(body.lines)).with(Style::Number, ","), &body);
        }
        self.rows.push(row);
    }

    /// A path that is the last one named is left out.
    fn placed(&mut self, row: Row, entity: &Entity) -> Row {
        let (path, line) = (entity.path(), entity.lines.start_line);
        if self.last_path.replace(path.clone()).as_ref() == Some(path) {
            return row.with(Style::Number, format!(" :{line}"));
        }
        let row = row.with(Style::Path, format!(" {path}"));
        row.with(Style::Number, format!(":{line}")).marked(path.origin())
    }
}
