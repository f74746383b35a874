//! Which symbol one line of a tool's output names. No form is anchored, so a log's prefixes do no harm.

use std::sync::LazyLock;

use regex::Regex;

use super::names::{TracedName, demangled, first_demangled};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A function that was running, or that refers to something.
    Frame,
    /// What a linker could not find.
    Undefined,
    /// What a linker found twice.
    Duplicate,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Mention {
    pub role: Role,
    /// Absent for a frame that has only an address.
    pub name: Option<TracedName>,
    /// As Visual Studio gives it, with no file.
    pub line: Option<u32>,
}

/// What stands before a symbol.
struct Form {
    before: Regex,
    role: Role,
    /// Prose has it too, so what follows must look like a symbol.
    is_loose: bool,
}

/// The first that fits a line counts.
static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    use Role::*;
    let form = |role, is_loose, source: &str| Form {
        before: Regex::new(source).expect("the pattern is valid"),
        role,
        is_loose,
    };
    let gap = r"[\s*<>-]+";
    let number = format!(r"(\(?\s*\d[\d.,/]*\s?(%|[mun]?s|[kMG]B?)?\)?|\[\d+\]){gap}");
    vec![
        // GNU ld, lld, Apple's linker and the dynamic loaders.
        form(
            Undefined,
            false,
            r#"(undefined references? to|[Uu]ndefined (hidden |protected )?symbol:?|[Ss]ymbol not found:) [`‘'"]?"#,
        ),
        form(Undefined, false, r#""(?<name>[^"]+)", referenced from"#),
        form(
            Duplicate,
            false,
            r#"(multiple definition of|duplicate symbol:?) [`‘'"]?(?<name>[^f]|f[^o]|fo[^r]|for\S)"#,
        ),
        // MSVC's codes are the same in every language. It quotes a C++ name, and in English no other.
        form(Undefined, false, r"LNK20(01|19) ?: unresolved external symbol (?<name>\w)"),
        form(Undefined, false, r#"LNK20(01|19) ?:[^"“„]*?(?<name>\b_\w|\b\w+_)"#),
        form(Undefined, false, r#"LNK20(01|19) ?:[^"“„]*["“„]+"#),
        form(Duplicate, false, r#"LNK(2005|4006) ?: *["“„]*"#),
        // Android, valgrind, perf and lldb.
        form(Frame, false, r"#\d+ +pc [[:xdigit:]]+ +\S+( \(offset \w+\))?( \(BuildId.*| \()?"),
        form(Frame, false, r"\b(at|by) 0x[[:xdigit:]]+: "),
        form(Frame, false, r"\s\[[.kgu]\] "),
        form(Frame, false, r"frame #\d+:( 0x[[:xdigit:]]+)? [^`]+`"),
        // Visual Studio and WinDbg.
        form(
            Frame,
            false,
            r#"^[^"]*?(\.(exe|dll|so|dylib|sys)|^[\s>]*\w+|[[:xdigit:]]\s+\w+|\]\s+\w+)!(?<name>[\w`~])"#,
        ),
        // `backtrace_symbols`, which has no name for a function that is not exported.
        form(Frame, false, r"[\w.]\((?<name>[^()].*)?\+(0x)?[[:xdigit:]]+\) ?\[0x"),
        // gdb, the sanitizers, systemd and Boost, and then glog and Abseil.
        form(Frame, false, r"(# ?\d+:?|\b\d+#)\s+(0x|0000)[[:xdigit:]]+( - |\s+(in )?|$)"),
        form(Frame, false, r"(^|[\s>])(#\d+:?\s\s+|\d+# )"),
        form(Frame, false, r"@ +0x[[:xdigit:]]+\s+((\d+|\(unknown\))\s+)?"),
        form(Frame, true, r"(^|[\s>])# ?\d+:?\s+"),
        form(Frame, false, r"\b0x[[:xdigit:]]{8,}\s+(?<name>0x[[:xdigit:]]+ \+ \d)"),
        // macOS, `perf script`, and whatever else puts a name after an address.
        form(
            Frame,
            true,
            r"\b(0x[[:xdigit:]]{6,}|[[:xdigit:]]{12,16})[\]:]?\s+(in )?|^\s+[[:xdigit:]]{3,16} (?<name>\D.*\+0x)",
        ),
        // A profiler's counts and shares; callgrind then names a file.
        form(
            Frame,
            true,
            &format!(
                r"(^|[\s|>+-])(({number}){{2,}}|\(?\d[\d.,]*\s?(%|[mun]?s)\)?{gap}|\d+[.,][\d,]+{gap}|^[\s+!:|]*\d+ )(([^\s:]+\.\w+|\?\?\?):)?(?<name>[A-Za-z_(][^;{{]*(\{{lambda.*)?$)"
            ),
        ),
        // A name alone, as in perf's call graphs and Chromium's traces on Windows.
        form(Frame, true, r"(^[\s>*|-]*(at )?|^\S*\d\S*\s+)(?<name>\w+(<.*>)?::[^;={}]*$)"),
        form(Frame, true, r"^[\s|]{6,}(---)?(?<name>[A-Za-z_]\w*$)"),
    ]
});

/// What stands before a second symbol of a line: the one that refers to the first, is inlined in it, or is thrown.
static SECOND: LazyLock<Regex> = LazyLock::new(|| {
    let before = r#"(: |:)(in )?function [`‘']?|referenced in function "?|\.o(bj)?\)?:\((\.\w|)|\[inlined\] |an instance of '"#;
    Regex::new(before).expect("the pattern is valid")
});

pub fn mentions_in(written: &str) -> Vec<Mention> {
    static FOLDED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\S+;\S.*\S \d+$").expect("the pattern is valid"));
    let frame = |text: &str| {
        Some(Mention { role: Role::Frame, name: Some(TracedName::parse(text)?), line: None })
    };
    let text = demangled(written);
    if FOLDED.is_match(&text) {
        return text.split(';').filter_map(frame).collect();
    }
    // After an object's name, a dot starts a section and no symbol.
    let seconds = SECOND.find_iter(&text).filter(|it| !it.as_str().contains("(."));
    mention_in(written)
        .into_iter()
        .chain(seconds.filter_map(|it| frame(&text[it.end()..])))
        .collect()
}

fn mention_in(written: &str) -> Option<Mention> {
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\sLine ([0-9]{1,9})\b").expect("the pattern is valid"));
    let text = demangled(written);
    let by_form = FORMS.iter().find_map(|form| {
        let found = form.before.captures(&text)?;
        let start = found.name("name").map_or(found.get_match().end(), |it| it.start());
        let name = TracedName::parse(&text[start..]).filter(|_| !text[start..].starts_with("n/a"));
        let is_symbol = !form.is_loose || name.as_ref().is_some_and(|it| it.is_plainly_one);
        is_symbol.then_some((form.role, name))
    });
    let (role, name) = by_form
        .or_else(|| Some((Role::Frame, Some(TracedName::parse(&first_demangled(written)?)?))))?;
    let line =
        LINE.captures(&text).and_then(|found| found[1].parse().ok()).filter(|line| *line > 0);
    Some(Mention { role, name, line })
}
