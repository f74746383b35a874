//! The places that compiler errors and stack traces name.

use std::sync::LazyLock;

use anyhow::Result;
use regex::{Captures, Regex};

use crate::navigate::{Page, View, Wanted};
use crate::project::RelativePath;
use crate::syntax::facts::Lines;
use crate::syntax::text::words::has_word;

/// A path with one of these in it is a library's, even if the project has a file of that name.
const SYSTEM_FOLDERS: [&str; 6] =
    ["/usr/include/", "/usr/lib", "/include/c++/", "/msvc/", "/windows kits/", ".sdk/"];

const MOST_NAMESAKES: usize = 50;
const MOST_PLACES: usize = 500;
/// On each side of a place. It is where its folders and its function are looked for.
const CONTEXT_BYTES: usize = 2000;

pub enum Frame {
    At {
        path: RelativePath,
        line: u32,
        /// The folders differ, or the frame has no line, so this is only the likeliest place.
        doubt: Option<&'static str>,
    },
    OneOf(Vec<RelativePath>, u32),
    /// With the file's name.
    Outside(String),
}

/// `a.cc:12`, `a.cc(12,5)`, `a.cc:line 12`, `a.cc, line 12` and `a.cc @ 12`; a function as Visual
/// Studio and as sanitizers and gdb name it; and a symbol that ld, lld or MSVC cannot link.
static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r#"([^\s"'`<>()\[\],|=]*[./\\][\w+]+)(?::|\(|:line |"?, line | @ )([0-9]{1,9})"#,
        r"\w!(.+?)(?:\s+Line ([0-9]{1,9})|\+0x|\s*\t|$)",
        r"^\s*(?:frame )?#\d+:?\s+(?:0x[0-9a-fA-F]+\s+(?:in )?)?(\S.*)()",
        r#"(?:undefined reference to [`‘']|undefined symbol: |unresolved external symbol ")([^'’"]+)"#,
    ]
    .map(|source| Regex::new(source).expect("the pattern is valid"))
});

impl View<'_> {
    /// In the order of the text. A place that is named again, as in a recursion, is passed over.
    pub fn frames(&self, text: &str) -> Result<Page<Frame>> {
        // Colours go, and so does the break before a file that gdb or Visual Studio put on a line of its own.
        static NOISE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\x1b\[[0-9;]*[mK]|\r?\n([ \t]+at )").expect("the pattern is valid")
        });
        let text = NOISE.replace_all(text, "$1");
        let [in_file, in_module, numbered, unlinked] = &*FORMS;
        let (mut frames, mut seen) = (Vec::new(), foldhash::HashMap::default());
        for line in text.lines() {
            let mut has_place = false;
            for found in in_file.captures_iter(line) {
                let (path, number) =
                    (found.get(1).map_or(0..0, |it| it.range()), found[2].parse()?);
                let start = line.floor_char_boundary(path.start.saturating_sub(CONTEXT_BYTES));
                let near = &line[start..line.floor_char_boundary(path.end + CONTEXT_BYTES)];
                let key = (&line[path.clone()], Some(number));
                if !seen.contains_key(&key) && seen.len() <= MOST_PLACES {
                    let frame =
                        self.frame_in_file(near, path.start - start..path.end - start, number)?;
                    seen.insert(key, frame.is_some());
                    frames.extend(frame);
                }
                has_place |= seen.get(&key) == Some(&true);
            }
            let mut is_new = |found: &Captures<'_>, number| {
                let name = &line[found.get(1).map_or(0..0, |it| it.range())];
                seen.len() <= MOST_PLACES && seen.insert((name, number), true).is_none()
            };
            let function = in_module.captures(line).or_else(|| numbered.captures(line));
            if let Some(found) = function.filter(|_| !has_place) {
                let number = found.get(2).and_then(|it| it.as_str().parse().ok());
                if is_new(&found, number) {
                    frames.extend(self.frame_in_function(&found[1], number)?);
                }
            }
            if let Some(found) = unlinked.captures(line).filter(|found| is_new(found, Some(0))) {
                let symbols = self.named(&found[1], &Wanted::default())?.items;
                frames.extend(symbols.is_empty().then(|| Frame::Outside(found[1].into())));
                frames.extend(symbols.iter().take(MOST_NAMESAKES).map(|symbol| Frame::At {
                    path: symbol.declarations[0].path().clone(),
                    line: symbol.declarations[0].lines.start_line,
                    doubt: Some("declares the name that was not linked"),
                }));
            }
        }
        Ok(Page { total: frames.len(), items: frames, is_complete: seen.len() <= MOST_PLACES })
    }

    fn frame_in_file(
        &self,
        text: &str,
        at: std::ops::Range<usize>,
        line: u32,
    ) -> Result<Option<Frame>> {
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
        let (written, leading) =
            (&text[at.clone()], text[..at.end].replace('\\', "/").to_lowercase());
        let own =
            self.root.relative(written).ok().filter(|path| best.iter().any(|it| it.0 == *path));
        if own.is_none()
            && (best.is_empty() || SYSTEM_FOLDERS.iter().any(|it| leading.contains(it)))
        {
            let name = written.rsplit(['/', '\\']).next().unwrap_or_default();
            let is_file = !name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
            return Ok(is_file.then(|| Frame::Outside(name.into())));
        }
        if best.len() > 1 {
            // The line, and the function that the frame names, may tell namesakes apart.
            let mut fits = Vec::new();
            for (path, _) in best.iter().take(MOST_NAMESAKES) {
                let outline = self.outline_at(path)?.filter(|it| it.file.lines >= line);
                fits.push(
                    outline.map(|it| it.owner_of(line).is_some_and(|it| has_word(text, &it.name))),
                );
            }
            let (top, mut fits) = (fits.iter().copied().max(), fits.into_iter());
            best.retain(|_| fits.next().is_none_or(|fit| Some(fit) == top));
        }
        Ok(Some(match <[_; 1]>::try_from(best) {
            Ok([(path, is_whole)]) => {
                Frame::At { path, line, doubt: (!is_whole).then_some("its folders differ") }
            }
            Err(all) => Frame::OneOf(all.into_iter().map(|(path, _)| path).collect(), line),
        }))
    }

    fn frame_in_function(&self, function: &str, line: Option<u32>) -> Result<Option<Frame>> {
        let symbols = self.named(function, &Wanted::default())?.items;
        let mut bodies: Vec<_> = symbols
            .iter()
            .flat_map(|it| &it.declarations)
            .filter(|it| it.kind.is_function_definition())
            .collect();
        bodies.retain(|it| {
            has_word(function, it.name.trim_start_matches('~'))
                && line.is_none_or(|line| it.lines.contains(Lines::new(line, line)))
        });
        Ok(match (&bodies[..], line) {
            ([only], _) => Some(Frame::At {
                path: only.path().clone(),
                line: line.unwrap_or(only.lines.start_line),
                doubt: line.is_none().then_some("the frame has no line"),
            }),
            ([_, ..], Some(line)) => {
                Some(Frame::OneOf(bodies.iter().map(|it| it.path().clone()).collect(), line))
            }
            _ => function
                .split(['(', ' '])
                .next()
                .filter(|it| !it.is_empty())
                .map(|it| Frame::Outside(it.into())),
        })
    }
}
