//! From the name of a class to what may be built on it: derived classes, aliases, and classes inside functions.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{FileId, Result, Store, Tag, tag};
use crate::syntax::facts::Facts;

/// The hash of a name. Two names with one hash only cost a look at a declaration in vain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BaseKey(u32);

impl BaseKey {
    /// For every file in whose functions a class has a base.
    pub const ANY_LOCAL: Self = Self(0);

    pub fn of(name: &str) -> Self {
        Self(xxh3_64_with_seed(name.as_bytes(), 1) as u32)
    }

    /// For the classes that functions define.
    pub fn of_local(name: &str) -> Self {
        Self(xxh3_64_with_seed(name.as_bytes(), 2) as u32)
    }
}

/// One file's rows, in order. Each has the tag of the name of the declaration that is built on the base.
pub(super) fn rows_of(facts: &Facts) -> Vec<(BaseKey, Tag)> {
    let local = facts.local_bases.iter().map(|name| (BaseKey::of_local(name), Tag::default()));
    let mut rows: Vec<_> = local.collect();
    rows.extend((!rows.is_empty()).then_some((BaseKey::ANY_LOCAL, Tag::default())));
    for declaration in &facts.declarations {
        rows.extend(declaration.built_on().map(|name| (BaseKey::of(name), tag(&declaration.name))));
    }
    rows.sort_unstable();
    rows.dedup();
    rows
}

const INSERT: &str = "INSERT INTO bases VALUES (?, ?, ?)";

fn columns(base: BaseKey, file: FileId, tag: Tag) -> (i32, u32, i16) {
    (base.0 as i32, file.0, i16::from_le_bytes(tag))
}

/// Inserts in the order of the primary key, so that SQLite only ever appends.
pub(super) fn write_all(
    connection: &Connection,
    rows: impl Iterator<Item = (BaseKey, FileId, Tag)>,
) -> Result<()> {
    let mut rows: Vec<_> = rows.map(|it| columns(it.0, it.1, it.2)).collect();
    rows.par_sort_unstable();
    let mut insert = connection.prepare(INSERT)?;
    Ok(rows.into_iter().try_for_each(|row| insert.execute(row).map(drop))?)
}

/// Returns the bases whose rows differ.
pub(super) fn replace(
    connection: &Connection,
    file: FileId,
    old: &[(BaseKey, Tag)],
    new: &[(BaseKey, Tag)],
) -> Result<Vec<BaseKey>> {
    let ([old, new], mut changed) = ([old, new].map(BTreeSet::from_iter), Vec::new());
    let delete = "DELETE FROM bases WHERE base = ? AND file = ? AND tag = ?";
    for (sql, rows) in [(delete, old.difference(&new)), (INSERT, new.difference(&old))] {
        for &&(base, tag) in rows {
            connection.prepare_cached(sql)?.execute(columns(base, file, tag))?;
            changed.push(base);
        }
    }
    Ok(changed)
}

impl Store {
    /// By file.
    pub fn built_on(&self, base: BaseKey) -> Result<Vec<(FileId, Tag)>> {
        let mut select =
            self.connection.prepare_cached("SELECT file, tag FROM bases WHERE base = ?")?;
        let read =
            |row: &rusqlite::Row| Ok((FileId(row.get(0)?), row.get::<_, i16>(1)?.to_le_bytes()));
        Ok(select.query_map(params![base.0 as i32], read)?.collect::<rusqlite::Result<_>>()?)
    }
}
