//! Whose code a file is, going by its path alone.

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
/// `db_test_util.h` is for tests, and `hit_test_result.h` is not.
const HELPER_WORDS: &[&str] = &["util", "utils", "helper", "helpers", "base", "support", "common"];

/// In the order of ranking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Project,
    Test,
    Vendored,
    /// In a further root.
    External,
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
        } else {
            Origin::Project
        }
    }
}
