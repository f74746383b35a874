//! What a search for uses says of its own reach.

use super::answer::counted;
use crate::navigate::{Coverage, Totals};
use crate::tools::gaps::not_followed;

/// What a search left out, if anything.
pub fn shortfall(coverage: &Coverage) -> Vec<String> {
    let (searched, all) = (coverage.searched_files(), coverage.candidate_files());
    let cut = match coverage.whole_levels {
        _ if searched == all => None,
        0 => Some(format!(
            "Incomplete: the limit came before {} of {all} files were fully searched.{}",
            all - searched,
            if coverage.is_resumable { " Ask again to go on." } else { "" }
        )),
        levels => Some(format!("Incomplete beyond depth {levels}: the search reached its limit.")),
    };
    cut.into_iter().chain(not_followed(coverage)).collect()
}

/// The line that accounts for each occurrence of the name.
pub fn balance(totals: &Totals) -> String {
    let parts = [
        (totals.declarations, "declared"),
        (totals.certain, "used"),
        (totals.possible, "possible"),
        (totals.overrides, "of overrides"),
        (totals.other, "other"),
        (totals.text, "in text"),
        (totals.unchecked, "unchecked"),
    ];
    let parts: Vec<String> =
        parts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} {what}")).collect();
    match totals.all() {
        0 => "0 occurrences".into(),
        all => format!("{}: {}", counted(all, "occurrence"), parts.join(", ")),
    }
}
