use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::syntax::corpus::invariants;
use crate::syntax::damage::Damage;
use crate::syntax::lex;

/// Whether a new line may go after this one without landing inside a comment, literal or splice.
fn is_free_after(source: &str, line_end: usize) -> bool {
    let marked = format!("{}\nmarker_word\n{}", &source[..line_end], &source[line_end..]);
    let before = lex::lex(source, &MacroRules::default(), &mut Damage::default()).count;
    !source[..line_end].ends_with('\\')
        && lex::lex(&marked, &MacroRules::default(), &mut Damage::default()).count == before + 1
}

/// Declarations of one style each, which start with a word at the margin. `N` makes names distinct.
const SOUND: &[&str] = &[
    "int plainN(int a, char b);\n",
    "static int bodyN(int a) {\n    if (a) {\n        return 1;\n    }\n    return call(a, 2);\n}\n",
    "class ShapeN : public Base {\npublic:\n    ShapeN();\n    int area() const { return 1; }\n    int side_;\n};\n",
    "enum class ModeN {\n    On,\n    Off = 2,\n};\n",
    "const char *textN = \"some text\";\n",
    "template <class T>\nT twiceN(T value)\n{\n    return value * 2;\n}\n",
    "using AliasN = std::vector<int>;\n",
    "typedef struct {\n    int x;\n} PointN;\n",
];

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn comments_and_blank_lines_only_move_ranges(
        (name, source) in select(corpus()),
        insertions in prop::collection::vec((any::<Index>(), select(&["", "\n", "// } class A { \"", "/* (\n#endif ; */", "  \t"][..])), 1..6),
    ) {
        let ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
        let mut chosen: Vec<(usize, &str)> = insertions.iter().map(|(place, text)| (place.index(ends.len()), *text)).collect();
        chosen.retain(|(line, _)| is_free_after(&source, ends[*line]));
        chosen.sort();
        let mut changed = source.clone();
        chosen.iter().rev().for_each(|(line, text)| changed.insert_str(ends[*line], &format!("\n{text}")));
        let moved = |line: u32| line + chosen.iter().filter(|(after, _)| *after + 1 < line as usize).map(|(_, text)| text.matches('\n').count() as u32 + 1).sum::<u32>();
        let (before, after) = (read(&source), read(&changed));
        let expected = outline(&before).into_iter().map(|(kind, name, lines)| (kind, name, Lines::new(moved(lines.start_line), moved(lines.end_line))));
        prop_assert_eq!(outline(&after), expected.collect::<Vec<_>>(), "{}", name);
        let details = |facts: &Facts| facts.declarations.iter().map(|row| (row.signature.clone(), row.data.clone(), row.twin)).collect::<Vec<_>>();
        prop_assert_eq!(details(&after), details(&before), "{}", name);
        prop_assert_eq!(after.diagnostics.len(), before.diagnostics.len());
    }

    #[test]
    fn line_ends_change_nothing((_, source) in select(corpus()), ends in prop::collection::vec(select(&["\n", "\r\n", "\r"][..]), 1..4)) {
        let mut saved = String::new();
        for (line, end) in source.split_terminator('\n').zip(ends.iter().cycle()) {
            // A CR and then an empty line's LF would be one line end.
            saved += &format!("{line}{}", if line.is_empty() && saved.ends_with('\r') { "\r" } else { end });
        }
        prop_assert_eq!(read(&crate::project::decode(saved.into(), None).unwrap().text), read(&source));
    }

    #[test]
    fn damage_to_one_declaration_spares_the_others(
        styles in prop::collection::vec(select(SOUND), 3..7),
        in_namespace in any::<bool>(),
        victim in any::<Index>(),
        place in any::<Index>(),
        junk in select(&["", "{", "}", "(", ")", "[", "<", "$ ? !", "\"", "= ="][..]),
    ) {
        let mut parts: Vec<String> = styles.iter().enumerate().map(|(number, style)| style.replace('N', &number.to_string())).collect();
        let (open, close) = if in_namespace { ("namespace n {\n", "}\n") } else { ("", "") };
        let victim = victim.index(parts.len()) + 1;
        parts.insert(0, open.into());
        parts.push(close.into());
        let sound = read(&parts.concat());
        let first_line = parts[..victim].concat().lines().count() as u32 + 1;
        let damaged_lines = Lines::new(first_line, first_line + parts[victim].lines().count() as u32 - 1);
        // Junk goes before a punctuation mark; no junk means that the mark is lost instead.
        let marks: Vec<usize> = parts[victim].match_indices(['{', '}', '(', ')', ';', '"', '>']).map(|(at, _)| at).collect();
        let at = marks[place.index(marks.len())];
        parts[victim].replace_range(at..at + usize::from(junk.is_empty()), junk);
        let others = |facts: &Facts| outline(facts).into_iter().filter(|row| !row.2.overlaps(damaged_lines)).collect::<Vec<_>>();
        prop_assert_eq!(others(&read(&parts.concat())), others(&sound), "\n{}", parts.concat());
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn a_mutated_file_gives_the_same_facts_each_way_and_they_lie_within_it((_, mut source) in select(corpus()), mutations in prop::collection::vec(mutation(), 1..10)) {
        mutations.into_iter().for_each(|change| mutate(&mut source, change));
        invariants::of_extraction(&source);
    }
}

#[test]
fn a_file_cut_off_anywhere_gives_facts_that_lie_within_it() {
    for (_, source) in corpus() {
        source
            .char_indices()
            .for_each(|(end, _)| invariants::assert_within(&read(&source[..end]), &source[..end]));
    }
}
