//! The names that a written type is built on, read without a parser.

use crate::syntax::heuristics::keywords::is_reserved;

fn is_word_part(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

/// The last part of each name, with how deep it lies in template arguments.
pub fn type_names(text: &str) -> impl Iterator<Item = (&str, i32)> {
    let (mut rest, mut depth) = (text, 0);
    std::iter::from_fn(move || {
        loop {
            let (gap, from_word) = rest.split_at(rest.find(is_word_part)?);
            depth +=
                gap.bytes().map(|it| i32::from(it == b'<') - i32::from(it == b'>')).sum::<i32>();
            let word;
            (word, rest) = from_word
                .split_at(from_word.find(|it| !is_word_part(it)).unwrap_or(from_word.len()));
            let is_qualifier = rest.starts_with("::");
            if !is_qualifier
                && !word.starts_with(|it: char| it.is_ascii_digit())
                && !is_reserved(word)
            {
                return Some((word, depth));
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn qualifiers_keywords_and_numbers_are_left_out() {
        let names: Vec<_> =
            type_names("public ::shop::Mixin<const Étuve::Door, 3>::Inner").collect();
        assert_eq!(names, [("Mixin", 0), ("Door", 1), ("Inner", 0)]);
    }
}
