//! Numbers of seven bits to a byte, as postcard has them, without its cost for each one.

use super::{Result, StoreError};

pub(super) fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
pub(super) fn take_number(bytes: &mut &[u8]) -> Result<u32> {
    let mut number = 0;
    for (at, &byte) in bytes.iter().take(5).enumerate() {
        number |= u32::from(byte & 0x7F) << (7 * at);
        if byte < 0x80 {
            *bytes = &bytes[at + 1..];
            return Ok(number);
        }
    }
    Err(StoreError::damaged("a number has no end"))
}

/// SQLite does not notice when the last block of a long value is lost.
pub(super) fn ensure_not_zeroed(value: &[u8]) -> Result<()> {
    if value.ends_with(&[0; 3]) { Err(StoreError::damaged("a value is zeroed")) } else { Ok(()) }
}
