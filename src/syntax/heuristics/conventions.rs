//! The macros of frameworks and compilers that are known by name.

use super::macros::{Grade, MacroRules};

/// What a framework's macro stands for. Numbers say which argument is the name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// A function's type and name; its parameter list follows.
    FunctionName(usize),
    /// A function's whole head.
    Function(usize),
    /// A test, named by one argument.
    Test(usize),
    /// A test named by its first string, else by its first two words as `Suite.Name`.
    DescribedTest,
    /// Like `DescribedTest`, and run as `Scenario: name`.
    Scenario,
    Class(usize),
    /// Braces that only group what they hold.
    Group,
    BeginSuite,
    EndSuite,
}

const CONVENTIONS: &[(&str, Convention)] = {
    use Convention::*;
    &[
        // COM
        ("STDMETHOD", FunctionName(0)),
        ("STDMETHOD_", FunctionName(1)),
        ("STDMETHODV", FunctionName(0)),
        ("STDMETHODV_", FunctionName(1)),
        ("IFACEMETHOD", FunctionName(0)),
        ("IFACEMETHOD_", FunctionName(1)),
        ("DECLARE_INTERFACE", Class(0)),
        ("DECLARE_INTERFACE_", Class(0)),
        ("DECLARE_INTERFACE_IID_", Class(0)),
        // Visual Studio's test frameworks
        ("TEST_CLASS", Class(0)),
        ("TEST_METHOD", Test(0)),
        ("TEST_METHOD_INITIALIZE", Function(0)),
        ("TEST_METHOD_CLEANUP", Function(0)),
        ("TEST_METHOD_SETUP", Function(0)),
        ("TEST_CLASS_INITIALIZE", Function(0)),
        ("TEST_CLASS_CLEANUP", Function(0)),
        ("TEST_CLASS_SETUP", Function(0)),
        ("TEST_MODULE_INITIALIZE", Function(0)),
        ("TEST_MODULE_CLEANUP", Function(0)),
        // CppUTest
        ("TEST_GROUP", Class(0)),
        ("TEST_GROUP_BASE", Class(0)),
        // Boost.Test
        ("BOOST_AUTO_TEST_CASE", Test(0)),
        ("BOOST_AUTO_TEST_CASE_TEMPLATE", Test(0)),
        ("BOOST_FIXTURE_TEST_CASE", Test(0)),
        ("BOOST_FIXTURE_TEST_CASE_TEMPLATE", Test(0)),
        ("BOOST_DATA_TEST_CASE", Test(0)),
        ("BOOST_DATA_TEST_CASE_F", Test(1)),
        ("BOOST_AUTO_TEST_SUITE", BeginSuite),
        ("BOOST_FIXTURE_TEST_SUITE", BeginSuite),
        ("BOOST_AUTO_TEST_SUITE_END", EndSuite),
        // Catch2 and doctest
        ("SCENARIO", Scenario),
        ("SCENARIO_METHOD", Scenario),
        ("CATCH_SCENARIO", Scenario),
        ("DOCTEST_SCENARIO", Scenario),
        ("TEST_SUITE", Group),
        ("DOCTEST_TEST_SUITE", Group),
    ]
};

/// GoogleTest, Catch2, doctest and the macros that projects wrap them in all have this word.
const TEST_WORD: &str = "TEST";

/// Handlers after a function-try-block that follow another handler, as in `CATCH_RETURN()`.
pub const HANDLER_WORD: &str = "CATCH";

/// A macro that ends in one of these stands for that attribute or specifier of the next declaration.
const ATTRIBUTE_ENDINGS: &[&str] =
    &["DEPRECATED", "NODISCARD", "USE_RESULT", "UNUSED_RESULT", "NORETURN", "INLINE", "CONSTEXPR"];
/// Unless it turns the warning about it on or off.
const WARNING_SWITCHES: &[&str] =
    &["BEGIN", "END", "PUSH", "POP", "DISABLE", "ENABLE", "IGNORE", "SUPPRESS", "WARNING"];

/// CUDA's specifiers, which often get a line of their own.
const SPECIFIERS: &[&str] = &["__global__", "__device__", "__host__", "__forceinline__"];

pub fn spells_final(name: &str) -> bool {
    matches!(name.rsplit('_').next(), Some("FINAL" | "SEALED"))
}

pub fn spells_attribute(name: &str) -> bool {
    SPECIFIERS.contains(&name)
        || ATTRIBUTE_ENDINGS.iter().any(|ending| name.ends_with(ending))
            && !name.split('_').any(|word| WARNING_SWITCHES.contains(&word))
}

pub fn convention(name: &str, rules: &MacroRules) -> Option<Convention> {
    if rules.identifiers.contains(name) {
        return None;
    }
    let listed = CONVENTIONS.iter().find(|(known, _)| *known == name).map(|(_, meaning)| *meaning);
    let is_test =
        || rules.grade(name) == Grade::Capitals && name.split('_').any(|word| word == TEST_WORD);
    listed
        .or_else(|| (rules.tests.contains(name) || is_test()).then_some(Convention::DescribedTest))
}

/// Qt's words before the call of a signal.
pub const EMPTY_WORDS: &[&str] = &["emit", "Q_EMIT"];

/// Qt's macros around the signature of a method.
pub const NAMING_MACROS: &[&str] = &["SIGNAL", "SLOT"];

/// Whether the macro's last arguments are a type and a member of that.
pub fn names_member_of_type(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('_', "");
    ["offsetof", "containerof", "containingrecord", "fieldoffset"]
        .iter()
        .any(|it| name.ends_with(it))
}

/// GoogleMock's macros whose second argument is a method of the first.
pub const MOCK_CALLS: &[&str] = &["EXPECT_CALL", "ON_CALL"];

/// GoogleTest runs these for each test of their class.
pub const FIXTURE_METHODS: &[&str] = &[
    "SetUp",
    "TearDown",
    "SetUpTestSuite",
    "TearDownTestSuite",
    "SetUpTestCase",
    "TearDownTestCase",
];

/// Whether the test that this macro heads derives from a class among its arguments.
pub fn has_fixture(name: &str) -> bool {
    name.split('_').any(|word| matches!(word, "F" | "P" | "TYPED" | "FIXTURE"))
        || name.ends_with("_METHOD") && name != "TEST_METHOD"
}

/// Qt's labels that make the members after them public.
pub const PUBLIC_LABELS: &[&str] = &["signals", "Q_SIGNALS"];

/// Qt's words after an access label.
pub const SLOT_LABELS: &[&str] = &["slots", "Q_SLOTS"];

/// In a file that includes one of these, private slots are tests, however they are run.
pub const QT_TEST_HEADERS: &[&str] = &["QTest", "QtTest", "qtest.h"];
