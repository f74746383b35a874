//! What one body, initialiser or macro says: its calls, accesses, locals and control flow.
//!
//! Nothing is looked up here but locals, so the result depends on the text alone and can be kept.

mod expressions;
mod locals;
mod masked;
mod nodes;
mod query;
mod shapes;
mod sites;
mod slice;
mod switches;
mod thin;

pub use shapes::keep_more_shapes;
pub use slice::slice;
use std::ops::Range;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::Dialect;
use super::facts::{Declaration, Kind};
use super::written::{Head, Path, WrittenType};
use expressions::Builder;
use nodes::Tree;
pub use query::{BODY_QUERY_FILE, BodyQuery};
use query::{BodyCapture, Parsed};
pub use switches::Switch;
use thin::Thinned;

/// A declaration's value is read as that of a local named `_`.
const VALUE_OPENING: &str = "_(){auto _";

#[derive(Debug, Default)]
pub struct Body {
    /// Each after its operands.
    pub expressions: Vec<Expression>,
    /// For each expression, how many bytes of the code come before it.
    pub offsets: Vec<u32>,
    /// What the expressions that initialise something, or are tested, are converted to.
    pub targets: HashMap<Id, Destination>,
    /// The callees that stand in parentheses, which turns argument-dependent lookup off.
    pub parenthesised: HashSet<Id>,
    /// The lists, constructions and initialisers whose arguments the source has in braces.
    pub braced: HashSet<Id>,
    pub locals: Vec<Local>,
    /// The offsets of the words that declare or name a local, in order.
    pub local_words: Vec<u32>,
    pub local_classes: Vec<LocalClass>,
    pub switches: Vec<Switch>,
    /// The offset of each token.
    token_starts: Vec<u32>,
    /// Each with the tokens for which it holds.
    pub names: Vec<(LocalName, Range<usize>)>,
    pub macros: Vec<MacroUse>,
    /// In source order.
    pub sites: Vec<Site>,
    /// Each keyword with its line, counted like a site's.
    pub flow: Vec<(&'static str, u32)>,
}

/// An index into [`Body::expressions`].
pub type Id = usize;

#[derive(Debug)]
pub enum Expression {
    /// Not a local. `at` is its token.
    Name {
        path: Path,
        at: usize,
    },
    Local(usize),
    This,
    Member {
        object: Id,
        is_arrow: bool,
        path: Path,
    },
    Call {
        callee: Id,
        arguments: Vec<Id>,
    },
    /// `T{…}`, `new T(…)` or a local's `T x(…)`.
    Construct {
        written: WrittenType,
        arguments: Vec<Id>,
        is_new: bool,
    },
    /// `subject(…)` among a constructor's initialisers.
    Initialize {
        subject: Id,
        arguments: Vec<Id>,
    },
    /// `{…}`, whose type is that of its [`Destination`].
    List(Vec<Id>),
    /// `.name` or, without a path, `[index]` in a list. It belongs to the designator `outer`, or else to the list.
    Designator {
        path: Option<Path>,
        outer: Option<Id>,
    },
    Delete(Id),
    /// `12_knots`, with the type that the literal has without its suffix.
    Suffixed {
        suffix: String,
        literal: Id,
    },
    /// A cast or a literal, whose type is plain to see.
    Typed(WrittenType),
    /// `0`, which is an `int` and a null pointer.
    Zero,
    Null,
    Operator {
        symbol: &'static str,
        operands: Vec<Id>,
    },
    /// The results of `?:`.
    Either(Id, Id),
    /// What a range-for takes from a range.
    ElementOf(Id),
    /// One name of a structured binding.
    Binding {
        whole: Id,
        position: usize,
    },
    /// Its result, if that is written, and then its parameters.
    Lambda(Vec<WrittenType>),
    /// `args...`, or a macro that may stand for several arguments.
    Several,
    Unknown,
}

/// What an expression is converted to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// The local with this index, after `=`.
    Local(usize),
    /// The declaration whose value the code is.
    Owner {
        is_direct: bool,
    },
    /// The result of the function whose body the code is.
    Result,
    /// The result of this lambda.
    ResultOf(Id),
    Condition,
    /// The subject of a `switch`.
    Number,
    /// A parameter of what `of` calls, or a member of what it builds.
    Argument {
        of: Id,
        position: usize,
    },
    /// The type of another expression: a designator, or a cast.
    TypeOf {
        other: Id,
        is_cast: bool,
    },
}

/// A class that is defined in the body.
#[derive(Debug)]
pub struct LocalClass {
    /// Empty if it has none.
    pub name: String,
    pub bases: Vec<WrittenType>,
    /// The bytes of the code that it takes.
    pub offsets: Range<u32>,
    /// The name and offset of each method that it declares.
    pub methods: Vec<(String, u32)>,
}

#[derive(Debug)]
pub struct Local {
    pub name: String,
    pub written: WrittenType,
    /// What `auto` takes its type from, or the element that a range-for gives it.
    pub value: Option<Id>,
    /// The same name earlier in the same block, and so in another arm of an `#if`.
    pub rival: Option<usize>,
}

impl Local {
    fn new(name: String, written: WrittenType) -> Self {
        Self { name, written, value: None, rival: None }
    }
}

/// A local declaration that is no variable.
#[derive(Debug)]
pub enum LocalName {
    /// A local alias. A local enum is an alias for an unknown type.
    Type(String, WrittenType),
    /// A local class, with the type of each field and the result of each method.
    Class {
        name: String,
        bases: Vec<WrittenType>,
        members: Vec<(String, WrittenType)>,
    },
    /// `using a::b;` or `namespace b = a;`
    Synonym(String, Path),
    Directive(Path),
    /// The bases of a local class, whose methods can name their members.
    Bases(Vec<WrittenType>),
}

/// A statement that may be a macro which declares locals.
#[derive(Debug)]
pub struct MacroUse {
    pub name: String,
    pub arguments: Vec<String>,
    /// The tokens for which those locals would hold.
    pub reach: Range<usize>,
}

#[derive(Debug)]
pub struct Site {
    pub role: Role,
    pub expression: Id,
    /// The last part of what is called or accessed.
    pub name: CompactString,
    /// As written, without template arguments.
    pub text: CompactString,
    /// How many bytes of the code come before the name or the operator.
    pub offset: u32,
    /// Counted from 0 at the line where the code starts.
    pub line: u32,
}

impl Site {
    /// Whether it is a call, spelled or implicit.
    pub fn is_call(&self) -> bool {
        matches!(self.role, Role::Call | Role::Implicit)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Call,
    /// An operator, or the construction of a local or member: a call only if a class is involved.
    Implicit,
    Read,
    Write,
}

impl Body {
    /// Compiles the query ahead of its first use, which takes tens of milliseconds.
    pub fn prepare() {
        BodyQuery::built_in();
    }

    /// `code` is the text of the declaration's [`code`](Declaration::code).
    pub fn of(declaration: &Declaration, code: &str, dialect: &Dialect) -> Self {
        let head = Head::of(declaration, &dialect.macros);
        let (opening, closing) = match declaration.kind {
            kind if kind.is_callable() => ("_()", ""),
            Kind::Macro => ("_(){", ";}"),
            _ => (VALUE_OPENING, ";}"),
        };
        let thinned = Thinned::new(opening, code, closing, &dialect.macros);
        Self::read(dialect, &thinned, parameters_of(&head))
    }

    /// Reads the initialiser of a variable that has no [`code`](Declaration::code), because it names nothing.
    pub fn of_initializer(code: &str, dialect: &Dialect) -> Self {
        Self::read(dialect, &Thinned::new(VALUE_OPENING, code, ";}", &dialect.macros), Vec::new())
    }

    /// Reads one expression that stands in `head`, such as a default argument. It is the [`Self::value`].
    pub fn of_expression(expression: &str, head: &Head, dialect: &Dialect) -> Self {
        let thinned = Thinned::new("_(){auto _=", expression, ";}", &dialect.macros);
        Self::read(dialect, &thinned, parameters_of(head))
    }

    /// What the code gives, if it is a declaration's value or one expression.
    pub fn value(&self) -> Option<Id> {
        self.locals.iter().find(|it| it.name == "_")?.value
    }

    /// The token at an offset of the code, which is how [`Self::names`] and [`Self::macros`] count.
    pub fn token_at(&self, offset: u32) -> usize {
        self.token_starts.partition_point(|&start| start < offset)
    }

    /// The sites whose name or operator starts at the offset.
    pub fn sites_at(&self, offset: u32) -> impl Iterator<Item = &Site> {
        let first = self.sites.partition_point(|site| site.offset < offset);
        self.sites[first..].iter().take_while(move |site| site.offset == offset)
    }

    /// Reads statements that are no whole body, such as what a macro expands to.
    pub fn of_statements(code: &str, dialect: &Dialect) -> Self {
        Self::read(dialect, &Thinned::new("_(){", code, ";}", &dialect.macros), Vec::new())
    }

    fn read(dialect: &Dialect, thinned: &Thinned, parameters: Vec<Local>) -> Self {
        let own_query = dialect.own_body_query();
        match own_query.is_none().then(|| shapes::tree_by_shapes(&thinned.text)).flatten() {
            Some(tree) => Self::of_tree(&tree, false, thinned, parameters),
            None => Self::read_whole(
                own_query.unwrap_or_else(|| BodyQuery::built_in()),
                thinned,
                parameters,
            ),
        }
    }

    fn read_whole(query: &BodyQuery, thinned: &Thinned, parameters: Vec<Local>) -> Self {
        let Parsed { entries, is_damaged } = query.parse(&thinned.text);
        Self::of_tree(&Tree::new(entries), is_damaged, thinned, parameters)
    }

    fn of_tree(tree: &Tree, is_damaged: bool, thinned: &Thinned, parameters: Vec<Local>) -> Self {
        let (captured, mut builder) = (tree.captured(), Builder::new(thinned, tree));
        builder.declare(parameters, &captured);
        builder.finish(&captured, is_damaged)
    }
}

fn parameters_of(head: &Head) -> Vec<Local> {
    let all = head.object.iter().chain(&head.parameters);
    all.filter_map(|it| Some(Local::new(it.name.clone()?, it.written.clone()))).collect()
}
