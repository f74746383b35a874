//! What is left of a text without its layout.

use super::{Token, plain_tokens};

/// Two texts with the same ink differ only as a formatter would make them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ink<'a> {
    Token(&'a str),
    /// A token of a directive, which ends with its line.
    InDirective(&'a str),
    /// The `(` right after the name in a `#define`. `#define F (x)` has no parameter.
    Parameters,
    /// A byte of a comment's words, which may be wrapped anew.
    Comment(u8),
}

/// Gives each piece in order, with its offset.
pub fn for_each_ink<'a>(source: &'a str, mut take: impl FnMut(u32, Ink<'a>)) {
    let (mut gap_start, mut directive) = (0, Vec::new());
    for token in plain_tokens(source).map(Some).chain([None]) {
        let gap_end = token.map_or(source.len() as u32, |it| it.start);
        let gap = (gap_start..gap_end).map(|at| (at, source.as_bytes()[at as usize]));
        gap.filter(|it| !it.1.is_ascii_whitespace() && !b"/*\\".contains(&it.1))
            .for_each(|(at, byte)| take(at, Ink::Comment(byte)));
        let Some(token @ Token { start, end, starts_line, is_spaced, .. }) = token else { break };
        let text = token.text(source);
        if starts_line {
            directive.clear();
        }
        let ink = match directive[..] {
            [] if !(starts_line && text == "#") => Ink::Token(text),
            [_, "define", _] if text == "(" && !is_spaced => Ink::Parameters,
            _ => Ink::InDirective(text),
        };
        directive.extend((ink != Ink::Token(text)).then_some(text));
        take(start, ink);
        gap_start = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_counts_only_where_it_has_a_meaning() {
        let ink = |source| {
            let mut all = Vec::new();
            for_each_ink(source, |_, ink| all.push(ink));
            all
        };
        for (old, new, is_layout) in [
            ("int f(int a) { return a + 1; }", "int f( int a )\n{\n\treturn a+1;\n}", true),
            ("A<B<int> > a; //One  note", "A<B<int>> a;\n// One\n// note", true),
            (
                "{\n#if defined (A)\n  f();\n#endif\n}",
                "{\n  # if  defined(A)\nf ();\n  # endif\n}",
                true,
            ),
            ("#define F(x) do { x; } while(0)", "#define F(x) \\\n  do { x; } while (0)", true),
            ("f(); // One note", "f(); // Another", false),
            ("f(\"a b\");", "f(\"ab\");", false),
            ("a+ ++b;", "a++ +b;", false),
            ("f(); // then\ng();", "f(); // then g();", false),
            ("#define F(x) -x", "#define F (x) -x", false),
            ("#define F a\nb", "#define F a b", false),
        ] {
            assert_eq!(ink(old) == ink(new), is_layout, "{old} and {new}");
        }
    }
}
