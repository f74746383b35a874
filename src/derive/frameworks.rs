//! What the descriptions of frameworks say beyond C++: the words that start with `$`, and bases that derive from their arguments.

use std::sync::Arc;

use super::calls::Call;
use crate::syntax::Dialect;
use crate::syntax::expand::{
    Definition, Expander, Lexeme, Macros, Usage, after_group, lexemes, spell,
};
use crate::syntax::facts::{Declaration, Facts, Flag, HeadText, Lines, split_scope};
use crate::syntax::lex::TokenKind;

/// Bases may wrap each other, as in `RuntimeClass<ChainInterfaces<A, B>>`.
const MOST_BASES: usize = 64;

/// What a macro says of declarations that it need not make.
pub enum Mark {
    /// The next declaration runs the methods that have its name with one of these endings.
    Runs(Vec<String>),
    /// The next declaration is also called by its name with one of these prefixes.
    CalledAs(Vec<String>),
    /// What the call declares is a test.
    Test,
    /// The private slots of this class are tests.
    TestsIn(String),
}

/// Replaces or removes the words that start with `$`.
pub(super) fn take_marks(
    tokens: Vec<Lexeme>,
    alone: &Facts,
    call: &mut Call,
    marks: &mut Vec<(Lines, Mark)>,
) -> Vec<Lexeme> {
    if !tokens.iter().any(|it| it.text.starts_with('$')) {
        return tokens;
    }
    let earlier = &alone.declarations
        [..alone.declarations.partition_point(|it| it.lines.start_line <= call.lines.start_line)];
    let class = || earlier.iter().rfind(|it| it.kind.is_class() && it.lines.contains(call.lines));
    let (mut kept, mut at) = (Vec::<Lexeme>::new(), 0);
    while let Some(token) = tokens.get(at) {
        at += 1;
        let mut words = || {
            let operand = tokens.get(at).map_or(&[][..], |_| &tokens[at..after_group(&tokens, at)]);
            at += operand.len();
            operand
                .iter()
                .filter(|it| it.is_word())
                .map(|it| it.text.to_string())
                .collect::<Vec<_>>()
        };
        match &*token.text {
            "$property" => call.is_property = true,
            "$test" => marks.push((call.lines, Mark::Test)),
            "$runs" => marks.push((call.lines, Mark::Runs(words()))),
            "$called_as" => marks.push((call.lines, Mark::CalledAs(words()))),
            "$tests_in" => {
                marks.extend(words().pop().map(|class| (call.lines, Mark::TestsIn(class))))
            }
            "$class" | "$base" => {
                let name = class().and_then(|it| {
                    if token.text == "$class" { Some(&*it.name) } else { it.bases().next() }
                });
                kept.extend(lexemes(&format!(" {}", name.unwrap_or_default())));
                // A statement about a base that there is not says nothing.
                if name.is_none() {
                    let ends = |it: &Lexeme| it.kind == TokenKind::Semicolon;
                    kept.truncate(kept.iter().rposition(ends).map_or(0, |end| end + 1));
                    at =
                        tokens[at..].iter().position(ends).map_or(tokens.len(), |end| at + end + 1);
                }
            }
            _ => kept.push(token.clone()),
        }
    }
    kept
}

pub(super) fn apply_marks(facts: &mut Facts, marks: &[(Lines, Mark)]) {
    let Facts { declarations, scopes, .. } = facts;
    for (lines, mark) in marks {
        let next = declarations.partition_point(|it| it.lines.start_line < lines.start_line);
        // On one line with its class's head, the call comes after that.
        let marked = declarations[next..].iter_mut().take(2).find(|it| it.kind.is_callable());
        match (mark, marked) {
            (Mark::Runs(endings), Some(method)) => {
                method.derived.get_or_insert_default().companions.clone_from(endings)
            }
            (Mark::CalledAs(prefixes), Some(method)) => {
                method.derived.get_or_insert_default().call_prefixes.clone_from(prefixes)
            }
            (Mark::Test, Some(method)) => method.flags.insert(Flag::Test),
            (Mark::TestsIn(class), _) => {
                let is_slot = |it: &&mut Declaration| {
                    split_scope(&scopes[it.scope as usize]).1 == class
                        && it.kind.is_callable()
                        && (it.has(Flag::Slot) || it.has(Flag::Qualified))
                        && it.text_of(&it.parts.parameters) == "()"
                        && it.text_of(&it.parts.written_type).trim() == "void"
                };
                declarations.iter_mut().filter(is_slot).for_each(|it| it.flags.insert(Flag::Test));
            }
            _ => {}
        }
    }
}

struct OneMacro<'a>(&'a Arc<Definition>);

impl Macros for OneMacro<'_> {
    fn definition(&self, _: &str, usage: Usage) -> Option<Arc<Definition>> {
        usage.is_outermost.then(|| self.0.clone())
    }
}

pub(super) fn add_bases(facts: &mut Facts, dialect: &Dialect) {
    for class in facts.declarations.iter_mut().filter(|it| it.kind.is_class()) {
        let mut next = 0;
        while let Some(base) = class.parts.bases.get(next).filter(|_| next < MOST_BASES) {
            let more = bases_of(class.text_of(base), dialect).unwrap_or_default();
            class.parts.bases.extend(more.into_iter().map(|it| HeadText::Apart(it.into())));
            next += 1;
        }
    }
}

fn bases_of(template: &str, dialect: &Dialect) -> Option<Vec<String>> {
    let (name, arguments) = template.split_once('<')?;
    let description = dialect.describes_base(split_scope(name.trim_end()).1)?;
    // Each argument becomes one token, since a comma may stand in its own angle brackets.
    let (mut depth, mut call) = (0, lexemes("_("));
    let ends_argument = |letter: char| {
        depth += i32::from(matches!(letter, '<' | '(')) - i32::from(matches!(letter, '>' | ')'));
        letter == ',' && depth == 0
    };
    for argument in arguments.trim_end().strip_suffix('>')?.split(ends_argument) {
        call.extend([
            Lexeme::new(argument.trim(), TokenKind::Other),
            Lexeme::new(",", TokenKind::Comma),
        ]);
    }
    *call.last_mut()? = Lexeme::new(")", TokenKind::CloseParen);
    let bases = Expander::new(&OneMacro(description)).expand(call).ok()?;
    let each = bases.split(|it| it.kind == TokenKind::Comma).map(spell);
    Some(each.filter(|it| !it.is_empty()).collect())
}
