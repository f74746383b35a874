//! From a name to the files that declare it.

use rusqlite::{Connection, OptionalExtension};

use super::numbers::{push_number, take_number};
use super::{Counts, FileId, Result, Store, StoreError, name_blocks, name_pages};
use crate::syntax::facts::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub scope: ScopeId,
    pub file: FileId,
    /// Absent where the name is not declared, but is a scope that has members in the file.
    pub kind: Option<Kind>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId(pub(super) u32);

impl ScopeId {
    /// An id for a scope that the index does not hold yet. They count down, so they meet no stored one.
    pub fn provisional(number: usize) -> Self {
        Self(u32::MAX - number as u32)
    }
}

/// The byte of a posting without a kind.
pub(super) const NO_KIND: u8 = u8::MAX;
const GLOBAL_SCOPE: ScopeId = ScopeId(0);

/// `postings` are sorted, so the scopes can be written as differences.
pub(super) fn encode(postings: &[Posting], bytes: &mut Vec<u8>) {
    bytes.clear();
    let mut previous = 0;
    for posting in postings {
        let scope = posting.scope.0 - std::mem::replace(&mut previous, posting.scope.0);
        push_number(bytes, scope);
        push_number(bytes, posting.file.0);
        bytes.push(posting.kind.map_or(NO_KIND, |kind| kind as u8));
    }
}

pub(super) fn decode(mut bytes: &[u8]) -> Result<Vec<Posting>> {
    let (mut postings, mut scope) = (Vec::with_capacity(bytes.len() / 5), 0u32);
    while !bytes.is_empty() {
        let (step, file) = (take_number(&mut bytes)?, take_number(&mut bytes)?);
        let Some(&kind) = bytes.split_off_first().filter(|_| file != 0) else {
            return Err(StoreError::damaged("a list of files is zeroed or cut off"));
        };
        scope = scope.wrapping_add(step);
        postings.push(Posting {
            scope: ScopeId(scope),
            file: FileId(file),
            kind: Kind::from_repr(kind),
        });
    }
    Ok(postings)
}

/// Counts the name, and each qualified name that it is the last part of. `sign` is 1 or -1.
pub(super) fn count_keys(counts: &mut Counts, postings: &[Posting], sign: i64) {
    for (is_data, total) in [(false, &mut counts.names), (true, &mut counts.data_names)] {
        let of_sort = postings
            .iter()
            .filter(|posting| posting.kind.is_some_and(|kind| kind.is_data() == is_data));
        let (mut keys, mut previous) = (0, GLOBAL_SCOPE);
        for posting in of_sort {
            keys = keys.max(1)
                + i64::from(posting.scope != std::mem::replace(&mut previous, posting.scope));
        }
        *total = total.wrapping_add_signed(keys * sign);
    }
}

/// Replaces the postings that one file has under `name`.
pub(super) fn replace(
    connection: &Connection,
    counts: &mut Counts,
    name: &str,
    file: FileId,
    new: &[Posting],
) -> Result<()> {
    name_blocks::replace(connection, name, |old| {
        let (mut postings, mut bytes) = (decode(old)?, Vec::new());
        if postings.is_empty() || is_scope(new) && !is_scope(&postings) {
            name_pages::add(connection, name, is_scope(new))?;
        }
        count_keys(counts, &postings, -1);
        postings.retain(|posting| posting.file != file);
        postings.extend(new);
        postings.sort();
        count_keys(counts, &postings, 1);
        encode(&postings, &mut bytes);
        Ok(bytes)
    })
}

pub(super) fn is_scope(postings: &[Posting]) -> bool {
    postings.iter().any(|posting| posting.kind.is_none())
}

pub(super) fn intern_scope(connection: &Connection, name: &str) -> Result<ScopeId> {
    if let Some(known) = scope_id(connection, name)? {
        return Ok(known);
    }
    let mut insert = connection.prepare_cached("INSERT INTO scopes (name) VALUES (?)")?;
    Ok(ScopeId(insert.insert([name])? as u32))
}

fn scope_id(connection: &Connection, name: &str) -> Result<Option<ScopeId>> {
    let mut select = connection.prepare_cached("SELECT id FROM scopes WHERE name = ?")?;
    Ok(select.query_row([name], |row| row.get(0).map(ScopeId)).optional()?)
}

impl Store {
    pub fn scope_id(&self, name: &str) -> Result<Option<ScopeId>> {
        scope_id(&self.connection, name)
    }

    /// Each spelling of `name`, whatever its case, with its postings.
    pub fn postings(&self, name: &str) -> Result<Vec<(String, Vec<Posting>)>> {
        let mut found = Vec::new();
        name_blocks::scan(&self.connection, name, true, |spelling, postings| {
            let is_it = spelling.eq_ignore_ascii_case(name);
            if is_it {
                found.push((spelling.into(), decode(postings)?));
            }
            Ok(is_it)
        })?;
        Ok(found)
    }

    pub fn scope(&self, id: ScopeId) -> Result<String> {
        Ok(self
            .connection
            .prepare_cached("SELECT name FROM scopes WHERE id = ?")?
            .query_row([id.0], |row| row.get(0))?)
    }
}
