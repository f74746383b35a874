//! Looks for a name in the files that wire code up without being sources: markup, interface definitions and
//! lists of exports.

use anyhow::Result;

use crate::navigate::View;
use crate::project::{RelativePath, decode};
use crate::syntax::text::words::whole_places_of;

const EXTENSIONS: &str = "asm cmake cs def exp gn gni idl inc java js json kt lua m map mojom odl proto py qml rc rs s \
    storyboard swift sym ts txt ui xaml xib xml";
/// The search looks at this many entries of folders, and reads this many bytes. Each comes to about 0.1 s.
const MOST_ENTRIES: usize = 10_000;
const MOST_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct OtherFiles {
    /// Each file that holds the name, with the first line that does.
    pub places: Vec<(RelativePath, u32)>,
    /// The folder that was not searched to its end, if the limit came first.
    pub cut_at: Option<RelativePath>,
}

impl View<'_> {
    /// It begins in the folder of `near`, and goes outwards.
    pub fn in_other_files(&self, name: &str, near: &RelativePath) -> Result<OtherFiles> {
        let (mut found, mut entries, mut bytes) = (OtherFiles::default(), 0, 0);
        let mut passed: Vec<_> =
            self.skipped()?.iter().map(|it| self.root.join(&it.path)).collect();
        let mut folder = near.clone();
        while folder != RelativePath::default() && found.cut_at.is_none() {
            folder = folder.parent();
            let (mut walk, left_out) =
                (ignore::WalkBuilder::new(self.root.join(&folder)), passed.clone());
            walk.git_global(false)
                .sort_by_file_name(Ord::cmp)
                .filter_entry(move |it| !left_out.iter().any(|path| path == it.path()));
            for entry in walk.build().flatten() {
                crate::base::cancel::check()?;
                entries += 1;
                if entries > MOST_ENTRIES || bytes > MOST_BYTES {
                    found.cut_at = Some(folder.clone());
                    break;
                }
                let extension =
                    entry.path().extension().and_then(|it| it.to_str()).unwrap_or_default();
                let is_wanted = entry.file_type().is_some_and(|it| it.is_file())
                    && EXTENSIONS.split(' ').any(|it| it.eq_ignore_ascii_case(extension));
                let Some(path) = self.root.below(entry.path()).filter(|_| is_wanted) else {
                    continue;
                };
                let Ok(decoded) = self.root.read(&path).and_then(|it| decode(it.bytes, None))
                else {
                    continue;
                };
                bytes += decoded.text.len();
                if let Some(at) = whole_places_of(&decoded.text, name).next()
                    && self.outline_at(&path)?.is_none()
                {
                    found.places.push((path, 1 + decoded.text[..at].matches('\n').count() as u32));
                }
            }
            passed.push(self.root.join(&folder));
        }
        Ok(found)
    }
}
