//! The ids that clients see. They are derived, never stored.

use std::cell::RefCell;

use xxhash_rust::xxh3::xxh3_64;

use crate::base::hash::{hex, sha256};
use crate::project::RelativePath;
use crate::syntax::facts::Declaration;

fn path_hash(path: &RelativePath, folds_case: bool) -> [u8; 32] {
    if folds_case {
        sha256(path.as_str().to_lowercase().as_bytes())
    } else {
        sha256(path.as_str().as_bytes())
    }
}

/// `is_shadowed` says that a path which differs only in case has the plain id.
pub fn public_file_id(path: &RelativePath, folds_case: bool, is_shadowed: bool) -> String {
    let mut hash = path_hash(path, folds_case);
    if is_shadowed {
        hash[4..].copy_from_slice(&path_hash(path, false)[4..]);
    }
    format!("f_{}", hex(&hash[..12]))
}

/// The start of a file's id, and of the ids of all that it declares. A few files may share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileKey(pub u32);

impl FileKey {
    pub fn of(path: &RelativePath, folds_case: bool) -> Self {
        let [a, b, c, d, ..] = path_hash(path, folds_case);
        Self(u32::from_be_bytes([a, b, c, d]))
    }

    /// From a file, symbol or data id.
    pub fn in_id(id: &str) -> Option<Self> {
        u32::from_str_radix(id.get(2..10).filter(|_| id.as_bytes()[1] == b'_')?, 16).ok().map(Self)
    }
}

/// A symbol's or data's id. It depends on no line number, so it survives edits around the declaration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EntityId {
    pub is_data: bool,
    pub file: FileKey,
    hash: u64,
}

impl EntityId {
    pub fn of(file: FileKey, path: &RelativePath, scope: &str, declaration: &Declaration) -> Self {
        let kept = declaration.derived.as_ref().and_then(|it| it.kept_id);
        Self {
            is_data: declaration.kind.is_data(),
            file,
            hash: kept.unwrap_or_else(|| Self::hash_of(path, scope, declaration)),
        }
    }

    /// The part of an id that tells it from the others of its file.
    pub fn hash_of(path: &RelativePath, scope: &str, declaration: &Declaration) -> u64 {
        let Declaration { kind, name, twin, .. } = declaration;
        let [path, word, scope, name, identity] =
            [path.as_str(), kind.name(), scope, name, declaration.identity()].map(str::as_bytes);
        thread_local! {
            static JOINED: RefCell<Vec<u8>> = RefCell::default();
        }
        JOINED.with_borrow_mut(|joined| {
            joined.clear();
            for part in [path, word, scope, name, identity] {
                joined.extend_from_slice(part);
                joined.push(0);
            }
            joined.extend(twin.to_le_bytes());
            xxh3_64(joined) >> 8
        })
    }

    pub fn tag(self) -> super::Tag {
        (self.hash as u16 & !u16::from(super::packed::MACRO_BIT)).to_le_bytes()
    }

    pub fn parse(text: &str) -> Option<Self> {
        let hash = u64::from_str_radix(text.get(10..)?, 16).ok()?;
        let id = Self { is_data: text.starts_with('d'), file: FileKey::in_id(text)?, hash };
        (id.to_string() == text).then_some(id)
    }
}

impl std::fmt::Display for EntityId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{}_{:08x}{:014x}",
            if self.is_data { 'd' } else { 's' },
            self.file.0,
            self.hash
        )
    }
}

impl serde::Serialize for EntityId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
