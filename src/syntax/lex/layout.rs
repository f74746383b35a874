//! Tells a change of code from one of its layout.

use super::plain_tokens;

/// Whether the two texts have the same code and comments, whatever the white space between them.
pub fn differ_in_layout_alone(old: &str, new: &str) -> bool {
    let [old_ink, new_ink] = [old, new].map(|text| text.chars().filter(|it| !it.is_whitespace()));
    old_ink.eq(new_ink) && spellings(old).eq(spellings(new))
}

/// Each token, and in a directive whether it starts a line or follows a space: `#define F (x)` has no parameter.
fn spellings(source: &str) -> impl Iterator<Item = (&str, Option<(bool, bool)>)> {
    plain_tokens(source).scan(false, move |is_directive, token| {
        let text = token.text(source);
        if token.starts_line {
            *is_directive = text == "#";
        }
        Some((text, is_directive.then_some((token.starts_line, token.is_spaced && text == "("))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_counts_only_where_it_has_a_meaning() {
        for (old, new, is_layout) in [
            ("int f(int a) { return a + 1; }", "int f( int a )\n{\n\treturn a+1;\n}", true),
            ("A<B<int> > a; // One  note", "A<B<int>> a;\n// One note", true),
            ("{\n#if A\n  f();\n#endif\n}", "{\n  # if  A\nf ();\n  # endif\n}", true),
            ("f(); // One note", "f(); // Another", false),
            ("f(\"a b\");", "f(\"ab\");", false),
            ("a+ ++b;", "a++ +b;", false),
            ("f(); // then\ng();", "f(); // then g();", false),
            ("#define F(x) -x", "#define F (x) -x", false),
            ("#define F a\nb", "#define F a b", false),
        ] {
            assert_eq!(differ_in_layout_alone(old, new), is_layout, "{old} and {new}");
        }
    }
}
