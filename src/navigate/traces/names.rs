//! A symbol's name as debuggers, profilers and linkers write it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::syntax::text::words::is_word_byte;

/// Longer ones are left as they are, since demangling may take time out of all proportion.
const LONGEST_MANGLED: usize = 4096;

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Mach-O adds an underscore, and an import library a prefix. A compiler's copy of a function has a suffix.
static MANGLED: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?-u)(?:\b(?:__imp_)?_?(_Z[\w$]+)(?:\.[a-z_]+(?:\.\d+)?)*|(?:__imp_)?(\?[\w?$<>-]+@[\w@?$<>-]*[@A-Z]))",
    )
});

fn demangle(found: &Captures) -> Option<String> {
    if found[0].len() > LONGEST_MANGLED {
        None
    } else if let Some(itanium) = found.get(1) {
        cpp_demangle::Symbol::new(itanium.as_str()).ok()?.demangle().ok()
    } else {
        msvc_demangler::demangle(&found[2], msvc_demangler::DemangleFlags::COMPLETE).ok()
    }
}

pub fn demangled(line: &str) -> Cow<'_, str> {
    MANGLED.replace_all(line, |found: &Captures| demangle(found).unwrap_or_else(|| found[0].into()))
}

pub fn first_demangled(line: &str) -> Option<String> {
    MANGLED.captures_iter(line).find_map(|found| demangle(&found))
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TracedName {
    /// Qualified, without template arguments. For a lambda or a local class, that of the function around it.
    pub name: String,
    /// From `(` on, if their types are given.
    pub parameters: Option<String>,
    /// The text has nothing but the name, or has a scope or parameters: it is hardly prose.
    pub is_plainly_one: bool,
}

impl TracedName {
    /// The name at the start of `text`, after any result type.
    pub fn parse(text: &str) -> Option<Self> {
        static NOISE: LazyLock<Regex> = LazyLock::new(|| {
            regex(concat!(
                r"\[abi:\w+\]|(\(anonymous namespace\)|[`']anonymous[ -]namespace'|\{anonymous\}|<unnamed>|\bA0x[0-9a-f]{8})::",
                r"|__declspec\(\w+\) ?|\[thunk\]:|\b(public|protected|private): ",
                r"|^\{?((construction )?vtable|typeinfo( name)?|VTT|guard variable|TLS \w+ function) for ",
                r"|^((non-)?virtual|covariant return) thunk to ",
            ))
        });
        // As cpp_demangle writes a table or a thunk.
        static WRAPPED: LazyLock<Regex> = LazyLock::new(|| regex(r"^\{[a-z ]+\((\{[^}]*\}, )*"));
        static LOCAL: LazyLock<Regex> = LazyLock::new(|| regex(r"::(__l\d|\$_\d|$)"));
        let text = NOISE.replace_all(text.trim(), "");
        let text = WRAPPED.replace(&text, "");
        let (mut rest, mut words) = (text.trim_start_matches(['`', ' ']), 0);
        loop {
            if let Some(operand) =
                rest.strip_prefix("decltype").map(str::trim_start).filter(|it| it.starts_with('('))
            {
                rest = operand[closing(operand, b'(', b')')?..].trim_start_matches([' ', '*', '&']);
            }
            let (name, after) = qualified_name(rest)?;
            words += 1;
            if let Some(next) = next_word_of_head(after) {
                rest = next;
                continue;
            }
            let parameters = after.starts_with('(').then(|| parameter_list(after)).flatten();
            let name =
                LOCAL.split(&name).next().unwrap_or_default().trim_start_matches("::").to_owned();
            let is_alone = words == 1
                && !after
                    .trim_start()
                    .starts_with(|it: char| it.is_alphanumeric() || ",:;=-".contains(it));
            let is_plainly_one = is_alone || parameters.is_some() || name.contains("::");
            return Some(Self { name, parameters, is_plainly_one });
        }
    }
}

/// The rest of a head after a type or a keyword. Nothing where the name has ended.
fn next_word_of_head(after: &str) -> Option<&str> {
    let next = after.trim_start_matches([' ', '*', '&']);
    let word = next.split([' ', '(', '<']).next().unwrap_or_default();
    let is_joint = after.len() > next.len() && !after.starts_with("  ");
    let is_remark = matches!(
        word,
        "at" | "in" | "from" | "Line" | "line" | "referenced" | "already" | "Unknown" | "C++"
    );
    let is_file = word.contains(['.', '/', '\\']) && !word.contains("operator");
    let starts_name = word.starts_with(|it: char| it.is_alphabetic() || it == '_' || it == '`');
    (is_joint && starts_name && !is_remark && !is_file).then(|| next.trim_start_matches('`'))
}

/// The name that `text` starts with, without template arguments, and what follows it.
fn qualified_name(text: &str) -> Option<(String, &str)> {
    static OPERATOR: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"^operator(\(\)|\[\]| (new|delete)( ?\[\])?|"" ?\w+| ?(<=>|->\*?|<<=?|>>=?|&&|\|\||\+\+|--|[-+*/%^&|<>=!]=?|[~,])| [\w: ]*\w[*&]*)"#,
        )
    });
    let (mut name, mut rest) = (String::new(), text);
    loop {
        let word = || {
            rest.bytes()
                .take_while(|&it| is_word_byte(it) || it == b'~' || it == b'$' || !it.is_ascii())
                .count()
        };
        let length = OPERATOR.find(rest).map_or_else(word, |it| it.end());
        name += &rest[..length];
        rest = &rest[length..];
        if length > 0 && rest.starts_with('<') {
            // A profiler may cut a long name inside its arguments.
            rest = &rest[closing(rest, b'<', b'>').unwrap_or(rest.len())..];
        }
        let Some(inner) = rest.strip_prefix("::").filter(|_| length > 0 || name.is_empty()) else {
            break;
        };
        name += "::";
        rest = inner;
    }
    name.starts_with(|it: char| !it.is_ascii_digit()).then_some((name, rest))
}

/// Nothing if it holds values, as gdb's `(this=0x10)` does, or is cut.
fn parameter_list(text: &str) -> Option<String> {
    let (list, after) = text.split_at(closing(text, b'(', b')')?);
    let qualifier = if after.trim_start().starts_with("const") { " const" } else { "" };
    (!list.contains('=')).then(|| list.replace(" __ptr64", "") + qualifier)
}

/// Where the bracket that `text` starts with has closed. An angle within parentheses may be an operator.
fn closing(text: &str, open: u8, close: u8) -> Option<usize> {
    let (mut depth, mut parentheses) = (0, 0);
    let is_last = |byte: u8| {
        if open == b'(' || parentheses == 0 {
            depth += i32::from(byte == open) - i32::from(byte == close);
        }
        parentheses += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    text.bytes().position(is_last).map(|at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_name_that_the_source_has() {
        for (written, name) in [
            (
                "bake::Oven::Label[abi:cxx11]() const () from libbake.so",
                "bake::Oven::Label() const",
            ),
            ("void bake::Tray<std::pair<int, int> >::Load<int>(int) + 12", "bake::Tray::Load(int)"),
            ("bake::Oven::Run()::{lambda()#1}::operator()() const", "bake::Oven::Run()"),
            ("bake::Oven::Run::__l2::<lambda_1>::operator()() Line 3", "bake::Oven::Run"),
            ("`bake::Oven::Run'::`2'::<lambda_1>::operator()+0x12", "bake::Oven::Run"),
            ("bake::Oven::`scalar deleting destructor'(unsigned int)", "bake::Oven"),
            ("bake::Oven::Heat (this=0x0, degrees=1) at oven.cc", "bake::Oven::Heat"),
            (
                "bake::operator<<(std::ostream&, bake::Oven const&)",
                "bake::operator<<(std::ostream&, bake::Oven const&)",
            ),
            ("public: static int bake::Oven::count\" (", "bake::Oven::count"),
            ("non-virtual thunk to bake::Oven::~Oven()", "bake::Oven::~Oven()"),
            ("decltype ((({parm#1}.size)())+(1)) bake::twice<int>(int) ()", "bake::twice(int)"),
            ("std::enable_if<((3)>(0)), void>::type bake::rise<3>() ()", "bake::rise()"),
            ("stir.isra.0+0x1a (/opt/bakery)", "stir"),
            ("main /src/main.cc", "main"),
            ("_ZTVN4bake4OvenE", "bake::Oven"),
            ("_ZThn8_N4bake4Oven3RunEv", "bake::Oven::Run()"),
            ("__ZN4bake4Oven4HeatEi.cold.1", "bake::Oven::Heat(int)"),
            ("?Heat@Oven@bake@@QEAAXH@Z", "bake::Oven::Heat(int)"),
            ("??0Oven@bake@@QEAA@XZ", "bake::Oven::Oven(void)"),
        ] {
            let found = TracedName::parse(&demangled(written)).unwrap();
            assert_eq!(found.name + &found.parameters.unwrap_or_default(), name, "{written}");
        }
    }
}
