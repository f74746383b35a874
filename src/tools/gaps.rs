//! Words for what a search for uses did not follow.

use crate::navigate::{Coverage, Gap};

const MOST_LIBRARIES: usize = 4;

pub fn not_followed(coverage: &Coverage) -> Option<String> {
    let words = |gap: &Gap| match gap {
        Gap::Destruction => "the end of parameters".into(),
        Gap::Copies => "the copies of captures, and of members that the compiler makes".into(),
        Gap::Libraries(names) => {
            let more = if names.len() > MOST_LIBRARIES { " and others" } else { "" };
            format!(
                "calls from inside {}{more}",
                names[..names.len().min(MOST_LIBRARIES)].join(", ")
            )
        }
        Gap::ThroughBases => "virtual calls on its bases".into(),
        Gap::TooManyCarriers => "some code that has the class without naming it".into(),
        Gap::NoClass => "its calls, since no parameter has a type of the project".into(),
        Gap::Macros => "some calls of macros that may expand to it".into(),
        Gap::Constructions => "some constructions that do not name it".into(),
    };
    let mut all: Vec<String> = coverage.gaps.iter().map(words).collect();
    if coverage.unfollowed > 0 {
        all.push(format!("the callers beyond {} possible uses", coverage.unfollowed));
    }
    (!all.is_empty()).then(|| format!("Not followed: {}.", all.join("; ")))
}
