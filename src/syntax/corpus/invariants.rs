//! What holds for any text. The property tests and the fuzzers both check it.

use std::cell::RefCell;

use crate::syntax::body::Body;
use crate::syntax::damage::Damage;
use crate::syntax::facts::Facts;
use crate::syntax::lex::{TokenKind, Zones, tokenize};
use crate::syntax::prescan::Rendered;
use crate::syntax::written::{Head, Path, WrittenName};
use crate::syntax::{Dialect, MacroRules, Parsed, Queries, Reader};

fn with_reader<T>(work: impl FnOnce(&mut Reader, &MacroRules) -> T) -> T {
    thread_local! {
        static READER: RefCell<Reader> = RefCell::new(Reader::new(Queries::built_in()));
    }
    READER.with_borrow_mut(|reader| work(reader, &MacroRules::default()))
}

/// Every piece stands for tokens of the file, and no two units overlap.
pub fn of_prescan(source: &str) {
    let rules = MacroRules::default();
    let Parsed { tokens, skeleton, .. } = Parsed::prescan(source, &rules, &mut Damage::default());
    let is_sound = |it: &crate::syntax::prescan::Piece| it.first <= it.token && it.token <= it.last;
    assert!(
        skeleton.pieces.iter().all(|it| is_sound(it) && (it.last as usize) < tokens.list.len())
    );
    assert!(skeleton.units.is_sorted_by(|a, b| a.pieces.end <= b.pieces.start));
    assert!(skeleton.units.iter().all(|unit| unit.pieces.end <= skeleton.pieces.len()));
    assert!(Rendered::new(&skeleton.pieces, &tokens).text.len() <= 16 * source.len());
}

/// The facts lie within the file, and are the same by shape, from one tree, and from an edited tree.
pub fn of_extraction(source: &str) {
    with_reader(|reader, rules| {
        let (facts, mut previous) = (reader.read(source, rules), None);
        assert_within(&facts, source);
        assert_eq!(facts, reader.reread(source, rules, &mut None).0, "{source}");
        let without_a_line = source.split_once('\n').map_or("", |(_, rest)| rest);
        reader.reread(without_a_line, rules, &mut previous);
        assert_eq!(facts, reader.reread(source, rules, &mut previous).0, "{source}");
    });
}

pub fn assert_within(facts: &Facts, source: &str) {
    let declared = facts.declarations.iter().map(|it| it.lines);
    assert!(declared.clone().is_sorted_by_key(|lines| lines.start_line), "{source}");
    for lines in declared.chain(facts.diagnostics.iter().filter_map(|it| it.lines)) {
        let ends = [1, lines.start_line, lines.end_line, facts.line_count];
        assert!(ends.is_sorted(), "{lines:?} in\n{source}");
    }
    assert!(
        facts.declarations.iter().all(|it| !it.name.is_empty() && !it.name.contains('\n')),
        "{source}"
    );
}

/// Every head and body can be read, and a site names an expression of its body.
pub fn of_bodies(source: &str) {
    let check = |body: Body| {
        assert!(body.sites.iter().all(|site| site.expression < body.expressions.len()));
    };
    let dialect = &Dialect::default();
    check(Body::of_statements(source, dialect));
    Path::parse(source);
    let (zones, tokens) = (Zones::of(source), tokenize(source, &dialect.macros));
    assert!(zones.words().all(|word| !zones.at(word).is_text()));
    for word in (0..tokens.code_end).filter(|&at| tokens.kind(at) == TokenKind::Word) {
        let name = WrittenName::at(&tokens, word);
        assert!(name.expression(&tokens).contains(&word));
        _ = (name.as_argument(&tokens), name.is_macro_argument(&tokens));
    }
    for declaration in with_reader(|reader, rules| reader.read(source, rules)).declarations {
        Head::of(&declaration, &dialect.macros);
        let Some(code) = declaration.code else { continue };
        let code = &source[code.start as usize..][..code.length as usize];
        check(Body::of(&declaration, code, dialect));
    }
}
