//! How a file depends on others: includes, and the declarations of C++20 modules.

use std::ops::RangeInclusive;

use super::{Extractor, Surrounding};
use crate::syntax::facts::{
    DiagnosticCode, Export, ExportKind, Import, ImportKind, Include, IncludeKind, ModuleDeclaration,
};
use crate::syntax::lex::TokenKind;
use crate::syntax::parse::matches::Match;
use crate::syntax::parse::queries::Construct;

impl Extractor<'_> {
    pub(super) fn include(&mut self, found: &Match) -> Option<()> {
        let written = self.tokens.join(self.parsed.covered(found.name?));
        let between = |open, close| {
            written.strip_prefix(open).map(|rest| rest.strip_suffix(close).unwrap_or(rest))
        };
        let (kind, target) = match (between('"', '"'), between('<', '>')) {
            (Some(target), _) => (IncludeKind::Quote, target),
            (_, Some(target)) => (IncludeKind::Angle, target),
            _ => (IncludeKind::Macro, written.as_str()),
        };
        let extent = self.extent(found);
        let (line, raw) = (self.lines(extent.clone()).start_line, self.tokens.join(extent));
        let is_usual =
            written.len() == target.len() + 2 && raw.strip_prefix("#include ") == Some(&written);
        self.facts.includes.push(Include {
            line,
            kind,
            target: target.into(),
            unusual_text: (!is_usual).then_some(raw),
            is_placed: false,
            named: Vec::new(),
        });
        Some(())
    }

    pub(super) fn module(&mut self, found: &Match) -> Option<()> {
        let extent = self.extent(found);
        if self.facts.module.declaration.is_some() {
            let message = "the file has declared its module already; the first declaration stands";
            self.report(extent, DiagnosticCode::DuplicateModuleDeclaration, message);
            return None;
        }
        let name = self.tokens.join_tightly(self.parsed.own_tokens(found.name?));
        let partition = found.second.map(|partition| self.parsed.own_tokens(partition));
        let partition =
            partition.map(|tokens| self.tokens.join_tightly(tokens.start() + 1..=*tokens.end()));
        let exported = self.note_export(ExportKind::Module, extent.clone());
        let (lines, span, text) = (
            self.lines(extent.clone()),
            self.tokens.span(extent.clone()),
            self.tokens.join(extent),
        );
        self.facts.module.declaration =
            Some(ModuleDeclaration { name, partition, exported, lines, text, span });
        Some(())
    }

    pub(super) fn fragment(&mut self, found: &Match) -> Option<()> {
        let extent = self.extent(found);
        let line = self.lines(extent.clone()).start_line;
        let module = &mut self.facts.module;
        match (found.construct, module.declaration.is_some()) {
            (Construct::GlobalFragment, false) => {
                module.global_fragment = module.global_fragment.or(Some(line))
            }
            (Construct::GlobalFragment, true) => {
                let message = "`module;` must come before the module's declaration";
                self.report(extent, DiagnosticCode::UnknownModuleDeclaration, message);
            }
            (_, true) => module.private_fragment = module.private_fragment.or(Some(line)),
            (_, false) => {
                let message = "a private fragment in a file that declares no module";
                self.report(extent, DiagnosticCode::UnexpectedPrivateModuleFragment, message);
            }
        }
        Some(())
    }

    pub(super) fn import(&mut self, found: &Match) -> Option<()> {
        let extent = self.extent(found);
        let module = self.tokens.join_tightly(self.parsed.covered(found.name?));
        let kind = match module.as_bytes().first()? {
            b':' => ImportKind::Partition,
            b'<' | b'"' => ImportKind::HeaderUnit,
            _ if module == "std" || module.starts_with("std.") => ImportKind::Std,
            _ => ImportKind::Module,
        };
        let resolved = match (kind, &self.facts.module.declaration) {
            (ImportKind::Partition, Some(own)) => format!("{}{module}", own.name),
            (ImportKind::Partition, None) => {
                let message = "a partition is imported in a file that declares no module";
                self.report(extent.clone(), DiagnosticCode::UnresolvedPartitionImport, message);
                module.clone()
            }
            _ => module.clone(),
        };
        let exported =
            self.note_export(ExportKind::Import, extent.clone()) || self.context.is_exported;
        let (lines, span, text) = (
            self.lines(extent.clone()),
            self.tokens.span(extent.clone()),
            self.tokens.join(extent),
        );
        self.facts.module.imports.push(Import {
            kind,
            module,
            resolved,
            exported,
            lines,
            text,
            span,
        });
        Some(())
    }

    pub(super) fn export(&mut self, found: &Match) -> Surrounding {
        let extent = self.extent(found);
        let keyword = *self.parsed.own_tokens(found.node).start();
        let mut words = (keyword + 1..).map(|index| self.tokens.text(index));
        let is_namespace = words.find(|word| *word != "inline") == Some("namespace");
        let kind = if is_namespace { ExportKind::Namespace } else { ExportKind::Declaration };
        let pieces = &self.parsed.skeleton.pieces[found.node.first.piece as usize..];
        let mut own = pieces.iter().take_while(|piece| piece.token as usize <= *extent.end());
        let body = own.find(|piece| self.tokens.kind(piece.token as usize) == TokenKind::OpenBrace);
        let head_end = body.map_or(*extent.end(), |body| body.first as usize - 1);
        self.add_export(kind, extent.clone(), head_end);
        let is_block = pieces
            .get(1)
            .is_some_and(|piece| self.tokens.kind(piece.token as usize) == TokenKind::OpenBrace);
        Surrounding {
            is_exported: true,
            wrapper: (!is_block).then_some(*extent.start()),
            ..self.context
        }
    }

    /// Records a module or import declaration as an export if it is one.
    fn note_export(&mut self, kind: ExportKind, extent: RangeInclusive<usize>) -> bool {
        let is_exported = self.tokens.text(*extent.start()) == "export";
        if is_exported {
            self.add_export(kind, extent.clone(), *extent.end());
        }
        is_exported
    }

    fn add_export(&mut self, kind: ExportKind, extent: RangeInclusive<usize>, head_end: usize) {
        let signature = self.tokens.join(*extent.start()..=head_end);
        let span = self.tokens.span(extent);
        self.facts.module.exports.push(Export {
            kind,
            lines: self.table.lines(span),
            signature,
            span,
        });
    }

    fn report(
        &mut self,
        tokens: RangeInclusive<usize>,
        code: DiagnosticCode,
        message: &'static str,
    ) {
        self.damage.report(self.tokens.span(tokens), code, message);
    }
}
