//! Where some lines of a long file start, so that a few lines can be had without reading the rest.

use std::io::{Read, Seek, SeekFrom};
use std::ops::RangeInclusive;

use encoding_rs::UTF_8;

use super::{Decoded, Newline};

/// A smaller file is as quickly read whole.
const FEWEST_BYTES: usize = if cfg!(test) { 1 } else { 100 << 10 };
const LINES_FOR_A_MARK: usize = if cfg!(test) { 2 } else { 512 };

/// The offsets of the first line, and of those at even steps after it. They hold only if [`marks_hold`].
pub fn line_marks(bytes: &[u8]) -> Vec<u32> {
    if bytes.len() < FEWEST_BYTES {
        return Vec::new();
    }
    let first = encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
    let starts = [first].into_iter().chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1));
    starts.step_by(LINES_FOR_A_MARK).map(|start| start as u32).collect()
}

/// Whether any run of the file's lines can be decoded alone.
pub fn marks_hold(decoded: &Decoded) -> bool {
    decoded.encoding == UTF_8 && matches!(decoded.newline, Newline::Lf | Newline::Crlf)
}

/// The lines, counted from 1, as [`decode`](super::decode()) gives them.
pub(super) fn marked_lines(
    mut file: impl Read + Seek,
    marks: &[u32],
    wanted: RangeInclusive<u32>,
) -> Option<String> {
    let [first, last] = [wanted.start(), wanted.end()].map(|line| *line as usize - 1);
    let start = file.seek(SeekFrom::Start((*marks.get(first / LINES_FOR_A_MARK)?).into())).ok()?;
    let end = marks.get(last / LINES_FOR_A_MARK + 1).map_or(u64::MAX, |end| (*end).into());
    let mut bytes = Vec::new();
    file.take(end.checked_sub(start)?).read_to_end(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.split_inclusive('\n').skip(first % LINES_FOR_A_MARK).take(wanted.count());
    Some(lines.collect::<String>().replace("\r\n", "\n"))
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;
    use crate::project::decode;

    #[test]
    fn marks_hold_in_utf8_with_one_kind_of_line_end() {
        let holds = |bytes: &[u8]| marks_hold(&decode(bytes.into(), None).unwrap());
        assert!(holds(b"a\nb\n") && holds("\u{feff}é\r\nb\r\n".as_bytes()));
        assert!(!holds(b"a\rb\n") && !holds(b"\xe9x\nb\n") && !holds(b"a\0\n\0b\0\n\0"));
    }

    proptest! {
        #[test]
        fn the_lines_are_those_of_the_decoded_text(
            mark in "\u{feff}?",
            lines in prop::collection::vec("[a-cé]{0,3}", 2..12),
            end in "\r?\n",
            first in 1..12usize,
            more in 0..6usize,
        ) {
            let (first, bytes) = (first.min(lines.len()), (mark + &lines.join(&end)).into_bytes());
            let wanted = first as u32..=(first + more) as u32;
            let found = marked_lines(Cursor::new(&bytes), &line_marks(&bytes), wanted);
            let text = decode(bytes, None).unwrap().text;
            prop_assert_eq!(found, Some(text.split_inclusive('\n').skip(first - 1).take(more + 1).collect()));
        }
    }
}
