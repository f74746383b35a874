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
