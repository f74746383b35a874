//! The places in a body that call or access something.

use std::ops::Range;

use compact_str::{CompactString, format_compact};
use foldhash::HashSet;

use super::expressions::{Builder, children};
use super::locals::Constructed;
use super::nodes::Node;
use super::{Body, BodyCapture, Destination, Expression, Id, Role, Site};
use crate::syntax::heuristics::angles::angle_end;
use crate::syntax::heuristics::names::is_name;
use crate::syntax::lex::TokenKind;
use crate::syntax::text::lines::LineTable;
use crate::syntax::written::{WrittenType, path_at};

/// Of a longer chain of calls, a site's text keeps the end.
const MOST_TOKENS: usize = 40;

/// A site before its text is cut out.
struct RawSite {
    role: Role,
    expression: Id,
    tokens: Range<usize>,
    /// The token whose line counts.
    at: usize,
}

impl<'tree> Builder<'_, 'tree> {
    pub fn finish(mut self, captured: &[(BodyCapture, Node<'tree>)], is_damaged: bool) -> Body {
        let table = LineTable::new(self.thinned.tokens.source);
        let line = |token: usize| table.line(self.thinned.tokens[token].start) - 1;
        let flow = captured
            .iter()
            .filter(|(capture, node)| *capture == BodyCapture::Flow && !node.is_missing());
        self.body.flow =
            flow.map(|(_, node)| (node.kind(), line(self.tokens(*node).start))).collect();
        let mut places = self.places(captured);
        if is_damaged {
            self.add_missed_calls(&mut places);
        }
        self.lower_values();
        self.note_conversions(captured);
        let (switches, local_words) = (self.switches(captured), self.local_words());
        let token_starts = self.thinned.tokens.list[..self.thinned.tokens.code_end]
            .iter()
            .map(|it| it.start)
            .collect();
        places.sort_by_key(|place| place.at);
        let site = |place: RawSite| {
            let name = self.name_of(place.expression).filter(|name| !name.is_empty())?;
            let text = match (place.role, name.starts_with("operator")) {
                (Role::Implicit, true) if name != "operator[]" && name != "operator()" => {
                    name.clone()
                }
                (Role::Implicit, true) => format_compact!("{}.{name}", self.spelled(place.tokens)),
                _ => self.spelled(place.tokens),
            };
            Some(Site {
                role: place.role,
                expression: place.expression,
                name,
                text,
                offset: self.thinned.tokens[place.at].start,
                line: line(place.at),
            })
        };
        let sites = places.into_iter().filter_map(site).collect();
        Body {
            sites,
            switches,
            local_words,
            token_starts,
            macros: self.thinned.macro_uses(),
            ..self.body
        }
    }

    fn note_conversions(&mut self, captured: &[(BodyCapture, Node<'tree>)]) {
        for &(capture, node) in captured {
            let nested = &self.scopes.nested;
            let around = nested.get(nested.partition_point(|it| it.end <= node.start_byte()));
            let destination = match capture {
                BodyCapture::Result if around.is_some_and(|it| it.contains(&node.start_byte())) => {
                    let mut outwards =
                        std::iter::successors(node.parent(), Node::parent).take(MOST_TOKENS);
                    match outwards
                        .find(|it| matches!(it.kind(), "lambda_expression" | "function_definition"))
                    {
                        Some(lambda) if lambda.kind() == "lambda_expression" => {
                            Destination::ResultOf(self.lower(lambda))
                        }
                        _ => continue,
                    }
                }
                BodyCapture::Result => Destination::Result,
                BodyCapture::Condition => Destination::Condition,
                _ => continue,
            };
            let value = self.lower(node);
            self.body.targets.insert(value, destination);
        }
    }

    fn places(&mut self, captured: &[(BodyCapture, Node<'tree>)]) -> Vec<RawSite> {
        let (mut places, mut callees, mut written) =
            (Vec::new(), HashSet::default(), HashSet::default());
        // From the inside out, so that lowering finds each operand done.
        for &(capture, node) in captured.iter().rev() {
            let child = |name: &str| node.field(name);
            let (role, subject) = match capture {
                BodyCapture::Call => (Role::Call, child("function").or(child("type"))),
                BodyCapture::Operator => (
                    Role::Implicit,
                    child("argument")
                        .filter(|_| node.kind() == "subscript_expression")
                        .or(child("operator"))
                        .or(node.child(0)),
                ),
                BodyCapture::Read => (Role::Read, Some(node)),
                BodyCapture::Write => (Role::Write, Some(node)),
                BodyCapture::Designator => {
                    node.parent().inspect(|&pair| _ = self.lower(pair));
                    (Role::Write, Some(node))
                }
                BodyCapture::Initializer => {
                    places.extend(self.initializer(node).into_iter().flatten());
                    continue;
                }
                _ => continue,
            };
            let (expression, Some(subject)) = (self.lower(node), subject) else { continue };
            let (tokens, mut role) = (self.tokens(subject), role);
            match self.body.expressions[expression] {
                Expression::Call { callee, .. } if role == Role::Call => {
                    callees.insert(callee);
                    if !matches!(
                        self.body.expressions[callee],
                        Expression::Name { .. } | Expression::Member { .. }
                    ) {
                        role = Role::Implicit;
                    }
                }
                Expression::Typed(_) => {
                    callees.extend((role == Role::Call).then(|| self.lower(subject)))
                }
                _ if role == Role::Write => self.mark_written(expression, &mut written),
                _ => {}
            }
            places.push(RawSite { role, expression, at: self.last_name(tokens.clone()), tokens });
        }
        for Constructed { local, type_node, name, arguments } in
            std::mem::take(&mut self.scopes.constructed)
        {
            // An array constructs its elements.
            let written =
                WrittenType { pointers: 0, bounds: 0, ..self.body.locals[local].written.clone() };
            let (list, arguments) = (arguments, self.arguments(arguments));
            let expression = self.add(Expression::Construct { written, arguments, is_new: false });
            self.note_brackets(expression, list);
            let (tokens, at) = (self.tokens(type_node), self.tokens(name).start);
            places.push(RawSite { role: Role::Implicit, expression, tokens, at });
        }
        let mut seen = HashSet::default();
        places.retain_mut(|place| {
            if !matches!(place.role, Role::Read | Role::Write) {
                return true;
            } else if written.contains(&place.expression) {
                place.role = Role::Write;
            }
            let is_named = matches!(
                self.body.expressions[place.expression],
                Expression::Name { .. } | Expression::Member { .. } | Expression::Designator { .. }
            );
            is_named && !callees.contains(&place.expression) && seen.insert(place.expression)
        });
        places
    }

    /// `a.b[i] = …` changes `a` and `b`, where `a->b = …` only reads `a`.
    fn mark_written(&self, mut expression: Id, written: &mut HashSet<Id>) {
        while written.insert(expression) {
            expression = match &self.body.expressions[expression] {
                Expression::Member { object, is_arrow: false, .. } => *object,
                Expression::Operator { symbol: "[]", operands } => operands[0],
                _ => return,
            };
        }
    }

    /// `name(…)` after a constructor's `:` writes a field and constructs it, or constructs a base.
    fn initializer(&mut self, node: Node) -> Option<Vec<RawSite>> {
        let [name, list] = children(node)[..] else { return None };
        let member = self.scopes.find(self.text(name), name.start_byte());
        if let Some(member) = member.filter(|_| self.local_class_around(node).is_some()) {
            let written = self.body.locals[member].written.clone();
            if written.path().is_some() && written.pointers == 0 && written.reference.is_none() {
                let (arguments, tokens) = (self.arguments(Some(list)), self.tokens(name));
                let expression =
                    self.add(Expression::Construct { written, arguments, is_new: false });
                return Some(vec![RawSite {
                    role: Role::Implicit,
                    expression,
                    at: tokens.start,
                    tokens,
                }]);
            }
            return None;
        }
        let (tokens, path, arguments) =
            (self.tokens(name), self.path(name), self.arguments(Some(list)));
        let callee = self.add(Expression::Name { path, at: tokens.start });
        let call = self.add(Expression::Initialize { subject: callee, arguments });
        self.note_brackets(call, Some(list));
        let at = self.last_name(tokens.clone());
        Some(
            [(Role::Write, callee), (Role::Implicit, call)]
                .map(|(role, expression)| RawSite { role, expression, tokens: tokens.clone(), at })
                .into(),
        )
    }

    /// Where the parser failed, a name before `(` still counts as a call, of unknown arguments.
    fn add_missed_calls(&mut self, places: &mut Vec<RawSite>) {
        let tokens = &self.thinned.tokens;
        let calls = places.iter().filter(|place| place.role == Role::Call).map(|place| place.at);
        let known: HashSet<usize> = calls.chain(self.scopes.declared.iter().copied()).collect();
        for at in (0..tokens.code_end).filter(|&at| is_name(tokens, at) && !known.contains(&at)) {
            let open = angle_end(tokens, at + 1, tokens.code_end).map_or(at + 1, |close| close + 1);
            if tokens.kind(open) != TokenKind::OpenParen || tokens.text(at).ends_with("_cast") {
                continue;
            }
            let mut first = at;
            while first >= 2
                && tokens.kind(first - 1) == TokenKind::Scope
                && tokens.kind(first - 2) == TokenKind::Word
            {
                first -= 2;
            }
            let path = path_at(tokens, first..open, 0).0;
            let callee = match first.checked_sub(1).map(|before| tokens.text(before)) {
                Some("." | "->" | "::") => Expression::Member {
                    object: self.add(Expression::Unknown),
                    is_arrow: false,
                    path,
                },
                _ => Expression::Name { path, at: first },
            };
            let (callee, arguments) = (
                self.add(callee),
                tokens.arguments(open).map(|_| self.add(Expression::Unknown)).collect(),
            );
            let expression = self.add(Expression::Call { callee, arguments });
            places.push(RawSite { role: Role::Call, expression, tokens: first..open, at });
        }
        let called: HashSet<usize> =
            places.iter().filter(|place| place.role == Role::Call).map(|place| place.at).collect();
        places.retain(|place| place.role != Role::Read || !called.contains(&place.at));
    }

    /// The last word of a name that may end in template arguments or parentheses.
    fn last_name(&self, range: Range<usize>) -> usize {
        let tokens = &self.thinned.tokens;
        let (mut last, mut index) =
            (range.start, range.start.max(range.end.saturating_sub(10 * MOST_TOKENS)));
        while index < range.end {
            if tokens.kind(index) == TokenKind::Word {
                last = index;
                if tokens.text(index) == "operator" {
                    break;
                }
                index = angle_end(tokens, index + 1, range.end).unwrap_or(index);
            }
            index += 1;
        }
        last
    }

    fn name_of(&self, expression: Id) -> Option<CompactString> {
        Some(match &self.body.expressions[expression] {
            Expression::Name { path, .. } | Expression::Member { path, .. } => path.last().into(),
            Expression::Call { callee: subject, .. } | Expression::Initialize { subject, .. } => {
                match &self.body.expressions[*subject] {
                    Expression::Name { path, .. } | Expression::Member { path, .. } => {
                        path.last().into()
                    }
                    _ => "operator()".into(),
                }
            }
            Expression::Construct { written, .. } => written.path()?.last().into(),
            Expression::Designator { path, .. } => path.as_ref()?.last().into(),
            Expression::Delete(_) => "operator delete".into(),
            Expression::Suffixed { suffix, .. } => format_compact!("operator\"\"{suffix}"),
            Expression::Operator { symbol, .. } => format_compact!("operator{symbol}"),
            _ => None?,
        })
    }

    fn spelled(&self, range: Range<usize>) -> CompactString {
        let tokens = &self.thinned.tokens;
        let mut index = range.start.max(range.end.saturating_sub(MOST_TOKENS));
        let mut text = CompactString::from(if index > range.start { "…" } else { "" });
        while index < range.end {
            let is_word = |index: usize| tokens.kind(index) == TokenKind::Word;
            match angle_end(tokens, index, range.end)
                .filter(|_| index > range.start && is_word(index - 1))
            {
                Some(close) => index = close,
                None => {
                    text.extend(
                        (index > range.start && is_word(index) && is_word(index - 1))
                            .then_some(' '),
                    );
                    text.push_str(
                        &tokens.text(index)[..tokens.text(index).floor_char_boundary(100)],
                    );
                }
            }
            index += 1;
        }
        text
    }
}
