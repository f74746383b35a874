//! `cpp_hierarchy`

use std::collections::HashMap;

use anyhow::Result;

use super::QueryArguments;
use super::answer::{Answer, Row, RowRole, Style};
use super::coverage::shortfall;
use super::recent::Paged;
use super::spread::Home;
use super::subject;
use crate::navigate::{Entity, LocalRelative, Relative, View};
use crate::project::RelativePath;
use crate::store::{EntityId, FileId};
use crate::syntax::facts::{Kind, Lines, split_scope};

const DEEPEST: usize = 64;

pub fn run(view: &View, arguments: &Paged<QueryArguments>) -> Result<Answer> {
    arguments.remembered(view, "hierarchy", answer)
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
    let (mut answer, mut counts, mut possible) = (Answer::default(), [0, 0], 0);
    answer.notes.extend(subject.limit_overloads());
    for symbol in &subject.symbols {
        let top = &symbol.declarations[0];
        let hierarchy = view.hierarchy(top)?;
        let namespace = if is_method { split_scope(top.container()).0 } else { top.container() };
        let relatives = hierarchy.above.iter().chain(&hierarchy.below).map(|it| &it.entity);
        let methods: Vec<_> = relatives.chain([top]).filter(|_| is_method).collect();
        let home = Home::of(Some(top.path()), hierarchy.below.len());
        answer.notes.extend(spread_of(&hierarchy.below, home));
        let mut tree = Tree {
            home,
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
            let branches = Branches::of(relatives);
            tree.branch(&branches, branches.first.clone(), 1);
        }
        counts[1] += hierarchy.local.len();
        if !hierarchy.local.is_empty() {
            answer.rows.push(Row::heading("In local classes:"));
        }
        answer.rows.extend(hierarchy.local.iter().map(local_row));
        possible += hierarchy.possible.len();
        if !hierarchy.possible.is_empty() {
            answer.rows.push(Row::heading("Possible, through a base that could be any class:"));
        }
        answer.rows.extend(hierarchy.possible.iter().map(possible_row));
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
    if possible > 0 {
        answer.title += &format!(" and possibly by {possible}");
    }
    answer.notes.extend(subject.note);
    Ok(answer)
}

fn spread_of(relatives: &[Relative], home: Home) -> Option<String> {
    home.note("By folder", relatives.iter().map(|it| (it.entity.path(), 1)))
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

fn possible_row(method: &Entity) -> Row {
    Row::symbol(1, method)
        .with(Style::Name, method.qualified_name())
        .with(Style::Path, format!(" {}", method.path()))
        .with(Style::Number, format!(":{}", method.lines.start_line))
        .marked(method.path().origin())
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
        .push("Classes that derive from it through another outside class, as a template's argument or inside a function are not found.".into());
    answer.notes.extend(shortfall(&hierarchy.coverage));
    answer.rows.push(Row::heading("Derived:"));
    let home = Home::of(None, below.len());
    answer.notes.extend(spread_of(below, home));
    let mut tree = Tree {
        home,
        bodies: HashMap::new(),
        rows: &mut answer.rows,
        prefix: String::new(),
        last_path: None,
    };
    tree.branch(&Branches::of(below), below.iter().filter(|it| it.depth == 1).collect(), 1);
    Ok(Some(answer))
}

/// Relatives by the one through which each is reached.
struct Branches<'a> {
    /// Reached from the subject.
    first: Vec<&'a Relative>,
    later: HashMap<(FileId, usize), Vec<&'a Relative>>,
}

impl<'a> Branches<'a> {
    fn of(relatives: &'a [Relative]) -> Self {
        let later = relatives.iter().map(|it| (it.entity.key(), Vec::new())).collect();
        let mut branches = Self { first: Vec::new(), later };
        for relative in relatives.iter().filter(|it| !it.entity.is(&it.through)) {
            branches
                .later
                .get_mut(&relative.through.key())
                .unwrap_or(&mut branches.first)
                .push(relative);
        }
        branches
    }
}

struct Tree<'a> {
    home: Home<'a>,
    bodies: HashMap<EntityId, Entity>,
    rows: &'a mut Vec<Row>,
    /// The subject's namespace, which goes without saying.
    prefix: String,
    last_path: Option<RelativePath>,
}

impl Tree<'_> {
    fn branch(&mut self, all: &Branches, mut level: Vec<&Relative>, depth: usize) {
        if depth == DEEPEST {
            return self.rows.extend(Row::more(level.len(), 0));
        }
        level.sort_by_cached_key(|it| {
            let path = it.entity.path();
            (it.entity.origin(), self.home.distance(path), path.clone(), it.entity.lines)
        });
        for Relative { entity, .. } in level {
            let name = entity.qualified_name();
            self.push(
                Row::symbol(depth, entity)
                    .with(Style::Name, name.strip_prefix(&self.prefix).unwrap_or(&name)),
                entity,
            );
            self.branch(all, all.later.get(&entity.key()).cloned().unwrap_or_default(), depth + 1);
        }
    }

    /// A method has its declaration and then its body, since a change of signature must edit both.
    fn push(&mut self, mut row: Row, declared: &Entity) {
        row = self.placed(row, declared);
        if let Some(body) = self.bodies.get(&declared.id()).filter(|it| !it.is(declared)).cloned() {
            row.symbol = Some(body.id());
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
