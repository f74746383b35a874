//! Sends each statement to what handles its kind; handles modules, namespaces, `using` and labels.

use super::head::{Atom, AtomKind, Stop, bare_names, find, is_called};
use super::skeleton::{Enclosure, PieceText};
use super::{BraceKind, Scanner};
use crate::syntax::facts::DiagnosticCode;
use crate::syntax::heuristics::conventions::PUBLIC_LABELS;
use crate::syntax::heuristics::keywords::{Keyword, keyword};
use crate::syntax::heuristics::macros::Grade;
use crate::syntax::lex::TokenKind;
use crate::syntax::limits::NESTING;

impl Scanner<'_, '_> {
    pub(super) fn statement(&mut self) {
        if self.module_statement() {
            return;
        }
        let first = self.at;
        let mut head = std::mem::take(&mut self.spare_head);
        head.clear();
        let stop = self.read_head(&mut head, self.scope.close);
        self.note_suites(&head);
        self.bases.clear();
        // Reading the statement may reuse the head.
        let (start, place) = (self.out.pieces.len(), self.place());
        let mut leading = std::mem::take(&mut self.spare_leading);
        leading.clone_from(&head);
        match stop {
            Stop::Boundary | Stop::Keyword(_) | Stop::ObjectiveC if !self.is_only_macros(&head) => {
                self.declaration(&mut head, Stop::Boundary, first);
            }
            Stop::Boundary => {}
            Stop::Keyword(Keyword::Namespace) => self.namespace(&mut head, first),
            Stop::Keyword(Keyword::Using) => self.using(&head),
            Stop::Keyword(Keyword::Concept) => self.alias(&head),
            Stop::Keyword(Keyword::Access) => self.access_label(first),
            // Assertions and explicit instantiations declare nothing new.
            Stop::Keyword(_) => {
                self.at += 1;
                self.skip_to_semicolon();
            }
            Stop::ObjectiveC => self.skip_objective_c(),
            // `REGISTER(name).Input(…);`
            Stop::Junk if self.is_only_macros(&head) && self.continues_macro_call(&head) => {
                self.skip_to_semicolon()
            }
            Stop::Junk => self.skip_unreadable(first),
            _ if self.class_with_macro_for_key(&head, stop) => {}
            Stop::Colon if self.is_custom_label(&head) => self.custom_label(),
            // A `consteval` block declares nothing that has a name here.
            Stop::Brace if self.tokens.text(self.previous()) == "consteval" => {
                self.at = self.tokens.after(self.at)
            }
            Stop::Brace if self.is_group(&head) => self.group(&head),
            _ if self.type_declaration(&head, stop) => {}
            _ => self.declaration(&mut head, stop, first),
        }
        self.write_leading_macro_calls(&leading, start, place);
        (self.spare_head, self.spare_leading) = (head, leading);
    }

    /// Handles `module …;` and `import …;`. Anywhere else those words are names.
    fn module_statement(&mut self) -> bool {
        let first = self.at;
        let keyword = first + usize::from(self.tokens.text(first) == "export");
        let is_import = match (self.tokens.text(keyword), self.scope.kind) {
            ("module", BraceKind::File) => false,
            ("import", BraceKind::File | BraceKind::Export | BraceKind::Group) => true,
            _ => return false,
        };
        let name = keyword + 1;
        let is_header =
            is_import && matches!(self.tokens.kind(name), TokenKind::Less | TokenKind::Text);
        let mut end = name;
        if is_header {
            while !matches!(
                self.tokens.kind(end),
                TokenKind::Semicolon | TokenKind::OpenBracket | TokenKind::End
            ) && !self.tokens[end].starts_line
                && self.may_look_ahead()
            {
                end += 1;
            }
        } else {
            let is_separator = |kind| matches!(kind, TokenKind::Dot | TokenKind::Colon);
            while (is_separator(self.tokens.kind(end))
                || self.tokens.kind(end) == TokenKind::Word
                    && (end == name || is_separator(self.tokens.kind(end - 1))))
                && self.may_look_ahead()
            {
                end += 1;
            }
        }
        let mut semicolon = end;
        while self.tokens.kind(semicolon) == TokenKind::OpenBracket
            && self.tokens.kind(semicolon + 1) == TokenKind::OpenBracket
        {
            semicolon = self.tokens.after(semicolon);
        }
        let has_semicolon = self.tokens.kind(semicolon) == TokenKind::Semicolon;
        let is_unfinished = end > name + 1 || keyword > first && end > name;
        let ends_line = self.tokens[semicolon].starts_line || semicolon == self.scope.close;
        if !(has_semicolon || is_unfinished && ends_line)
            || semicolon > self.scope.close
            || if is_header { end == name } else { end - name > NESTING }
        {
            return false;
        }
        let start = self.out.pieces.len();
        (first..name).for_each(|index| self.out.source(index));
        if is_header {
            self.out.fixed("<>", name);
            self.out.cover_to(end - 1);
        } else {
            (name..end).for_each(|index| self.out.source(index));
        }
        self.at = semicolon;
        self.write_semicolon();
        self.out.end_unit(start, Enclosure::Namespace);
        true
    }

    fn namespace(&mut self, head: &mut Vec<Atom>, first: usize) {
        let (keyword, before) = (self.at, head.len());
        self.at += 1;
        // `a::inline b` is read as the names `a::inline` and `b`.
        let stop = self.read_head(head, self.scope.close);
        let (prefix, names) = head.split_at(before);
        let is_readable = names.iter().all(|atom| {
            matches!(atom.role, AtomKind::Name(_) | AtomKind::Parens | AtomKind::Attribute)
        });
        let any_name = || {
            (0..names.len())
                .find(|&index| names[index].name().is_some() && !is_called(names, index))
        };
        let name = bare_names(names).next().or_else(any_name);
        if !is_readable
            || self.place() == Enclosure::Class
            || !(stop == Stop::Brace || stop == Stop::Equals && name.is_some())
        {
            return self.skip_unreadable(first);
        }
        let start = self.out.pieces.len();
        let keywords = prefix
            .iter()
            .position(|atom| matches!(atom.role, AtomKind::Export | AtomKind::Specifier));
        self.write_prefix(prefix, keywords.map_or(keyword, |at| prefix[at].first));
        self.out.source(keyword);
        for &atom in &names[name.unwrap_or(names.len())..] {
            let Some(name) = atom.name() else { break };
            if self.tokens.text(name.word) != "inline" {
                self.write_path(atom, name);
                break;
            }
            (atom.first..=atom.last).for_each(|index| self.out.source(index));
        }
        if stop == Stop::Brace {
            self.out.open(Enclosure::Namespace, self.at);
            self.enter(BraceKind::Namespace);
        } else {
            self.out.source(self.at);
            self.at += 1;
            self.write_rest_as_one_word(start);
        }
    }

    fn using(&mut self, head: &[Atom]) {
        let second = self.tokens.text(self.at + 1);
        let after_name = self.tokens.kind(self.at + 2);
        let is_alias = !matches!(second, "namespace" | "enum" | "typename")
            && self.tokens.kind(self.at + 1) == TokenKind::Word
            && matches!(after_name, TokenKind::Equals | TokenKind::Word | TokenKind::OpenBracket);
        if is_alias {
            return self.alias(head);
        }
        let start = self.out.pieces.len();
        self.write_prefix(head, self.first_token(head, self.at));
        self.out.source(self.at);
        self.at += 1;
        if matches!(second, "namespace" | "enum") {
            self.out.source(self.at);
        }
        self.at += usize::from(matches!(second, "namespace" | "enum" | "typename"));
        self.write_rest_as_one_word(start);
    }

    /// `using Name = …;` or `concept Name = …;`
    fn alias(&mut self, head: &[Atom]) {
        let (start, first) = (self.out.pieces.len(), self.first_token(head, self.at));
        let keyword = self.at;
        let mut names = Vec::new();
        self.at += 1;
        let stop = self.read_head(&mut names, self.scope.close);
        let name = bare_names(&names)
            .next()
            .or_else(|| names.iter().position(|atom| atom.name().is_some()));
        let name = name
            .map(|name| names[name].first)
            .or((self.tokens.kind(keyword + 2) == TokenKind::Equals).then_some(keyword + 1));
        let (Stop::Equals, Some(name)) = (stop, name) else { return self.skip_unreadable(first) };
        self.write_prefix(head, first);
        self.out.source(keyword);
        self.write_word(name);
        self.out.source(self.at);
        self.at += 1;
        self.write_rest_as_one_word(start);
    }

    /// Ends the unit that began at `start` with one word for all up to the `;`.
    fn write_rest_as_one_word(&mut self, start: usize) {
        let first = self.at;
        self.skip_to_semicolon();
        if self.at > first {
            self.out.push(PieceText::Masked, first);
            self.out.cover_to(self.previous());
        }
        self.write_semicolon();
        self.out.end_unit(start, self.place());
    }

    /// The first token of a statement whose keyword, at `keyword`, comes after its head.
    fn first_token(&self, head: &[Atom], keyword: usize) -> usize {
        let whole =
            [head, &[Atom { role: AtomKind::Specifier, first: keyword, last: keyword }]].concat();
        whole[self.first_atom(&whole, head.len())].first
    }

    /// Writes the words that wrap a declaration, which starts at the token `first`.
    pub(super) fn write_prefix(&mut self, head: &[Atom], first: usize) {
        self.out.cover_from(first);
        for atom in head {
            match atom.role {
                AtomKind::Export | AtomKind::Friend | AtomKind::Typedef => {
                    self.out.source(atom.first)
                }
                AtomKind::Template => {
                    self.out.fixed("template<>", atom.first);
                    self.out.cover_to(atom.last);
                }
                _ => continue,
            }
            self.out.cover_from(atom.last + 1);
        }
    }

    /// Takes the `;`, or reports that it is missing.
    pub(super) fn write_semicolon(&mut self) {
        if self.kind() == TokenKind::Semicolon {
            self.out.fixed(";\n", self.at);
            self.at += 1;
            return;
        }
        let last = self.previous();
        self.out.fixed(";\n", last);
        // A macro at the end may supply it, or a body.
        let is_macro = |word: usize| {
            self.tokens.kind(word) == TokenKind::Word && self.tokens.grade(word) == Grade::Capitals
        };
        let ends_macro_call = || {
            (last.saturating_sub(256)..last)
                .any(|word| is_macro(word) && self.tokens.after_call(word) == last + 1)
        };
        if !is_macro(last) && !ends_macro_call() {
            self.report(
                last,
                last,
                DiagnosticCode::MissingSemicolon,
                "a ; seems to be missing here",
            );
        }
    }

    /// `public:` or `public slots:`
    fn access_label(&mut self, first: usize) {
        let colon =
            (self.at + 1..self.at + 3).find(|&index| self.tokens.kind(index) == TokenKind::Colon);
        let Some(colon) = colon else { return self.skip_unreadable(first) };
        let access = match self.tokens.text(self.at) {
            "public" => "public",
            "protected" => "protected",
            _ => "private",
        };
        self.write_access(access, self.at, colon);
        self.at = colon + 1;
    }

    /// Moves past the current `:`.
    fn custom_label(&mut self) {
        let word = self.previous();
        if PUBLIC_LABELS.contains(&self.tokens.text(word)) {
            self.write_access("public", word, self.at);
        }
        self.at += 1;
    }

    /// `signals:` and whatever else stands for an access label.
    fn is_custom_label(&self, head: &[Atom]) -> bool {
        let is_width =
            matches!(self.tokens.kind(self.at + 1), TokenKind::Number | TokenKind::OpenParen)
                || self.tokens.text(self.at + 1) == "sizeof";
        let is_alone = |atom: &Atom| {
            atom.name().is_some() && (head.len() == 1 || self.tokens[atom.first].starts_line)
        };
        self.place() == Enclosure::Class
            && !is_width
            && head.last().is_some_and(is_alone)
            && self.is_only_macros(head)
    }

    /// `extern "C" {`, `export {`, or a macro that stands for one.
    fn is_group(&self, head: &[Atom]) -> bool {
        let Some(last) = head.last() else { return false };
        let opens_group = match last.role {
            AtomKind::Specifier => self.tokens.kind(last.last) == TokenKind::Text,
            AtomKind::Name(name) => {
                let is_alone = head.len() == 1
                    || self.tokens[last.first].starts_line && name.grade == Grade::Capitals;
                is_alone && self.holds_declarations()
            }
            role => role == AtomKind::Export,
        };
        opens_group && self.is_only_macros(head) && self.place() == Enclosure::Namespace
    }

    /// Whether the current braces hold what only a namespace can, and no statement.
    fn holds_declarations(&self) -> bool {
        let (mut index, mut has_declaration) = (self.at + 1, false);
        while index < self.tokens.partner(self.at) {
            let kinds = [0, 1, 2].map(|ahead| self.tokens.kind(index + ahead));
            match keyword(self.tokens.text(index)) {
                Some(Keyword::Statement) if self.tokens.kind(index - 1) != TokenKind::Equals => {
                    return false;
                }
                Some(
                    Keyword::Template
                    | Keyword::Namespace
                    | Keyword::Typedef
                    | Keyword::Class
                    | Keyword::Enum,
                ) => has_declaration = true,
                _ => {
                    has_declaration |= matches!(
                        kinds,
                        [TokenKind::Word | TokenKind::Star, TokenKind::Word, TokenKind::OpenParen]
                    )
                }
            }
            index = self.tokens.step(index);
        }
        has_declaration
    }

    fn group(&mut self, head: &[Atom]) {
        match find(head, AtomKind::Export) {
            Some(export) => {
                self.out.source(head[export].first);
                self.out.open(Enclosure::Namespace, self.at);
                self.enter(BraceKind::Export);
            }
            None => self.enter(BraceKind::Group),
        }
    }

    fn continues_macro_call(&self, head: &[Atom]) -> bool {
        head.last().is_some_and(|last| last.role == AtomKind::Parens)
            && matches!(self.tokens.text(self.at), "." | "<<")
    }
}
