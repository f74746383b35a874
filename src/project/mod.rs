//! The source tree: which files belong to it, with which settings, and their text.

mod build_settings;
mod config;
mod decode;
mod discover;
mod further_roots;
mod git;
mod home;
mod line_marks;
mod mounts;
mod options;
mod origin;
mod path;
mod query_folder;
mod read;
mod sniff;

pub use build_settings::{BuildFlags, BuildSettings, SettingsInputs, SettingsNote};
#[cfg(any(test, fuzzing))]
pub use config::Settings;
pub use config::{Reading, default_excluded_folders, default_extensions, folder_name};
pub use decode::{Decoded, Newline, decode, decode_lazily};
pub use discover::{Discovered, Discovery, Observer, SkipReason, Skipped, SourceFile};
pub use git::{
    Blob, ChangeKind, Checkout, Commit, GitStatus, Twins, WorkTree, stashed_versions, work_trees_of,
};
pub use home::{application_data, folder_in, home, variable};
pub use line_marks::{line_marks, marks_hold};
pub use mounts::{Delivery, delivery_in};
pub use options::{BuildOptions, OptionChanges};
pub use origin::{Origin, looks_generated};
pub use path::{RelativePath, Root, compare_in_any_case};
pub use query_folder::{fit_for_index, is_query_file, load_queries};
pub use read::{
    Contents, FolderReader, LARGEST_FILE, ReadError, Stamp, identity_of, is_hard_linked,
};

/// The index's folder when none is named. The Python indexer's, so that ignore rules carry over.
pub const DEFAULT_INDEX_FOLDER: &str = ".mcp-cpp-project-indexer";
