//! Whose code a file is, going by its path and by what its opening comment says.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Serialize;

use super::RelativePath;

const VENDORED_FOLDERS: &[&str] = &[
    "third_party",
    "thirdparty",
    "third-party",
    "3rdparty",
    "3rd_party",
    "3rd-party",
    "vendor",
    "vendored",
    "external",
    "externals",
    "extern",
    "deps",
    "_deps",
    "submodules",
    "node_modules",
    "vcpkg_installed",
];
const TEST_WORDS: &[&str] = &[
    "test",
    "tests",
    "testing",
    "testdata",
    "testutil",
    "testutils",
    "unittest",
    "unittests",
    "browsertest",
    "apitest",
    "perftest",
    "uitest",
    "benchmark",
    "benchmarks",
    "bench",
    "fuzz",
    "fuzzer",
    "fuzzers",
    "mock",
    "mocks",
];
const GENERATED_PARTS: &[&str] =
    &["amalgamated", "amalgamation", "single_include/", "single-header/", "single_header/"];
/// `db_test_util.h` is for tests, and `hit_test_result.h` is not.
const HELPER_WORDS: &[&str] = &["util", "utils", "helper", "helpers", "base", "support", "common"];

/// In the order of ranking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Project,
    /// A program wrote it, or merged it from other files.
    Generated,
    Test,
    Vendored,
    /// In a further root.
    External,
}

impl Origin {
    pub fn with_contents(self, is_generated: bool) -> Self {
        if is_generated { self.max(Self::Generated) } else { self }
    }
}

/// Whether the text opens with a generator's notice.
pub fn looks_generated(text: &str) -> bool {
    /// It may follow a licence.
    const SAMPLE_BYTES: usize = 2500;
    // The first is quick to compile and to run, and rules out nearly all files.
    static HINT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("enerated|ENERATED|malgamat|MALGAMAT").expect("the pattern is valid")
    });
    static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
        let notices = [
            r"@generated",
            r"(this|the following) (\w+ )?(file|header|code|source) (is|was|has been) (\w+[ -]?)?(generated|amalgamat)",
            r"^[ \t/*#!-]*(note:|warning:)? *(auto\w*[ -]?|machine[ -]|code |file )?generated( \w+)?( (by|from|with|using) |[:.,!]| -|$)",
            r"^[ \t/*#!-]*amalgamated ",
        ];
        Regex::new(&format!("(?im-u){}", notices.join("|"))).expect("the pattern is valid")
    });
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    if !HINT.is_match(sample) {
        return false;
    }
    // What follows the first code describes that code.
    let is_code =
        |line: &&[u8]| line.trim_ascii_end().ends_with(b"{") || line.starts_with(b"#include");
    let opening = sample.split_inclusive(|&byte| byte == b'\n').take_while(|line| !is_code(line));
    let opening = &sample[..opening.map(<[u8]>::len).sum()];
    // A line that goes on from the one before it may start with any word.
    NOTICE
        .find_iter(opening)
        .any(|it| !it.as_bytes().trim_ascii_start().starts_with(b"// generated"))
}

impl RelativePath {
    pub fn origin(&self) -> Origin {
        let is_one_of =
            |list: &[&str], word: &str| list.iter().any(|it| it.eq_ignore_ascii_case(word));
        let is_test = |part: &str| {
            let stem =
                part.rsplit_once('.').filter(|_| part == self.name()).map_or(part, |it| it.0);
            let mut words =
                stem.trim_end_matches(|it: char| it.is_ascii_digit()).split(['_', '-', '.']);
            [words.next(), words.rfind(|word| !is_one_of(HELPER_WORDS, word))]
                .into_iter()
                .flatten()
                .any(|word| is_one_of(TEST_WORDS, word))
                || stem.ends_with("Test")
                || stem.ends_with("Tests")
        };
        if self.is_in_further_root() {
            Origin::External
        } else if self.parts().any(|part| is_one_of(VENDORED_FOLDERS, part)) {
            Origin::Vendored
        } else if self.parts().any(is_test) {
            Origin::Test
        } else if self.name().contains(".pb.")
            || GENERATED_PARTS.iter().any(|it| self.as_str().contains(it))
        {
            Origin::Generated
        } else {
            Origin::Project
        }
    }
}
