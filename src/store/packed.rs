//! A file's facts as stored. Declarations come in blocks that are unpacked one by one, so that
//! finding one in a file of 50,000 costs little more than in a small file.
//!
//! The value is a list of sections, each after its length: the rest of the facts, the tags, and the
//! blocks. A checksum ends it, because SQLite does not notice damage inside a value.

use std::cell::OnceCell;
use std::ops::{Index, Range};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::{EntityId, FileRow, Result, StoreError};
use crate::syntax::facts::{Declaration, Facts};

const BLOCK: usize = 64;

/// A short hash. Equal texts have equal tags, and others rarely do.
pub type Tag = [u8; 2];

pub fn tag(text: &str) -> Tag {
    (xxh3_64(text.as_bytes()) as u16).to_le_bytes()
}

/// What is known of a declaration without unpacking it.
pub struct Tags {
    pub name: Tag,
    pub scope: Tag,
    pub id: Tag,
}

fn tags_of(file: &FileRow, facts: &Facts) -> Vec<u8> {
    let scopes: Vec<Tag> = facts.scopes.iter().map(|scope| tag(scope)).collect();
    let of_one = |it: &Declaration| {
        let id = EntityId::of(file.key, &file.path, facts.scope_of(it), it);
        [tag(&it.name), scopes[it.scope as usize], id.tag()]
    };
    facts.declarations.iter().map(of_one).collect::<Vec<_>>().into_flattened().into_flattened()
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

fn compress(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    let plain = postcard::to_extend(value, Vec::with_capacity(BLOCK * 128));
    lz4_flex::compress_prepend_size(&plain.expect("facts hold nothing that postcard refuses"))
}

fn decompress(section: &[u8]) -> Result<Vec<u8>> {
    lz4_flex::decompress_size_prepended(section).map_err(StoreError::damaged)
}

fn decode<T: DeserializeOwned>(section: &[u8]) -> Result<T> {
    postcard::from_bytes(&decompress(section)?).map_err(StoreError::damaged)
}

pub(super) fn pack(file: &FileRow, facts: &Facts) -> Vec<u8> {
    let mut packed = Vec::with_capacity(512 + facts.declarations.len() * 64);
    let blocks = facts.declarations.chunks(BLOCK).map(compress);
    for section in [compress(facts), tags_of(file, facts)].into_iter().chain(blocks) {
        packed.extend((section.len() as u32).to_le_bytes());
        packed.extend(section);
    }
    packed.extend(checksum(&packed));
    packed
}

/// A stored value whose checksum is right.
#[derive(Default, Clone)]
pub(super) struct Packed {
    bytes: Vec<u8>,
    head: Range<usize>,
    tags: Range<usize>,
    blocks: Vec<Range<usize>>,
}

impl Packed {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let damaged = || StoreError::damaged("a checksum is wrong");
        let checked = bytes.split_last_chunk().filter(|(body, sum)| **sum == checksum(body));
        let (body, mut at) = (checked.ok_or_else(damaged)?.0, 0);
        let mut sections = std::iter::from_fn(|| {
            let start = at + 4;
            at = start + u32::from_le_bytes(*body.get(at..)?.first_chunk()?) as usize;
            (at <= body.len()).then_some(start..at)
        });
        let (head, tags) = sections.next().zip(sections.next()).ok_or_else(damaged)?;
        let blocks = sections.collect();
        Ok(Self { bytes, head, tags, blocks })
    }

    /// The facts without their declarations, or any type that they start with.
    pub fn head<T: DeserializeOwned>(&self) -> Result<T> {
        decode(&self.bytes[self.head.clone()])
    }

    fn block(&self, number: usize) -> Result<Vec<Declaration>> {
        decode(&self.bytes[self.blocks[number].clone()])
    }

    /// The names and signatures, among other bytes.
    pub fn plain(&self) -> Result<Vec<u8>> {
        let blocks = self.blocks.iter().map(|block| decompress(&self.bytes[block.clone()]));
        Ok(blocks.collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn whole(&self) -> Result<Facts> {
        let mut facts: Facts = self.head()?;
        for number in 0..self.blocks.len() {
            facts.declarations.append(&mut self.block(number)?);
        }
        Ok(facts)
    }

    pub fn lazy(self) -> Result<Facts<Declarations>> {
        let (facts, blocks) = (self.head::<Facts>()?, vec![OnceCell::new(); self.blocks.len()]);
        Ok(facts.with(Declarations { packed: self, blocks }))
    }
}

/// In source order, each unpacked when it is first looked at.
#[derive(Clone)]
pub struct Declarations {
    packed: Packed,
    blocks: Vec<OnceCell<Vec<Declaration>>>,
}

impl Declarations {
    /// Gives facts that were just parsed the form of stored ones.
    pub fn of(file: &FileRow, mut facts: Facts) -> Facts<Self> {
        let bytes = tags_of(file, &facts);
        let mut rest = std::mem::take(&mut facts.declarations).into_iter();
        let blocks = (0..rest.len().div_ceil(BLOCK))
            .map(|_| rest.by_ref().take(BLOCK).collect::<Vec<_>>().into())
            .collect();
        facts.with(Self {
            packed: Packed { tags: 0..bytes.len(), bytes, ..Packed::default() },
            blocks,
        })
    }

    fn tags(&self) -> &[[Tag; 3]] {
        self.packed.bytes[self.packed.tags.clone()].as_chunks().0.as_chunks().0
    }

    pub fn indexes(&self) -> Range<usize> {
        0..self.tags().len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Declaration> {
        self.indexes().map(|index| &self[index])
    }

    /// The indexes of those whose tags `accepts` takes. Unpacks nothing.
    pub fn tagged(&self, accepts: impl Fn(Tags) -> bool) -> impl Iterator<Item = usize> {
        let all = self.tags().iter().enumerate();
        all.filter_map(move |(at, &[name, scope, id])| {
            accepts(Tags { name, scope, id }).then_some(at)
        })
    }
}

impl Index<usize> for Declarations {
    type Output = Declaration;

    fn index(&self, index: usize) -> &Declaration {
        let unpack = || self.packed.block(index / BLOCK).expect("the checksum was right");
        &self.blocks[index / BLOCK].get_or_init(unpack)[index % BLOCK]
    }
}
