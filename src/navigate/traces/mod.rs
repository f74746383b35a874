//! The places that compiler errors, stack traces, profiles and logs name.

mod lines;
mod names;
mod places;
mod symbols;

use std::sync::LazyLock;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::{FileFilter, View};
use crate::project::RelativePath;
use lines::{Mention, Role, mentions_in};
use places::{is_in_system_library, name_of, places_in};

const MOST_PLACES: usize = 500;
/// Each line that may be a message costs a search of the project.
const MOST_MESSAGES: usize = 12;
const MOST_PRINTERS: usize = 5;
/// On each side of a place. It is where its folders and its function are looked for.
const CONTEXT_BYTES: usize = 2000;
/// A function's name may have pages of template arguments, and a message has not.
const LONGEST_FRAME: usize = 16 << 10;
const LONGEST_MESSAGE: usize = 1000;

/// Why a place is not simply the one that the text gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inexact {
    OtherFolders,
    NoLine,
    /// The frame's line lies outside its function, as after an edit.
    OtherLine,
    OnlyDeclared,
    /// The place is its class.
    UnwrittenMember,
    NotLinked,
    LinkedTwice,
    PrintsMessage,
}

pub enum Frame {
    At {
        path: RelativePath,
        line: u32,
        doubt: Option<Inexact>,
    },
    OneOf(Vec<(RelativePath, u32)>),
    /// With the name of the file or the symbol.
    Outside(String),
}

#[derive(Default)]
pub struct Trace {
    /// In the order of the text. A place that is named again, as in a recursion, is passed over.
    pub frames: Vec<Frame>,
    /// Frames with nothing but an address.
    pub nameless: usize,
    pub has_more_places: bool,
    /// Lines that were not looked up as messages, because there were too many.
    pub unread_messages: usize,
}

struct TraceReader<'a> {
    view: &'a View<'a>,
    trace: Trace,
    /// For each path and line, whether it is the project's.
    places: HashMap<(&'a str, u32), bool>,
    mentions: HashSet<Mention>,
    /// Lines of no known form, each with the number of frames before it.
    prose: Vec<(usize, &'a str)>,
}

impl View<'_> {
    pub fn trace(&self, text: &str) -> Result<Trace> {
        // Colours go, and so does the break before a file that gdb or Visual Studio put on a line of its own.
        static NOISE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\x1b\[[0-9;]*[mK]|\r?\n([ \t]+at \S+:\w)").expect("the pattern is valid")
        });
        let text = NOISE.replace_all(text, "$1");
        let mut reader = TraceReader {
            view: self,
            trace: Trace::default(),
            places: HashMap::default(),
            mentions: HashSet::default(),
            prose: Vec::new(),
        };
        for line in text.lines() {
            reader.read_line(line)?;
        }
        reader.read_messages()?;
        Ok(reader.trace)
    }
}

impl<'a> TraceReader<'a> {
    /// Whether there is room for another place.
    fn takes_more(&mut self) -> bool {
        self.trace.has_more_places |= self.places.len() + self.mentions.len() >= MOST_PLACES;
        !self.trace.has_more_places
    }

    fn read_line(&mut self, text: &'a str) -> Result<()> {
        let (mut has_own_place, mut foreign, mut files_without_line) =
            (false, Vec::new(), Vec::new());
        for (path, line) in places_in(text) {
            let key = (&text[path.clone()], line);
            if line == 0 && self.takes_more() {
                files_without_line
                    .extend(self.view.files_at(text, path)?.into_iter().map(|it| it.0));
            } else if !self.places.contains_key(&key) && self.takes_more() {
                let start = text.floor_char_boundary(path.start.saturating_sub(CONTEXT_BYTES));
                let near = &text[start..text.floor_char_boundary(path.end + CONTEXT_BYTES)];
                let files = self.view.files_at(near, path.start - start..path.end - start)?;
                self.places.insert(key, !files.is_empty());
                if !files.is_empty() {
                    self.trace.frames.push(self.view.frame_in(files, line, near)?);
                }
            }
            match self.places.get(&key) {
                Some(true) => has_own_place = true,
                Some(false) => foreign.push(Frame::Outside(name_of(key.0).into())),
                None => {}
            }
        }
        let mentions = mentions_in(&text[..text.floor_char_boundary(LONGEST_FRAME)]);
        if mentions.is_empty() && !has_own_place {
            self.prose.push((self.trace.frames.len(), text));
        }
        for mention in mentions.into_iter().filter(|it| it.role != Role::Frame || !has_own_place) {
            self.trace.nameless += usize::from(mention.name.is_none() && foreign.is_empty());
            // A library's function may have the bare name of one of ours.
            let is_in_library = !foreign.is_empty() || is_in_system_library(text);
            if let Some(name) = self.read_mention(&mention, &files_without_line, is_in_library)?
                && (foreign.is_empty() || mention.role != Role::Frame)
            {
                self.trace.frames.push(Frame::Outside(name));
            }
        }
        self.trace.frames.extend(foreign);
        Ok(())
    }

    /// Returns its name if that is new, and is not the project's.
    fn read_mention(
        &mut self,
        mention: &Mention,
        files: &[RelativePath],
        is_in_library: bool,
    ) -> Result<Option<String>> {
        let Some(traced) = &mention.name else { return Ok(None) };
        if self.mentions.contains(mention) || !self.takes_more() {
            return Ok(None);
        }
        self.mentions.insert(mention.clone());
        if is_in_library && mention.role == Role::Frame && !traced.name.contains("::") {
            return Ok(Some(traced.name.clone()));
        }
        let frames = self.view.frames_of_name(traced, mention.role, mention.line, files)?;
        let foreign = frames.is_empty().then(|| traced.name.clone());
        // GNU ld names the function that it is in, and then that same one as a duplicate.
        if let (Role::Duplicate, Some(Frame::At { doubt: Some(Inexact::NoLine), .. })) =
            (mention.role, self.trace.frames.last())
            && self.mentions.contains(&Mention { role: Role::Frame, ..mention.clone() })
        {
            self.trace.frames.pop();
        }
        self.trace.frames.extend(frames);
        Ok(foreign)
    }

    fn read_messages(&mut self) -> Result<()> {
        // A compiler quotes the source after a bar, and the line has been given already.
        static QUOTE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^\s*\d*\s\|").expect("the pattern is valid"));
        let (mut lines, mut seen) = (std::mem::take(&mut self.prose), HashSet::default());
        lines.retain(|(_, text)| {
            let letters: String = text.chars().filter(|it| it.is_alphabetic()).collect();
            text.len() <= LONGEST_MESSAGE
                && letters.len() >= 8
                && !QUOTE.is_match(text)
                && seen.insert(letters)
        });
        // What went wrong is told at the start of a report, and at the end of a log.
        if lines.len() > MOST_MESSAGES {
            self.trace.unread_messages =
                lines.drain(MOST_MESSAGES / 2..lines.len() - MOST_MESSAGES / 2).count();
        }
        for (at, text) in lines.into_iter().rev() {
            let printers = self.view.printers_of(text, &FileFilter::All)?;
            let frames = match printers.len() {
                ..=MOST_PRINTERS => printers
                    .into_iter()
                    .map(|(path, line)| Frame::At {
                        path,
                        line,
                        doubt: Some(Inexact::PrintsMessage),
                    })
                    .collect(),
                _ => vec![Frame::OneOf(printers)],
            };
            let at = at.min(self.trace.frames.len());
            self.trace.frames.splice(at..at, frames);
        }
        Ok(())
    }
}
