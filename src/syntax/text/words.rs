//! Words and their humps in plain text.

pub fn is_word_byte(byte: u8) -> bool {
    // Without branches, so that a loop over it is vectorised.
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

pub fn starts_hump(name: &[u8], at: usize) -> bool {
    let (own, next) = (name[at], name.get(at + 1));
    own.is_ascii_alphanumeric()
        && name[..at].last().is_none_or(|before| {
            !before.is_ascii_alphanumeric()
                || before.is_ascii_digit() != own.is_ascii_digit()
                || own.is_ascii_uppercase()
                    && (before.is_ascii_lowercase() || next.is_some_and(u8::is_ascii_lowercase))
        })
}

/// Where `word` stands whole in `text`.
pub fn places_of(text: &str, word: &str) -> impl Iterator<Item = usize> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| !is_word_byte(byte));
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, word.as_bytes())
        .filter(move |&at| is_edge(bytes[..at].last()) && is_edge(bytes.get(at + word.len())))
}

pub fn has_word(text: &str, word: &str) -> bool {
    places_of(text, word).next().is_some()
}

/// Like [`places_of`], where the letters of every script are part of a word, as they are for `rg -w`.
pub fn whole_places_of(text: &str, word: &str) -> impl Iterator<Item = usize> {
    let is_edge = |letter: Option<char>| letter.is_none_or(|it| !it.is_alphanumeric());
    places_of(text, word).filter(move |&at| {
        is_edge(text[..at].chars().next_back()) && is_edge(text[at + word.len()..].chars().next())
    })
}

/// The word that holds the byte, if it is part of one.
pub fn word_around(text: &str, offset: usize) -> Option<std::ops::Range<usize>> {
    let is_part = |byte: &&u8| is_word_byte(**byte) || !byte.is_ascii();
    let (before, after) = text.as_bytes().split_at_checked(offset)?;
    let end = offset + after.iter().take_while(is_part).count();
    (end > offset).then(|| offset - before.iter().rev().take_while(is_part).count()..end)
}
