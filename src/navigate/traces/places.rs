//! The paths with a line that a text holds, and the project's files that they mean.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::{Frame, Inexact};
use crate::navigate::View;
use crate::project::RelativePath;
use crate::syntax::text::words::has_word;

/// A path with one of these in it is a library's, even if the project has a file of that name.
const SYSTEM_FOLDERS: [&str; 7] = [
    "/sysdeps/",
    "/usr/include/",
    "/usr/lib",
    "/include/c++/",
    "/tools/msvc/",
    "/windows kits/",
    ".sdk/",
];
const MOST_NAMESAKES: usize = 50;

/// `a.cc:12`, `a.cc(12,5)`, `a.cc:line 12`, `a.cc, line 12` and `a.cc @ 12`. Only a drive has a colon in a path.
pub fn places_in(text: &str) -> impl Iterator<Item = (Range<usize>, u32)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        let form = r#"((?:\b[A-Za-z]:[/\\])?[^\s"'`<>()\[\],|=:]*[./\\][\w+]+)(?::|\(|:line |"?, line | @ )([0-9]{1,9})"#;
        Regex::new(form).expect("the pattern is valid")
    });
    let places = PLACE
        .captures_iter(text)
        .filter_map(|found| Some((found.get(1)?.range(), found[2].parse().ok()?)));
    let is_host = |path: &Range<usize>| {
        let path = &text[path.clone()];
        path.starts_with("//") && !path[2..].contains('/')
            || [".com", ".org", ".net", ".io", ".local"].iter().any(|it| path.ends_with(it))
    };
    let places = places.filter(move |(path, _)| !is_host(path));
    // A version or a time is no file.
    places.filter(|(path, _)| {
        !name_of(&text[path.clone()]).bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    })
}

pub fn name_of(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Whether a frame names the C library, of whose functions a project may have copies.
pub fn is_in_system_library(frame: &str) -> bool {
    ["libc.so", "libc-2.", "libm.so", "libpthread", "libsystem_", "ucrtbase", "ntdll"]
        .iter()
        .any(|it| frame.contains(it))
}

fn is_system_path(text: &str, at: Range<usize>) -> bool {
    let has_start = |path: &str| {
        path.starts_with('/') || path.get(1..3).is_some_and(|it| it == ":\\" || it == ":/")
    };
    // Windows has spaces in the names of its folders.
    let drive = text[..at.start].rfind(":\\").filter(|_| !has_start(&text[at.clone()]));
    let whole = text[drive.unwrap_or(at.start)..at.end].replace('\\', "/").to_lowercase();
    SYSTEM_FOLDERS.iter().any(|it| whole.contains(it))
}

impl View<'_> {
    /// The files that the path at `at` may mean, and for each whether its folders agree.
    pub(super) fn files_at(
        &self,
        text: &str,
        at: Range<usize>,
    ) -> Result<Vec<(RelativePath, bool)>> {
        // A path may hold spaces, so it may start at any of the last few words.
        let words =
            text[..at.start].rmatch_indices(' ').skip(1).map(|(space, _)| space + 1).chain([0]);
        let is_after_space = text[..at.start].ends_with(' ');
        let mut best: Vec<(RelativePath, bool)> = Vec::new();
        for start in [at.start].into_iter().chain(words.take(3).filter(|_| is_after_space)) {
            let found = self.files_sharing_end(&text[start..at.end])?;
            let is_better = |(path, is_whole): &(RelativePath, bool)| {
                best.is_empty() || *is_whole && path.as_str().contains(' ')
            };
            if found.first().is_some_and(is_better) {
                best = found;
            }
        }
        let is_own = self
            .root
            .relative(&text[at.clone()])
            .is_ok_and(|path| best.iter().any(|it| it.0 == path));
        Ok(if is_own || !is_system_path(text, at) { best } else { Vec::new() })
    }

    /// `files` are not empty, and `text` is the frame's.
    pub(super) fn frame_in(
        &self,
        mut files: Vec<(RelativePath, bool)>,
        line: u32,
        text: &str,
    ) -> Result<Frame> {
        if files.len() > 1 {
            // The line, and the function that the frame names, may tell namesakes apart.
            let mut fits = Vec::new();
            for (path, _) in files.iter().take(MOST_NAMESAKES) {
                let outline = self.outline_at(path)?.filter(|it| it.file.lines >= line);
                fits.push(
                    outline.map(|it| it.owner_of(line).is_some_and(|it| has_word(text, &it.name))),
                );
            }
            let (top, mut fits) = (fits.iter().copied().max(), fits.into_iter());
            files.retain(|_| fits.next().is_none_or(|fit| Some(fit) == top));
        }
        Ok(match <[_; 1]>::try_from(files) {
            Ok([(path, is_whole)]) => {
                Frame::At { path, line, doubt: (!is_whole).then_some(Inexact::OtherFolders) }
            }
            Err(all) => Frame::OneOf(all.into_iter().map(|(path, _)| (path, line)).collect()),
        })
    }
}
