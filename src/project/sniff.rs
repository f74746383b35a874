//! Guesses from their contents whether a file with no telling extension is C++, and what a folder is for.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};

const SAMPLE_BYTES: u64 = 32 << 10;
const SAMPLE_LINES: usize = 80;

static SIGNS_OF_CPP: LazyLock<RegexSet> = LazyLock::new(|| {
    let signs = [
        r"#\s*pragma\s+once\b",
        r"#\s*ifndef\s",
        r"#\s*define\s",
        r"#\s*include\b",
        r"(export\s+)?module\b[\w\s.:]*;",
        r"(export\s+)?import\s[ -:<-~]+;",
        r"(inline\s+)?namespace\s+\w",
        r"(template\s*<|(class|struct|enum)\s)",
        r"(using|typedef)\s",
    ];
    RegexSet::new(signs.map(|sign| format!(r"(?m-u)^[ \t]*{sign}")))
        .expect("the patterns are valid")
});

static SIGN_OF_OTHER_LANGUAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(#!|<\?xml|\{|\[[^\[]|\[$|(from|select|insert|update|delete)\s)")
        .expect("the pattern is valid")
});

static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)//[^\n]*|/\*.*?(\*/|\z)").expect("the pattern is valid"));

/// Assemblers, linkers, makefiles, Pascal and PHP use the extensions of lists too.
static SIGN_OF_OTHER_LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[ \t]*(;|::\s|\{\{[#=?~ ]*[a-z]+\.|(import|fn) |%[a-z]|\.(macro|globl|global|text|section|set|equ|if)\b|<\?|\{\$|(LIBRARY|EXPORTS|ifeq|ifneq|endif)\b[^(,]*$|# [A-Z][a-z]|[\w.]+[ \t]*[:?]=)")
        .expect("the pattern is valid")
});

static SIGN_OF_LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[ \t]*(#[ \t]*(define|undef|include|if|ifdef|ifndef|pragma)\b|\w+[ \t]*\()|[;,{}][ \t]*$").expect("the pattern is valid")
});

/// Such files are included to fill an enum or a table.
pub fn has_list_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        ["def", "inc", "tbl"].iter().any(|it| it.eq_ignore_ascii_case(extension))
    })
}

/// For a file with the name of a list, or with no extension.
pub fn is_source(path: &Path) -> bool {
    let mut bytes = Vec::new();
    if File::open(path).and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut bytes)).is_err() {
        return false;
    }
    let Some(decoded) =
        super::decode(bytes, None).ok().filter(|decoded| !decoded.text.contains('\0'))
    else {
        return false;
    };
    if path.extension().is_some() {
        let code = COMMENT.replace_all(&decoded.text, "");
        return SIGN_OF_LIST.is_match(&code) && !SIGN_OF_OTHER_LIST.is_match(&code);
    }
    let start: String = decoded.text.split_inclusive('\n').take(SAMPLE_LINES).collect();
    let code = COMMENT.replace_all(&start, "");
    let first_line = code.trim_start().lines().next().unwrap_or_default();
    let needed = if first_line.starts_with('#') { 1 } else { 2 };
    !SIGN_OF_OTHER_LANGUAGE.is_match(first_line)
        && SIGNS_OF_CPP.matches(&code).iter().count() >= needed
}

/// Whether a build has left its files in the folder, or up to two levels down as in `x64/Debug`.
pub fn holds_build_output(folder: &Path) -> bool {
    holds_output_within(folder, 2)
}

pub fn is_sign_of_build(name: &str) -> bool {
    matches!(
        name,
        "CMakeCache.txt" | "CMakeFiles" | "build.ninja" | ".ninja_log" | ".package-lock.json"
    ) || name.rsplit_once('.').is_some_and(|(_, extension)| {
        matches!(extension, "o" | "obj" | "pdb" | "pch" | "tlog" | "pyc")
    })
}

fn holds_output_within(folder: &Path, depth: u32) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        entry.file_name().to_str().is_some_and(is_sign_of_build)
            || is_folder && depth > 0 && holds_output_within(&entry.path(), depth - 1)
    })
}
