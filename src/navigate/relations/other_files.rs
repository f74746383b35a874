//! Looks for a name in the files that wire code up without being sources: markup, interface definitions and
//! lists of exports.

use std::cmp::Reverse;

use anyhow::Result;

use crate::navigate::{Pattern, View};
use crate::project::RelativePath;

const EXTENSIONS: &str = "asm cmake cs def exp gn gni idl inc java js json kt lua m map mojom odl proto py qml rc rs s \
    storyboard swift sym ts txt ui xaml xib xml";
/// The n-gram filter rules out no file for a short name, and reading this many takes about 0.1 s.
const MOST_FILES: usize = 5000;

#[derive(Default)]
pub struct OtherFiles {
    /// Each file that holds the name, with the first line that does.
    pub places: Vec<(RelativePath, u32)>,
    /// Only the nearest files were searched.
    pub is_cut: bool,
}

impl View<'_> {
    /// Those in the folder of `near` come first.
    pub fn in_other_files(&self, name: &str, near: &RelativePath) -> Result<OtherFiles> {
        let pattern = Pattern::literal(name, true, true)?;
        let mut paths = self.other_files_holding(&pattern.literals)?;
        paths.retain(|path| {
            let extension = path.name().rsplit_once('.').map_or("", |it| it.1);
            EXTENSIONS.split(' ').any(|it| it.eq_ignore_ascii_case(extension))
        });
        paths.sort_by_cached_key(|path| (Reverse(path.shared_folders(near)), path.clone()));
        let mut found = OtherFiles { places: Vec::new(), is_cut: paths.len() > MOST_FILES };
        for path in paths.iter().take(MOST_FILES) {
            crate::base::cancel::check()?;
            let first = self.hits_in(path, &pattern, [0, 0], 1)?;
            found.places.extend(first.into_iter().map(|hit| (hit.path, hit.line)));
        }
        Ok(found)
    }
}
