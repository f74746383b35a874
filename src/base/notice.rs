//! Messages for the person at the terminal.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

/// More lines than this are dropped while stderr is not read.
const MOST_WAITING_LINES: usize = 1000;
const FLUSH_PATIENCE: Duration = Duration::from_millis(200);

static IS_SILENT: AtomicBool = AtomicBool::new(false);
static QUEUE: OnceLock<SyncSender<String>> = OnceLock::new();
static UNWRITTEN_LINES: AtomicUsize = AtomicUsize::new(0);

pub fn silence_notices() {
    IS_SILENT.store(true, Ordering::Relaxed);
}

/// Leaves stderr to a thread of its own, so that a parent who never reads it cannot stall a server.
pub fn detach_notices() {
    let (sender, lines) = sync_channel::<String>(MOST_WAITING_LINES);
    std::thread::spawn(move || {
        for line in lines {
            let _ = std::io::stderr().write_all(line.as_bytes());
            UNWRITTEN_LINES.fetch_sub(1, Ordering::Relaxed);
        }
    });
    QUEUE.get_or_init(|| sender);
    std::panic::set_hook(Box::new(|panic| notice(panic)));
}

/// Gives the waiting lines a moment to be written, before the process ends.
pub fn flush_notices() {
    let start = Instant::now();
    while UNWRITTEN_LINES.load(Ordering::Relaxed) > 0 && start.elapsed() < FLUSH_PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Tells the user on stderr, which every command keeps free for this.
pub fn notice(message: impl std::fmt::Display) {
    if !IS_SILENT.load(Ordering::Relaxed) {
        log_line(format!("cppidx: {}", printable(&message.to_string())));
    }
}

/// Writes a line to stderr as it is.
pub fn log_line(line: String) {
    let line = line + "\n";
    let Some(queue) = QUEUE.get() else {
        return drop(std::io::stderr().write_all(line.as_bytes()));
    };
    UNWRITTEN_LINES.fetch_add(1, Ordering::Relaxed);
    if queue.try_send(line).is_err() {
        UNWRITTEN_LINES.fetch_sub(1, Ordering::Relaxed);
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
