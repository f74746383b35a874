//! Writes functions, variables and typedefs: a type, declarators, and an empty body or a `;`.

use super::Scanner;
use super::head::{Atom, AtomKind, Stop, bare_names, find, is_called};
use super::paths::NameForm;
use super::shape::Shape;
use super::skeleton::{Enclosure, PieceText};
use crate::syntax::facts::Flags;
use crate::syntax::heuristics::conventions::HANDLER_WORD;
use crate::syntax::heuristics::declarators::{
    self, ListContents, Surroundings, constructs_variable,
};
use crate::syntax::heuristics::keywords::is_variable_attribute;
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::TokenKind;

/// Parentheses within one declarator. Real code has three at most.
const DEEPEST_DECLARATOR: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Introduced {
    /// A name with nothing said about it yet.
    Name,
    Function,
    Other,
}

/// What is known of the statement that a declarator stands in.
#[derive(Clone, Copy)]
struct Setting {
    /// `Dye indigo("blue");` may declare a variable.
    may_call_constructor: bool,
    /// It starts with `template <>`.
    is_specialisation: bool,
    is_friend: bool,
    /// The specifiers before the first declarator, which hold for all.
    leading: Flags,
    stop: Stop,
}

impl Scanner<'_, '_> {
    pub(super) fn declaration(&mut self, head: &mut Vec<Atom>, stop: Stop, first: usize) {
        let has_body = matches!(stop, Stop::Brace | Stop::Colon);
        let is_friend = find(head, AtomKind::Friend).is_some();
        let is_unnamed_bit_field = stop == Stop::Colon
            && head
                .iter()
                .filter(|atom| !matches!(atom.role, AtomKind::Primitive | AtomKind::Qualifier))
                .count()
                <= usize::from(find(head, AtomKind::Primitive).is_none());
        let is_empty = stop == Stop::Semicolon
            && head
                .iter()
                .all(|atom| matches!(atom.role, AtomKind::Attribute | AtomKind::Specifier));
        if is_friend && !has_body {
            return self.friend(head, stop);
        } else if is_empty || is_unnamed_bit_field && self.place() == Enclosure::Class {
            return self.skip_to_semicolon();
        }
        // `BENCHMARK(run)->Arg(1);` and deduction guides.
        let has_no_type = |tail: usize| {
            self.is_only_macros(&head[..tail]) && bare_names(&head[..tail]).next().is_none()
        };
        if stop == Stop::Semicolon
            && head
                .iter()
                .position(|atom| self.tokens.kind(atom.first) == TokenKind::Arrow)
                .is_some_and(has_no_type)
        {
            return;
        }
        let core = match self.shape(head, false, stop) {
            Shape::Declarator(core) if self.is_variable_named_by_macro(head, core, stop) => {
                return self.skip_to_semicolon();
            }
            // `EXTERN_TEMPLATE Box<int>;` instantiates; only a template's specialisation has arguments on its name.
            Shape::Declarator(core)
                if self.tokens.kind(head[core].last) == TokenKind::Greater
                    && head[core].name().is_some_and(|name| name.form == NameForm::Identifier)
                    && stop == Stop::Semicolon
                    && !is_called(head, core)
                    && find(head, AtomKind::Template).is_none() =>
            {
                return;
            }
            Shape::Declarator(core) => core,
            Shape::MacroNamed(index) => return self.macro_named_function(head, index, stop, first),
            Shape::Macro(index) => return self.macro_statement(head, index, stop, first),
            Shape::Unreadable => return self.skip_unreadable(first),
        };
        let start = self.out.pieces.len();
        let type_at = self.type_atom(head, core);
        let begin = self.first_atom(head, type_at.unwrap_or(core));
        self.write_prefix(&head[..core], head[begin].first);
        if let Some(type_at) = type_at {
            self.write_type(head[type_at]);
        }
        let is_void = type_at.is_some_and(|at| self.tokens.text(head[at].first) == "void")
            && find(head, AtomKind::Pointer).is_none();
        let may_call_constructor = type_at.is_some()
            && !is_void
            && self.place() == Enclosure::Namespace
            && find(head, AtomKind::Typedef).is_none();
        let is_specialisation =
            find(head, AtomKind::Template).is_some_and(|at| head[at].last == head[at].first + 2);
        let leading = self.leading_specifiers(&head[..core]);
        let setting = Setting { may_call_constructor, is_specialisation, is_friend, leading, stop };
        if self.declarators(head, core, type_at, setting).is_some() {
            self.out.end_unit(start, self.place());
        } else {
            self.out.discard_from(start);
            self.skip_unreadable(first);
        }
    }

    /// Writes the declarators after the body of a class or enum.
    pub(super) fn declarators_after_type(
        &mut self,
        head: &mut Vec<Atom>,
        core: usize,
        stop: Stop,
    ) -> Option<()> {
        self.declarators(
            head,
            core,
            None,
            Setting {
                may_call_constructor: false,
                is_specialisation: false,
                is_friend: false,
                leading: Flags::default(),
                stop,
            },
        )
    }

    /// `const int PREFIX(table)[] = …`: its name is not in the file.
    fn is_variable_named_by_macro(&self, head: &[Atom], core: usize, stop: Stop) -> bool {
        let is_array = head.get(core + 2).is_some_and(|atom| atom.role == AtomKind::Brackets);
        let has_value = stop == Stop::Equals
            && !matches!(self.tokens.text(self.at + 1), "0" | "default" | "delete");
        head[core].name().is_some_and(|name| name.grade != Grade::Plain)
            && is_called(head, core)
            && (is_array || has_value)
    }

    fn write_type(&mut self, atom: Atom) {
        match (atom.name(), self.tokens.text(atom.first)) {
            (Some(name), _) => self.write_word(name.word),
            (None, "void" | "bool" | "char" | "int" | "float" | "double") => {
                self.out.source(atom.first)
            }
            (None, _) => self.out.push(PieceText::Masked, atom.first),
        }
    }

    fn declarators(
        &mut self,
        head: &mut Vec<Atom>,
        mut core: usize,
        mut type_at: Option<usize>,
        mut setting: Setting,
    ) -> Option<()> {
        loop {
            let declared = self.write_declarator(head, core, type_at, setting, 0)?;
            let try_at = find(head, AtomKind::Try).map(|at| head[at].first);
            match setting.stop {
                Stop::Brace | Stop::Colon if declared == Introduced::Function => {
                    return self.write_body(try_at);
                }
                Stop::Brace => {
                    let close = self.tokens.partner(self.at);
                    self.at = close + 1;
                    // A C++/CLI property, whose accessors are in the braces, needs no `;`.
                    if self.tokens.kind(close - 1) == TokenKind::CloseBrace
                        && !matches!(self.kind(), TokenKind::Semicolon | TokenKind::Comma)
                    {
                        self.out.fixed(";\n", close);
                        return Some(());
                    }
                }
                Stop::Equals | Stop::Colon => self.skip_initializer(),
                Stop::Semicolon | Stop::Comma | Stop::Boundary => {}
                _ => return None,
            }
            if self.kind() == TokenKind::Comma && self.is_full(self.at) {
                self.skip_to_semicolon();
            }
            if self.kind() != TokenKind::Comma {
                self.write_semicolon();
                return Some(());
            }
            self.out.source(self.at);
            self.at += 1;
            head.clear();
            setting.stop = self.read_head(head, self.scope.close);
            let Shape::Declarator(next) = self.shape(head, true, setting.stop) else {
                // An unnamed bit-field, or damage: keep the declarators before it.
                let first = self.out.pieces.pop()?.token as usize;
                if setting.stop == Stop::Colon {
                    self.skip_to_semicolon()
                } else {
                    self.skip_unreadable(first)
                }
                let last =
                    if self.kind() == TokenKind::Semicolon { self.at } else { self.previous() };
                self.out.fixed(";\n", last);
                return Some(());
            };
            (core, type_at) = (next, None);
        }
    }

    fn write_declarator(
        &mut self,
        head: &[Atom],
        core: usize,
        type_at: Option<usize>,
        setting: Setting,
        depth: usize,
    ) -> Option<Introduced> {
        let is_conversion = head[core].name().is_some_and(|name| name.form == NameForm::Conversion);
        let mut has_pointer = false;
        for atom in
            head[..core].iter().filter(|atom| atom.role == AtomKind::Pointer && !is_conversion)
        {
            self.out.fixed(
                if self.tokens.kind(atom.last) == TokenKind::Ampersand { "&" } else { "*" },
                atom.first,
            );
            has_pointer = true;
        }
        let mut declared = match head[core].name() {
            Some(name) if self.place() == Enclosure::Class && !setting.is_friend => {
                self.write_last_name(head[core], name);
                Introduced::Name
            }
            Some(name) => {
                self.write_path(head[core], name);
                Introduced::Name
            }
            None => self.write_nested_declarator(head[core], setting, depth)?,
        };
        let is_open = declared == Introduced::Name;
        let mut last = core;
        if let Some((at, open)) = self.parameters(head, core, setting.stop) {
            last = at;
            if !(is_open && depth == 0 && self.is_constructor_call(head[core], open, setting)) {
                self.write_empty_group("(", ")", open);
                if is_open {
                    self.write_specifiers(setting.leading, &head[at + 1..], setting.stop);
                    declared = Introduced::Function;
                }
            }
        } else {
            while let Some(atom) = head.get(last + 1).filter(|atom| atom.role == AtomKind::Brackets)
            {
                self.write_empty_group("[", "]", atom.first);
                declared = if is_open { Introduced::Other } else { declared };
                last += 1;
            }
        }
        if declared != Introduced::Function {
            self.mark_annotations(head, type_at, core..=last);
        }
        Some(if has_pointer && declared == Introduced::Name { Introduced::Other } else { declared })
    }

    fn write_nested_declarator(
        &mut self,
        parens: Atom,
        setting: Setting,
        depth: usize,
    ) -> Option<Introduced> {
        let resume = std::mem::replace(&mut self.at, parens.first + 1);
        let mut inner = Vec::new();
        let is_whole =
            self.read_head(&mut inner, parens.last) == Stop::Boundary && self.at == parens.last;
        self.at = resume;
        if !is_whole || depth == DEEPEST_DECLARATOR {
            return None;
        }
        let core = match self.shape(&inner, true, Stop::Boundary) {
            Shape::Declarator(core) => core,
            _ => return None,
        };
        // `(max)(int)` only keeps a macro away, and the grammar would take it for a call.
        let is_needed = find(&inner[..core], AtomKind::Pointer).is_some();
        if is_needed {
            self.out.source(parens.first);
        }
        let declared = self.write_declarator(&inner, core, None, setting, depth + 1)?;
        if is_needed {
            self.out.source(parens.last);
        }
        Some(declared)
    }

    /// The atom and the `(` of the parameter list that belongs to the declarator at `core`.
    fn parameters(&mut self, head: &[Atom], core: usize, stop: Stop) -> Option<(usize, usize)> {
        let next = (core + 1..head.len()).find(|&index| {
            head[index].role != AtomKind::Attribute
                || self.tokens.kind(head[index].first) == TokenKind::Word
        })?;
        if head[next].role == AtomKind::Parens {
            return Some((next, head[next].first));
        } else if head[next].name().is_none() || !is_called(head, next) {
            return None;
        }
        // `int open PROTO((int flags))` and `operator() NO_MACRO (int)`
        let open = head[next + 1].first;

        let is_special = head[core].name().is_some_and(|name| name.form != NameForm::Identifier);
        let holds_parameters = self.tokens.is_doubled(open)
            && declarators::contents(self, open + 1) != ListContents::Values
            && !is_variable_attribute(self.tokens.text(open + 2));
        (is_special
            || holds_parameters
            || self.is_guard(head, next, stop)
            || head[core].role == AtomKind::Parens)
            .then_some((next + 1, open))
    }

    fn is_constructor_call(&mut self, core: Atom, open: usize, setting: Setting) -> bool {
        let Some(name) = core.name().filter(|name| name.form == NameForm::Identifier) else {
            return false;
        };
        let surroundings = Surroundings::Namespace {
            name: name.word,
            is_qualified: name.qualifier.is_some(),
            is_specialisation: setting.is_specialisation,
        };
        setting.may_call_constructor
            && matches!(setting.stop, Stop::Semicolon | Stop::Comma)
            && open == core.last + 1
            && constructs_variable(self, open, surroundings)
    }

    /// Marks what is no part of a variable's type.
    fn mark_annotations(
        &mut self,
        head: &[Atom],
        type_at: Option<usize>,
        declarator: std::ops::RangeInclusive<usize>,
    ) {
        let is_type = |index: usize| {
            type_at == Some(index)
                || head[index].role == AtomKind::Parens && type_at.is_some_and(|at| at + 1 == index)
        };
        for index in
            (0..head.len()).filter(|&index| !is_type(index) && !declarator.contains(&index))
        {
            if matches!(
                head[index].role,
                AtomKind::Name(_) | AtomKind::Parens | AtomKind::Attribute
            ) {
                self.mark_annotation(head[index].first, head[index].last);
            }
        }
    }

    pub(super) fn write_empty_group(
        &mut self,
        opening: &'static str,
        closing: &'static str,
        open: usize,
    ) {
        self.out.fixed(opening, open);
        self.out.fixed(closing, self.tokens.partner(open));
    }

    /// Writes `{}` for everything from the current `:` or `{`, or from `try`, to the function's end.
    pub(super) fn write_body(&mut self, try_at: Option<usize>) -> Option<()> {
        let first = try_at.unwrap_or(self.at);
        if self.kind() == TokenKind::Colon && !self.skip_member_initializers() {
            return None;
        }
        self.out.cover_from(first);
        self.write_empty_group("{", "}\n", self.at);
        self.at = self.tokens.after(self.at);
        let mut has_handler = false;
        while try_at.is_some() {
            let handler = self.tokens.skip_markers(self.at);
            let text = self.tokens.text(handler);
            let is_macro = self.tokens.kind(handler) == TokenKind::Word
                && self.tokens.grade(handler) != Grade::Plain;
            if text != "catch" && !(is_macro && (!has_handler || text.contains(HANDLER_WORD))) {
                break;
            }
            self.at = self.tokens.after_call(handler);
            if self.kind() == TokenKind::OpenBrace {
                self.at = self.tokens.after(self.at);
            }
            self.out.cover_to(self.at - 1);
            has_handler = true;
        }
        Some(())
    }
}
