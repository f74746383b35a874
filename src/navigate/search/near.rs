//! What a caller may have meant by a name that does not exist.

const MOST_SUGGESTIONS: usize = 5;

/// Compares names whose parts are joined by `separators`, such as paths or module names.
pub struct Nearness {
    whole: String,
    separators: &'static [char],
}

impl Nearness {
    pub fn of_path(wanted: &str) -> Self {
        Self::new(wanted, &['/'])
    }

    pub fn of_module(wanted: &str) -> Self {
        Self::new(wanted, &['.', ':'])
    }

    fn new(wanted: &str, separators: &'static [char]) -> Self {
        let whole = wanted.trim().replace('\\', "/").to_lowercase();
        Self { whole: whole.trim_matches(separators).into(), separators }
    }

    /// How far `name` is: by its last part first, and then by how much of the rest differs.
    pub fn distance(&self, name: &str) -> Option<(usize, usize)> {
        let last = |name: &'_ str| name.rfind(self.separators).map_or(0, |at| at + 1);
        let (ours, theirs) = (&self.whole[last(&self.whole)..], name[last(name)..].to_lowercase());
        let typos = |a: &str, b: &str| {
            let allowed = (a.len() / 4).min(3);
            let is_close = a.len().abs_diff(b.len()) <= allowed;
            is_close.then(|| strsim::osa_distance(a, b)).filter(|&typos| typos <= allowed)
        };
        let stem = |name: &'_ str| name.rfind('.').filter(|&at| at > 0).unwrap_or(name.len());
        let (our_stem, their_stem) = (&ours[..stem(ours)], &theirs[..stem(&theirs)]);
        let is_start = || {
            let start = name.get(..self.whole.len()).filter(|it| it.to_lowercase() == self.whole);
            start.is_some_and(|start| name[start.len()..].starts_with(self.separators))
        };
        let by_last = match typos(our_stem, their_stem) {
            _ if ours.is_empty() => return None,
            Some(typos) => {
                2 * typos + usize::from(ours[our_stem.len()..] != theirs[their_stem.len()..])
            }
            None if is_start() => 4,
            None => return None,
        };
        let parts = self.whole.split(self.separators);
        let missing =
            |part: &&str| !name.split(self.separators).any(|it| it.eq_ignore_ascii_case(part));
        Some((by_last, parts.filter(missing).count()))
    }

    pub fn nearest(&self, names: impl IntoIterator<Item = String>) -> Vec<String> {
        let rank = |name: String| Some((self.distance(&name)?, name.len(), name));
        let mut near: Vec<_> = names.into_iter().filter_map(rank).collect();
        near.sort();
        // A name that is right but for its place makes the misspelt ones noise.
        let farthest = near.first().map_or(0, |((best, _), ..)| best + 1);
        let kept = near.into_iter().take_while(|((by_last, _), ..)| *by_last <= farthest);
        kept.take(MOST_SUGGESTIONS).map(|(.., name)| name).collect()
    }
}

/// Nothing if there are no names.
pub fn did_you_mean(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("Did you mean: {}", names.join(", ")))
}

/// `what` is a noun with a capital.
pub fn not_found(what: &str, name: &str, near: &[String]) -> String {
    let advice = did_you_mean(near).map(|advice| format!("\n{advice}")).unwrap_or_default();
    format!("{what} not found: {name}{advice}")
}
