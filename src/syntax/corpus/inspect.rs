//! The stages between a file and its facts, for whoever edits the queries or the grammar.

use tree_sitter::Node;

use crate::syntax::damage::Damage;
use crate::syntax::parse::walk::for_each_node;
use crate::syntax::prescan::Rendered;
use crate::syntax::text::lines::LineTable;
use crate::syntax::{MacroRules, Parsed, Reader};

pub struct Inspection {
    pub prescanned: String,
    /// Named nodes, each with its depth.
    pub tree: Vec<(usize, String)>,
    pub captures: Vec<Captured>,
}

pub struct Captured {
    /// `file:line` of the pattern.
    pub pattern: String,
    pub capture: &'static str,
    pub lines: crate::syntax::facts::Lines,
    /// The source that `@name` or `@declarator` stands for.
    pub name: Option<String>,
}

impl Reader {
    pub fn inspect(&mut self, source: &str, rules: &MacroRules) -> Inspection {
        let mut damage = Damage::default();
        let mut parsed = Parsed::prescan(source, rules, &mut damage);
        let (Rendered { text, .. }, tree, _) = self.parse_whole(&mut parsed, &mut damage, None);
        let table = LineTable::new(source);
        let patterns: Vec<String> = self.queries.patterns().collect();
        let captures = parsed.matches.iter().map(|found| Captured {
            pattern: patterns[found.pattern].clone(),
            capture: found.construct.into(),
            lines: table.lines(parsed.tokens.span(parsed.covered(found.node))),
            name: found.name.map(|name| parsed.tokens.join(parsed.own_tokens(name))),
        });
        let captures = captures.collect();
        let tree = tree.map_or_else(Vec::new, |tree| outline(tree.root_node(), &text));
        Inspection { prescanned: text, tree, captures }
    }
}

fn outline(root: Node, text: &str) -> Vec<(usize, String)> {
    let mut rows = Vec::new();
    for_each_node(root, |cursor, depth| {
        let node = cursor.node();
        if node.is_named() {
            let field = cursor.field_name().map(|field| format!("{field}: ")).unwrap_or_default();
            let leaf = text.get(node.byte_range()).filter(|_| node.child_count() == 0);
            rows.push((
                depth as usize,
                format!(
                    "{field}{}{}",
                    node.kind(),
                    leaf.map(|leaf| format!(" {leaf}")).unwrap_or_default()
                ),
            ));
        }
    });
    rows
}
