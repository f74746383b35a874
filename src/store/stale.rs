//! Notes of the changes that may outdate what was derived for other files. They wait in the summary until someone
//! has the time to derive those again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::project::RelativePath;
use crate::syntax::facts::{Facts, Include, IncludeKind, Kind};

/// The names of files are in lower case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stale {
    /// It was stored as it reads alone.
    File(RelativePath),
    /// Some file defines it otherwise.
    Macro(String),
    /// The file has come to include files of these names, or has ceased to.
    Includes {
        path: RelativePath,
        names: BTreeSet<String>,
    },
    /// A file of this name has come, or has gone with includes of those names.
    FileName {
        name: String,
        includes: BTreeSet<String>,
    },
    /// A file that gives the files of this name a place has changed.
    Guests(String),
    Settings,
}

impl Stale {
    /// Either side is absent for a file that comes or goes.
    pub fn between(path: &RelativePath, old: Option<&Facts>, new: Option<&Facts>) -> Vec<Self> {
        let [before, after] = [old, new].map(|side| side.map(directives).unwrap_or_default());
        let differ =
            before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name));
        let mut all: Vec<Self> = differ.map(|name| Self::Macro(name.to_string())).collect();

        let name = |include: &Include| include.file_name().to_ascii_lowercase();
        let placed =
            old.into_iter().chain(new).flat_map(|it| &it.includes).filter(|it| it.is_placed);
        all.extend(placed.map(|it| Self::Guests(name(it))));
        let [before, after] = [old, new].map(|side| {
            let includes = side
                .into_iter()
                .flat_map(|it| &it.includes)
                .filter(|it| it.kind != IncludeKind::Macro);
            includes
                .map(|it| (&it.target, it.kind == IncludeKind::Quote, name(it)))
                .collect::<BTreeSet<_>>()
        });
        if old.is_none() || new.is_none() {
            let includes = before.into_iter().map(|it| it.2).collect();
            all.push(Self::FileName { name: path.name().to_ascii_lowercase(), includes });
        } else if before != after {
            let names = before.symmetric_difference(&after).map(|it| it.2.clone()).collect();
            all.push(Self::Includes { path: path.clone(), names });
        }
        all
    }
}

/// The parameters and the replacement of a `#define`, or nothing for an `#undef`; and its condition.
type Directive<'a> = (Option<(&'a str, &'a str)>, Option<String>);

/// By name, in the order of the text.
fn directives(facts: &Facts) -> BTreeMap<&str, Vec<Directive<'_>>> {
    let defines = facts.declarations.iter().filter(|it| it.kind == Kind::Macro);
    let defines = defines.map(|it| {
        (it.lines.start_line, &it.name, Some((it.text_of(&it.parts.parameters), it.replacement())))
    });
    let mut all: Vec<_> =
        defines.chain(facts.undefs.iter().map(|it| (it.line, &it.name, None))).collect();
    all.sort_by_key(|it| it.0);
    let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (line, name, text) in all {
        by_name.entry(name).or_default().push((text, facts.conditions.at(line)));
    }
    by_name
}
