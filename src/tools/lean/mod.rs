//! Ten tools that answer a whole question in one call, in few bytes of plain text.

mod answer;
pub mod browse;
mod callees;
mod callers;
mod chains;
mod changes;
mod coverage;
mod deps;
mod find;
mod grep;
mod hierarchy;
mod locate;
mod modules;
mod outline;
mod overview;
mod plain_words;
mod reaching_tests;
mod recent;
mod sheet;
mod show;
mod spread;
mod subject;
mod uses;

pub use answer::{Answer, Style, shortened};
pub(super) use sheet::Budget;
pub use sheet::Sheet;

use serde::{Deserialize, Serialize};

use super::{Parameter, Tool, Typed};

const BUDGET: &[Parameter] = &[
    Parameter::count("maxBytes", 8000, [500, 200_000], ""),
    Parameter::offset("offset", "Rows to skip"),
];
const PATH: Parameter =
    Parameter::text("path", "Part of a path, or a glob; ! excludes; commas join").with_paths();

/// For the tools that take nothing but a query.
#[derive(Deserialize, Serialize)]
struct QueryArguments {
    query: String,
}

const fn query(help: &'static str) -> Parameter {
    Parameter::text("query", help).required()
}

pub const TOOLS: &[Tool<Answer>] = &[
    Tool {
        name: "cpp_overview",
        description: "What is this project or folder? Its parts, most-used headers, types and modules, and what was skipped or damaged.",
        parameters: &[
            &[Parameter::text("query", "A folder; the whole project if left out").with_paths()],
            BUDGET,
        ],
        run: &Typed(overview::run),
    },
    Tool {
        name: "cpp_find",
        description: "Where is it? Functions, types, data, macros, tests and files by name, or code by what it does.",
        parameters: &[
            &[
                query("Name, Class::name, glob, humps such as MRFW, or plain words"),
                Parameter::text(
                    "kind",
                    "class, enum, alias, function, data, macro, test or namespace; commas join",
                ),
                PATH,
            ],
            BUDGET,
        ],
        run: &Typed(find::run),
    },
    Tool {
        name: "cpp_show",
        description: "Read numbered source with its comment and declaration. Overloads come together, and a large class as an outline.",
        parameters: &[
            &[Parameter::paste(
                "query",
                "Name, signature, path:line or path:from-to; several on separate lines",
            )
            .required()
            .with_paths()],
            BUDGET,
        ],
        run: &Typed(show::run),
    },
    Tool {
        name: "cpp_outline",
        description: "Outline a file, class or namespace; a module's exports.",
        parameters: &[&[query("Path or name").with_paths()], BUDGET],
        run: &Typed(outline::run),
    },
    Tool {
        name: "cpp_grep",
        description: "Search the sources, then all other text files. Hits stand under their symbols. A printed message finds its statement.",
        parameters: &[
            &[
                query("Text"),
                Parameter::flag("regex", false, "Take the query as a regular expression"),
                Parameter::flag("word", false, "Whole words only"),
                Parameter::flag("ignoreCase", false, "Match in any case"),
                Parameter::count("context", 0, [0, 20], "Lines around each hit"),
                Parameter::count("before", 0, [0, 20], ""),
                Parameter::count("after", 0, [0, 20], ""),
                Parameter::choice("list", &["lines", "files", "counts"], ""),
                PATH.long(),
            ],
            BUDGET,
        ],
        run: &Typed(grep::run),
    },
    Tool {
        name: "cpp_callers",
        description: "Every use and declaration of a function, type, field, enum, macro or namespace, as a rename needs them. Each occurrence of the name is accounted for; certain ones come apart from possible ones.",
        parameters: &[
            &[
                query("Name, signature or path:line").with_paths(),
                Parameter::count("depth", 1, [1, 20], "2 adds the callers' callers").unfilled(),
                Parameter::text("from", "A function; gives the shortest call chains from it"),
                Parameter::flag("callees", false, "List what it calls instead"),
                Parameter::flag("writes", false, "Of a field, only the writes"),
                Parameter::flag("tests", false, "Only the tests that reach it"),
                PATH,
            ],
            BUDGET,
        ],
        run: &Typed(callers::run),
    },
    Tool {
        name: "cpp_hierarchy",
        description: "The bases and derived classes of a class, or the overrides of a method, as a tree.",
        parameters: &[&[query("Class, method or path:line").with_paths()], BUDGET],
        run: &Typed(hierarchy::run),
    },
    Tool {
        name: "cpp_deps",
        description: "What a file includes and what includes it, or a module's imports and importers.",
        parameters: &[
            &[
                query("Path or module").with_paths(),
                Parameter::count("depth", 1, [1, 100], "Levels to follow; 100 for all"),
                Parameter::choice(
                    "direction",
                    &["both", "in", "out"],
                    "in: its users; out: what it uses",
                ),
            ],
            BUDGET,
        ],
        run: &Typed(deps::run),
    },
    Tool {
        name: "cpp_changes",
        description: "A git diff as symbols added, removed and changed, with their callers and tests.",
        parameters: &[
            &[
                Parameter::text(
                    "query",
                    "A commit, A..B, A...B or staged; the working tree if left out",
                ),
                Parameter::count(
                    "depth",
                    3,
                    [0, 20],
                    "Levels of callers to look for tests in; 0 for no callers",
                ),
                Parameter::flag("lines", false, "Show the changed lines under each symbol"),
                PATH,
            ],
            BUDGET,
        ],
        run: &Typed(changes::run),
    },
    Tool {
        name: "cpp_locate",
        description: "Turn errors, a stack trace, a profile or a log into the symbol and source line of each place. Paths may be another machine's.",
        parameters: &[
            &[
                Parameter::paste("query", "The output, as it is").required().with_foreign_paths(),
                Parameter::count("context", 0, [0, 20], "Lines around each place"),
            ],
            BUDGET,
        ],
        run: &Typed(locate::run),
    },
];
