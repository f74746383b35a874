//! The table of names. They lie in order in blocks, where each gives only what differs from the one before it.
//!
//! The order ignores ASCII case, and the spellings of one name share a block.

use std::cmp::Ordering;

use rusqlite::{Connection, OptionalExtension, params};

use super::numbers::{push_number, take_number};
use super::{Result, StoreError};

/// With its key, a block fits one of the database.
const BLOCK_BYTES: usize = 4060;
/// Ends each block, so that no sound one ends in zeros.
const END: u8 = u8::MAX;

pub(super) fn in_any_case(own: &[u8], other: &[u8]) -> Ordering {
    own.iter().map(u8::to_ascii_lowercase).cmp(other.iter().map(u8::to_ascii_lowercase))
}

/// Appends a name as what differs from the `last` one, and its postings.
pub(super) fn push_entry(entries: &mut Vec<u8>, last: &[u8], name: &[u8], postings: &[u8]) {
    let shared = name.iter().zip(last).take_while(|(a, b)| a == b).count();
    push_number(entries, shared as u32);
    for bytes in [&name[shared..], postings] {
        push_number(entries, bytes.len() as u32);
        entries.extend_from_slice(bytes);
    }
}

/// Reads what [`push_entry`] wrote.
pub(super) struct Entries<'a> {
    rest: &'a [u8],
    name: Vec<u8>,
}

impl<'a> Entries<'a> {
    pub fn new(entries: &'a [u8]) -> Self {
        Self { rest: entries, name: Vec::new() }
    }

    fn of(block: &'a [u8]) -> Result<Self> {
        block.strip_suffix(&[END]).map(Self::new).ok_or_else(cut_off)
    }

    fn take_bytes(&mut self) -> Result<&'a [u8]> {
        let length = take_number(&mut self.rest)? as usize;
        self.rest.split_off(..length).ok_or_else(cut_off)
    }

    /// A name and its postings.
    pub fn take(&mut self) -> Result<Option<(&[u8], &'a [u8])>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let shared = take_number(&mut self.rest)? as usize;
        let (own, postings) = (self.take_bytes()?, self.take_bytes()?);
        if postings.is_empty() {
            return Err(cut_off());
        }
        self.name.truncate(shared);
        self.name.extend_from_slice(own);
        Ok(Some((&self.name, postings)))
    }
}

fn cut_off() -> StoreError {
    StoreError::damaged("a block of names is zeroed or cut off")
}

pub(super) struct BlockWriter<'a> {
    connection: &'a Connection,
    most_bytes: usize,
    /// In lower case. No name of the block comes before it, and all those of earlier blocks do.
    key: Vec<u8>,
    block: Vec<u8>,
    last: Vec<u8>,
}

impl<'a> BlockWriter<'a> {
    /// For an empty table.
    pub fn new(connection: &'a Connection) -> Self {
        let (key, block, last) = Default::default();
        Self { connection, most_bytes: BLOCK_BYTES, key, block, last }
    }

    /// Names must come in order. One without postings is left out.
    pub fn add(&mut self, name: &[u8], postings: &[u8]) -> Result<()> {
        if postings.is_empty() {
            return Ok(());
        }
        let length = self.key.len() + self.block.len() + name.len() + postings.len();
        if length > self.most_bytes
            && !self.block.is_empty()
            && !name.eq_ignore_ascii_case(&self.last)
        {
            self.flush()?;
            self.key = name.to_ascii_lowercase();
        }
        push_entry(&mut self.block, &self.last, name, postings);
        name.clone_into(&mut self.last);
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        if !self.block.is_empty() {
            self.block.push(END);
            let mut insert = self.connection.prepare_cached("INSERT INTO names VALUES (?, ?)")?;
            insert.execute(params![self.key, self.block])?;
        }
        self.block.clear();
        self.last.clear();
        Ok(())
    }
}

/// Gives `visit` each name with its postings, in order, from `start` in any case until it returns false.
/// With `is_one_block`, it ends with the block that has the spellings of `start`.
pub(super) fn scan(
    connection: &Connection,
    start: &str,
    is_one_block: bool,
    mut visit: impl FnMut(&str, &[u8]) -> Result<bool>,
) -> Result<()> {
    let select = "SELECT block FROM names WHERE first >= \
                  coalesce((SELECT max(first) FROM names WHERE first <= ?), x'') ORDER BY first";
    let mut statement = connection.prepare_cached(select)?;
    let mut rows = statement.query([start.to_ascii_lowercase().as_bytes()])?;
    while let Some(row) = rows.next()? {
        let mut entries = Entries::of(row.get_ref(0)?.as_blob().map_err(StoreError::damaged)?)?;
        while let Some((name, postings)) = entries.take()? {
            if in_any_case(name, start.as_bytes()).is_ge()
                && !visit(str::from_utf8(name).map_err(StoreError::damaged)?, postings)?
            {
                return Ok(());
            }
        }
        if is_one_block {
            break;
        }
    }
    Ok(())
}

/// `change` gets the postings of exactly this spelling, and gives the new ones.
pub(super) fn replace(
    connection: &Connection,
    name: &str,
    change: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
) -> Result<()> {
    let take = "DELETE FROM names WHERE first = (SELECT max(first) FROM names WHERE first <= ?) \
                RETURNING first, block";
    let name = name.as_bytes();
    let read = |row: &rusqlite::Row| <(Vec<u8>, Vec<u8>)>::try_from(row);
    let old = connection.prepare_cached(take)?.query_row([name.to_ascii_lowercase()], read);
    let (key, block) = old.optional()?.unwrap_or((Vec::new(), vec![END]));
    // A block that was full is split so that both parts have room.
    let most_bytes = if block.len() > BLOCK_BYTES { BLOCK_BYTES * 2 / 3 } else { usize::MAX };
    let mut writer = BlockWriter { key, most_bytes, ..BlockWriter::new(connection) };
    let (mut entries, mut change) = (Entries::of(&block)?, Some(change));
    while let Some((other, postings)) = entries.take()? {
        let order = in_any_case(other, name).then_with(|| other.cmp(name));
        if let Some(change) = change.take_if(|_| order.is_ge()) {
            writer.add(name, &change(if order.is_eq() { postings } else { &[] })?)?;
        }
        if order.is_ne() {
            writer.add(other, postings)?;
        }
    }
    if let Some(change) = change {
        writer.add(name, &change(&[])?)?;
    }
    writer.flush()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config::with_cases(32))]
        #[test]
        fn the_blocks_hold_what_a_map_would(edits in vec(("[aAb_é]{0,4}", 0..4usize, 1..2000usize), 0..150)) {
            let connection = Connection::open_in_memory().unwrap();
            connection.execute_batch(include_str!("schema.sql")).unwrap();
            let mut model = BTreeMap::<(String, String), Vec<u8>>::new();
            for (name, keeps, length) in edits {
                let (key, new) = ((name.to_ascii_lowercase(), name.clone()), vec![7; keeps * length]);
                let old = model.insert(key, new.clone()).unwrap_or_default();
                let change = |stored: &[u8]| {
                    assert_eq!(stored, old);
                    Ok(new)
                };
                replace(&connection, &name, change).unwrap();
            }
            model.retain(|_, postings| !postings.is_empty());
            let scanned = |start: &str, is_one_block| {
                let mut all = Vec::new();
                let note = |name: &str, postings: &[u8]| {
                    all.push(((name.to_ascii_lowercase(), name.to_owned()), postings.to_vec()));
                    Ok(true)
                };
                scan(&connection, start, is_one_block, note).unwrap();
                all
            };
            assert_eq!(scanned("", false), Vec::from_iter(model.clone()));
            for entry in model.clone() {
                assert!(scanned(&entry.0.1.to_ascii_uppercase(), true).contains(&entry));
            }
        }
    }
}
