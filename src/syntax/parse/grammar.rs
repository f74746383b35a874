//! The patched C++ grammar, which `build.rs` compiles.

use std::sync::LazyLock;

use tree_sitter::{Allocator, Language};
use tree_sitter_language::LanguageFn;

unsafe extern "C" {
    fn tree_sitter_cppidx() -> *const ();
}

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| {
    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    let allocator =
        Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: every use of tree-sitter starts by asking for the language, so nothing was allocated
    // before this point and other threads wait for it. The function is the generated parser's.
    unsafe {
        tree_sitter::set_allocator(Some(allocator));
        LanguageFn::from_raw(tree_sitter_cppidx).into()
    }
});

pub fn language() -> &'static Language {
    &LANGUAGE
}

/// Whether the grammar reads the word as it reads `_`.
pub fn is_plain_name(word: &str) -> bool {
    static KEYWORDS: LazyLock<foldhash::HashSet<&str>> =
        LazyLock::new(|| include_str!(concat!(env!("OUT_DIR"), "/keywords.txt")).lines().collect());
    word.is_ascii() && !KEYWORDS.contains(word)
}

/// The grammar as published, which knows statements and expressions.
pub fn stock_language() -> &'static Language {
    static STOCK: LazyLock<Language> = LazyLock::new(|| {
        LazyLock::force(&LANGUAGE);
        tree_sitter_cpp::LANGUAGE.into()
    });
    &STOCK
}
