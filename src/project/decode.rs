//! Bytes as people save them, to UTF-8 text whose lines end at LF.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::Serialize;

use super::ReadError;

/// How much of a file is looked at to tell binary data and UTF-16 from other text.
pub(super) const SAMPLE_BYTES: usize = 8192;

pub struct Decoded {
    pub text: String,
    pub encoding: &'static Encoding,
    pub newline: Newline,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Newline {
    Lf,
    Crlf,
    Cr,
    Mixed,
    Unknown,
}

/// `legacy` is the code page for what is neither UTF-8 nor UTF-16.
pub fn decode(bytes: Vec<u8>, legacy: Option<&'static Encoding>) -> Result<Decoded, ReadError> {
    decode_lazily(bytes, || legacy)
}

/// Asks for the code page only if it is needed, since finding it out takes a look at each folder above.
pub fn decode_lazily(
    bytes: Vec<u8>,
    legacy: impl FnOnce() -> Option<&'static Encoding>,
) -> Result<Decoded, ReadError> {
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    let (text, encoding) = match marked.or_else(|| unmarked_utf16(&bytes)) {
        Some(encoding) => (encoding.decode_with_bom_removal(&bytes).0.into_owned(), encoding),
        None => match String::from_utf8(bytes) {
            Ok(text) => (text, UTF_8),
            Err(error) => {
                let (bytes, legacy) = (error.as_bytes(), legacy());
                let encoding = if is_mostly_utf8(bytes, if legacy.is_some() { 4 } else { 1 }) {
                    UTF_8
                } else {
                    legacy.unwrap_or(WINDOWS_1252)
                };
                (encoding.decode_without_bom_handling(bytes).0.into_owned(), encoding)
            }
        },
    };
    if is_binary(text.as_bytes()) {
        return Err(ReadError::Binary);
    }
    let (text, newline) = with_lf_ends(text);
    Ok(Decoded { text, encoding, newline })
}

/// Source code is mostly ASCII, whose UTF-16 has a zero in every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    memchr::memchr(0, sample)?;
    let zeros =
        |parity: usize| sample.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let is_high_half =
        |zeros: usize, others: usize| zeros > 4 * others && zeros * 16 >= sample.len() && zeros > 1;
    let (even, odd) = (zeros(0), zeros(1));
    [(UTF_16LE, is_high_half(odd, even)), (UTF_16BE, is_high_half(even, odd))]
        .into_iter()
        .find(|(_, fits)| *fits)
        .map(|(encoding, _)| encoding)
}

/// One pasted byte should not turn every accent of a UTF-8 file into two letters.
/// A stray byte counts `weight` times, since Asian code pages are often valid UTF-8 by chance.
fn is_mostly_utf8(bytes: &[u8], weight: i64) -> bool {
    let balance = |chunk: std::str::Utf8Chunk| {
        chunk.valid().chars().filter(|letter| !letter.is_ascii()).count() as i64
            - weight * chunk.invalid().len() as i64
    };
    bytes.utf8_chunks().map(balance).sum::<i64>() > 0
}

/// A stray control character, or zeros that pad the end, do not make a source file binary.
fn is_binary(text: &[u8]) -> bool {
    let end = text.iter().rposition(|&byte| byte != 0).map_or(text.len(), |last| last + 1);
    let sample = &text[..end.min(SAMPLE_BYTES)];
    let is_control = |&byte: &u8| u16::from((byte < b'\t') | (0x0E..0x1A).contains(&byte));
    let controls = usize::from(sample.iter().map(is_control).sum::<u16>());
    controls * if sample.contains(&0) { 100 } else { 20 } > sample.len()
}

fn with_lf_ends(text: String) -> (String, Newline) {
    let bytes = text.as_bytes();
    if memchr::memchr(b'\r', bytes).is_none() {
        let newline = if bytes.contains(&b'\n') { Newline::Lf } else { Newline::Unknown };
        return (text, newline);
    }
    let (mut unified, mut copied, mut pairs, mut lone) =
        (String::with_capacity(text.len()), 0, 0, 0);
    for at in memchr::memchr_iter(b'\r', bytes) {
        unified.push_str(&text[copied..at]);
        copied = at + 1;
        if bytes.get(copied) == Some(&b'\n') {
            pairs += 1;
        } else {
            lone += 1;
            unified.push('\n');
        }
    }
    unified.push_str(&text[copied..]);
    let newline = match (pairs, lone, memchr::memchr_iter(b'\n', bytes).count() - pairs) {
        (_, 0, 0) => Newline::Crlf,
        (0, _, 0) => Newline::Cr,
        _ => Newline::Mixed,
    };
    (unified, newline)
}
