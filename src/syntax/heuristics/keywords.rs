//! The words of C, C++ and their compilers' extensions, by the part they play in a declaration.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Primitive,
    /// `decltype(…)` and its kin.
    TypeOf,
    Specifier,
    Qualifier,
    /// With its parentheses, if any, says something that the index does not record.
    Attribute,
    /// `final` and the like, which are keywords only after a name or a parameter list.
    Postfix,
    Class,
    Enum,
    Typedef,
    Friend,
    Template,
    Export,
    Operator,
    Requires,
    Try,
    Access,
    Namespace,
    Using,
    Concept,
    /// Starts something that declares nothing and runs to a `;`.
    Assertion,
    /// Starts a statement, so it cannot stand in a declaration.
    Statement,
    /// An ordinary name to us, but a keyword to the grammar.
    GrammarOnly,
}

impl Keyword {
    /// Whether a word with this meaning is an ordinary name elsewhere.
    pub fn may_name_something(self) -> bool {
        matches!(self, Self::GrammarOnly | Self::Postfix)
    }
}

pub fn keyword(word: &str) -> Option<Keyword> {
    use Keyword::*;
    if word.len() > 16 {
        return matches!(word, "trivially_relocatable_if_eligible" | "replaceable_if_eligible")
            .then_some(Postfix);
    }
    // No keyword starts with a capital.
    if word.as_bytes().first().is_none_or(|&first| first < b'_') {
        return None;
    }
    Some(match word {
        "void" | "int" | "bool" | "char" | "float" | "double" | "long" | "short" | "signed"
        | "unsigned" | "auto" | "wchar_t" | "char8_t" | "char16_t" | "char32_t" | "_Bool"
        | "_Complex" | "__signed__" | "__int8" | "__int16" | "__int32" | "__int64" | "__int128" => {
            Primitive
        }
        "decltype" | "typeof" | "__typeof" | "__typeof__" | "_BitInt" | "_Atomic" => TypeOf,
        "static" | "inline" | "extern" | "virtual" | "explicit" | "constexpr" | "consteval"
        | "constinit" | "mutable" | "register" | "thread_local" | "_Thread_local" | "__thread"
        | "__inline" | "__inline__" | "__forceinline" | "_Noreturn" | "__extension__" => Specifier,
        "const" | "volatile" | "typename" | "restrict" | "__restrict" | "__restrict__"
        | "__const" | "__volatile__" | "_Nonnull" | "_Nullable" => Qualifier,
        "__attribute__" | "__attribute" | "__declspec" | "_declspec" | "alignas" | "_Alignas"
        | "noexcept" | "throw" | "asm" | "__asm" | "__asm__" => Attribute,
        "final" | "override" | "sealed" | "abstract" => Postfix,
        "class" | "struct" | "union" | "__interface" => Class,
        "enum" => Enum,
        "typedef" => Typedef,
        "friend" => Friend,
        "template" => Template,
        "export" => Export,
        "operator" => Operator,
        "requires" => Requires,
        "try" => Try,
        "public" | "protected" | "private" => Access,
        "namespace" => Namespace,
        "using" => Using,
        "concept" => Concept,
        "static_assert" | "_Static_assert" => Assertion,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "return"
        | "break" | "continue" | "goto" => Statement,
        "module" | "import" | "noreturn" => GrammarOnly,
        _ => return None,
    })
}

/// Whether C, or C++ before 20, may use this keyword as a name.
pub fn may_be_a_name(word: &str, keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Friend | Template | Export | Try | Access | Namespace | Using | Concept)
        || matches!(word, "class" | "virtual" | "mutable" | "typename" | "restrict")
}

/// What GCC takes in `__attribute__((…))` on a variable.
pub fn is_variable_attribute(word: &str) -> bool {
    let attributes = "aligned cleanup common deprecated mode nocommon nonstring packed section unused used visibility weak";
    attributes.split(' ').any(|attribute| attribute == word.trim_matches('_'))
}

/// What may follow `@` outside a method.
pub fn is_objective_c_directive(word: &str) -> bool {
    let directives = "class compatibility_alias dynamic end implementation import interface optional \
                      package private property protected protocol public required synthesize";
    directives.split(' ').any(|directive| directive == word)
}

/// Words that can only be part of an expression.
pub fn is_value_word(word: &str) -> bool {
    matches!(
        word,
        "nullptr" | "NULL" | "true" | "false" | "TRUE" | "FALSE" | "new" | "sizeof" | "alignof"
    )
}

/// Words that an expression or a statement follows, and so are neither a type nor a callee.
pub fn leads_expression(word: &str) -> bool {
    keyword(word) == Some(Keyword::Statement)
        || matches!(
            word,
            "throw"
                | "new"
                | "delete"
                | "co_await"
                | "co_return"
                | "co_yield"
                | "sizeof"
                | "alignof"
                | "typeid"
                | "and"
                | "or"
                | "not"
                | "xor"
                | "template"
                | "catch"
                | "operator"
                | "this"
        )
}

/// Whether the word can name nothing that a project declares.
pub fn is_reserved(word: &str) -> bool {
    keyword(word).is_some_and(|it| !it.may_name_something())
        || leads_expression(word)
        || matches!(
            word,
            "true"
                | "false"
                | "nullptr"
                | "defined"
                | "static_cast"
                | "dynamic_cast"
                | "reinterpret_cast"
                | "const_cast"
        )
}
