//! Messages for the person at the terminal.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_SILENT: AtomicBool = AtomicBool::new(false);

pub fn silence_notices() {
    IS_SILENT.store(true, Ordering::Relaxed);
}

/// Tells the user on stderr, which every command keeps free for this.
pub fn notice(message: impl std::fmt::Display) {
    if !IS_SILENT.load(Ordering::Relaxed) {
        let _ = std::io::stderr()
            .write_all(format!("cppidx: {}\n", printable(&message.to_string())).as_bytes());
    }
}

/// File names and source text may hold control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        let turns_text = matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() && letter != '\t' || turns_text {
            safe.extend(letter.escape_default())
        } else {
            safe.push(letter)
        }
    }
    safe
}
