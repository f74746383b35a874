//! What someone who searches for a text may mean by it: itself, a regular expression, or a message that was printed.

use anyhow::Result;

use crate::navigate::{Census, FileFilter, Pattern, Syntax, View};
use crate::project::{Origin, RelativePath};

/// A text with more words is likely a message.
const FEW_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub struct TextQuestion<'a> {
    pub query: &'a str,
    pub is_regex: bool,
    pub is_word: bool,
    pub is_case_sensitive: bool,
}

/// The valid ways to read a query, the likeliest first.
#[derive(Default)]
pub struct Readings {
    pub syntaxes: Vec<Syntax>,
    pub patterns: Vec<Pattern>,
    /// Why it is no regular expression, though it has grep's `\|`.
    pub flaw: Option<anyhow::Error>,
}

impl TextQuestion<'_> {
    pub fn readings(self) -> Result<Readings> {
        let (mut readings, mut first_error) = (Readings::default(), None);
        for (number, syntax) in Syntax::likely(self.query, self.is_regex).into_iter().enumerate() {
            match Pattern::new(self.query, syntax, self.is_case_sensitive, self.is_word) {
                Ok(guess) if number > 0 && guess.matches_any_line() => {}
                Ok(pattern) => {
                    readings.syntaxes.push(syntax);
                    readings.patterns.push(pattern);
                }
                Err(error) if number == 0 => first_error = Some(error),
                Err(error) if syntax == Syntax::Basic && self.query.contains(r"\|") => {
                    readings.flaw = Some(error)
                }
                Err(_) => {}
            }
        }
        match first_error {
            Some(error) if readings.patterns.is_empty() => Err(error),
            _ => Ok(readings),
        }
    }
}

impl View<'_> {
    /// The hits of the first reading that has any, and the lines in other files that may print the text.
    pub fn hits_and_printers(
        &self,
        question: TextQuestion,
        readings: &Readings,
        filter: &FileFilter,
        wants_printers: bool,
    ) -> Result<(Census, Vec<(RelativePath, u32)>)> {
        let (mut census, query) = (self.census(&readings.patterns, filter)?, question.query);
        // A translation or a test may hold a message whole that the source has in pieces.
        let is_long = query.split(' ').count() > FEW_WORDS;
        let is_in_own_source = census
            .files
            .first()
            .is_some_and(|it| it.is_source && (it.origin == Origin::Project || !is_long));
        let is_guess = census.pattern > 0;
        let may_be_message = match is_guess {
            _ if question.is_word || !wants_printers => false,
            true => query.contains(" | ") || is_long,
            false => {
                !is_in_own_source
                    && (readings.syntaxes[0] == Syntax::Literal || census.files.is_empty())
            }
        };
        let mut printers =
            if may_be_message { self.printers_of(query, filter)? } else { Vec::new() };
        if is_guess && !printers.is_empty() && !query.contains(r"\|") {
            census = Census::default();
        }
        printers.retain(|(path, _)| census.files.iter().all(|it| it.path != *path));
        Ok((census, printers))
    }
}
