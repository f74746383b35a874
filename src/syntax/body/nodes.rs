//! Quick access to the nodes of a body's tree.

use std::sync::LazyLock;

use foldhash::HashMap;
use tree_sitter::Node;

use crate::syntax::parse::grammar::stock_language;

pub trait Fields: Sized {
    /// Like [`Node::child_by_field_name`], which compares the name with those of all the grammar's fields.
    fn field(&self, name: &str) -> Option<Self>;
}

impl Fields for Node<'_> {
    fn field(&self, name: &str) -> Option<Self> {
        static IDS: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
            let ids = 1..=stock_language().field_count() as u16;
            ids.filter_map(|id| Some((stock_language().field_name_for_id(id)?, id))).collect()
        });
        self.child_by_field_id(*IDS.get(name)?)
    }
}
