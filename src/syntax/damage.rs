//! Collects what went wrong in one file, by offset, until lines are known.

use super::facts::{Diagnostic, DiagnosticCode, Span};
use super::text::lines::LineTable;

/// Keeps a file that is not C++ at all from flooding the index and the replies.
const MOST_DIAGNOSTICS: usize = 100;
/// Bounds memory. Neighbouring reports make one diagnostic, so there may be far more of them.
const MOST_REPORTS: usize = 100_000;

#[derive(Default)]
pub struct Damage {
    found: Vec<(Span, DiagnosticCode, &'static str)>,
}

impl Damage {
    pub fn report(&mut self, span: Span, code: DiagnosticCode, message: &'static str) {
        match self.found.get_mut(MOST_REPORTS) {
            Some((rest, ..)) => {
                *rest = Span { start: rest.start.min(span.start), end: rest.end.max(span.end) }
            }
            None => self.found.push((span, code, message)),
        }
    }

    /// In source order, with equal reports on neighbouring lines joined.
    pub fn into_diagnostics(mut self, table: &LineTable) -> Vec<Diagnostic> {
        if let Some((_, code, message)) = self.found.get_mut(MOST_REPORTS) {
            (*code, *message) =
                (DiagnosticCode::LimitReached, "too many problems to tell apart lie here");
        }
        self.found.sort_by_key(|(span, code, _)| (span.start, *code));
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for (span, code, message) in self.found {
            let lines = table.lines(span);
            let is_over_limit = diagnostics.len() > MOST_DIAGNOSTICS;
            if let Some(last) = diagnostics.last_mut()
                && let Some(before) = &mut last.lines
                && (is_over_limit
                    || last.message == message && lines.start_line <= before.end_line + 1)
            {
                before.end_line = before.end_line.max(lines.end_line);
            } else if diagnostics.len() == MOST_DIAGNOSTICS {
                let message = format!("more than {MOST_DIAGNOSTICS} problems; the rest lie here");
                let code = DiagnosticCode::LimitReached;
                diagnostics.push(Diagnostic { code, message, lines: Some(lines) });
            } else {
                diagnostics.push(Diagnostic { code, message: message.into(), lines: Some(lines) });
            }
        }
        diagnostics
    }
}
