//! Visits the nodes of a tree without recursion, since a tree may be as deep as its text is long.

use tree_sitter::{Node, TreeCursor};

/// `visit` gets each node before those inside it, with how many it lies in.
pub fn for_each_node(root: Node, mut visit: impl FnMut(&TreeCursor, u32)) {
    let (mut cursor, mut depth) = (root.walk(), 0);
    loop {
        visit(&cursor, depth);
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}
