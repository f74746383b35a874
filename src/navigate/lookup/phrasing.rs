//! Whether a query is code or plain words.

use super::signature::Signature;
use crate::navigate::ranking::is_stop_word;

/// A pasted head has these besides its result type and its name.
const WORDS_OF_A_HEAD: &str = "auto char class const constexpr double enum explicit extern final friend inline int long \
    namespace noexcept operator override short signed static struct template typename union unsigned using virtual void volatile";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phrasing {
    /// One name, a glob or a declaration.
    Code,
    /// They may be the parts of a name.
    FewWords,
    /// Its brackets and its `?` are punctuation.
    Sentence,
}

impl Phrasing {
    pub fn of(query: &str) -> Self {
        let mut depth = 0;
        let outside_brackets = |&letter: &char| {
            let before = depth;
            depth = (depth + i32::from("(<[".contains(letter)) - i32::from(")>]".contains(letter)))
                .max(0);
            before == 0 && depth == 0
        };
        let outside: String = query.chars().filter(outside_brackets).collect();
        let is_own_word = |word: &&str| {
            let word = word.trim_matches(|it: char| !it.is_alphanumeric());
            word.contains(char::is_lowercase) && !WORDS_OF_A_HEAD.split(' ').any(|it| it == word)
        };
        let words: Vec<&str> = outside.split_whitespace().filter(is_own_word).collect();
        let has_code = Signature::parse(query).is_some() || query.contains(['*', '?']);
        let is_sentence = words.len() > 3
            || words.len() > 2 && (has_code || words.iter().any(|it| is_stop_word(it)));
        match query.split_whitespace().count() {
            _ if is_sentence => Self::Sentence,
            2.. if !has_code && !query.contains("::") && !query.starts_with("operator") => {
                Self::FewWords
            }
            _ => Self::Code,
        }
    }
}

/// Whether the text up to its first parenthesis is a type and a name, and no English word follows the last.
pub fn may_be_head(query: &str) -> bool {
    let (Some((before, _)), Some((_, after))) = (query.split_once('('), query.rsplit_once(')'))
    else {
        return false;
    };
    let is_english = |word: &&str| {
        word.bytes().all(|it| it.is_ascii_lowercase())
            && !WORDS_OF_A_HEAD.split(' ').any(|it| it == *word)
    };
    let leading = before.rsplit_once(' ').map_or("", |it| it.0);
    !before.ends_with(' ')
        && !leading.split(' ').any(is_stop_word)
        && leading.split_whitespace().filter(is_english).count() < 2
        && after.split_whitespace().filter(is_english).count() < 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_head_is_code_and_a_remark_in_brackets_is_not() {
        for (query, phrasing) in [
            ("static const Slice& DB::Get(const Key& key, int a) const LOCKS(mu_)", Phrasing::Code),
            ("class EXPORT Oven", Phrasing::Code),
            ("Oven::*Heat*", Phrasing::Code),
            ("std::map<int, long> Oven::shelves", Phrasing::Code),
            ("room write", Phrasing::FewWords),
            ("stale parcel removal", Phrasing::FewWords),
            ("improve the filter (again)", Phrasing::Sentence),
            ("who locks files?", Phrasing::Sentence),
        ] {
            assert_eq!(Phrasing::of(query), phrasing, "{query}");
        }
    }
}
