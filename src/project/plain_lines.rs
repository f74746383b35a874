//! A few lines of a long file, without holding or decoding the rest.

use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;

use memchr::{memchr, memchr_iter, memmem};

/// The lines, counted from 1, if they are ASCII and so the same in every code page. Nothing
/// wherever only [`decode`](super::decode()) can tell: in UTF-16, or after a line that ends in CR.
pub(super) fn plain_lines(file: impl Read, wanted: RangeInclusive<u32>) -> Option<String> {
    let mut file = BufReader::with_capacity(64 << 10, file);
    let start = file.fill_buf().ok()?;
    if memchr(0, start).is_some() || start.first().is_none_or(|&byte| byte >= 0xFE) {
        return None;
    }
    let (mut before, mut lone_returns) = (*wanted.start() as usize - 1, 0);
    let mut ended_in_return = false;
    while before > 0 {
        let mut part = file.fill_buf().ok().filter(|part| !part.is_empty())?;
        let ends = memchr_iter(b'\n', part).count();
        if ends >= before {
            part = &part[..=memchr_iter(b'\n', part).nth(before - 1)?];
        }
        before = before.saturating_sub(ends);
        lone_returns += memchr_iter(b'\r', part).count();
        lone_returns -= usize::from(ended_in_return && part[0] == b'\n');
        if lone_returns > 0 {
            lone_returns -= memmem::find_iter(part, "\r\n").count();
        }
        ended_in_return = part.ends_with(b"\r");
        let length = part.len();
        file.consume(length);
    }
    let mut text = String::new();
    for _ in wanted {
        file.read_line(&mut text).ok()?;
    }
    let text = text.replace("\r\n", "\n");
    (lone_returns == 0 && text.is_ascii() && !text.contains('\r')).then_some(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::project::decode;

    /// Gives three bytes at a time, so that line ends fall across reads.
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..3])
        }
    }

    #[test]
    fn lines_are_found_after_any_code_page_and_in_crlf_but_not_in_utf16() {
        assert_eq!(plain_lines(Trickle(b"\xe9x\r\nb\r\nc\nd"), 2..=3).unwrap(), "b\nc\n");
        assert_eq!(plain_lines(Trickle(b"a\0\n\0b\0\n\0"), 2..=2), None);
    }

    proptest! {
        #[test]
        fn they_are_those_of_the_decoded_text(
            pieces in prop::collection::vec(
                prop::sample::select(vec![&b"a"[..], b"bc", b"\n", b"\n", b"\r\n", b"\r", b"\xe9", b"\xc3\xa9"]),
                0..16,
            ),
            first in 1..5u32,
            more in 0..3u32,
        ) {
            let bytes = pieces.concat();
            if let Some(lines) = plain_lines(Trickle(&bytes), first..=first + more) {
                let text = decode(bytes, None).unwrap().text;
                let rest = text.split_inclusive('\n').skip(first as usize - 1);
                prop_assert_eq!(lines, rest.take(more as usize + 1).collect::<String>());
            }
        }
    }
}
