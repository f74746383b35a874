//! A file's facts as stored. Declarations come in blocks, and each is unpacked alone, so that
//! finding one in a file of 50,000 costs little more than in a small file.
//!
//! The value is a list of sections, each after its length: the rest of the facts, the mentions, the
//! tags, and the blocks. A checksum ends it, because SQLite does not notice damage inside a value.

use std::ops::{Index, Range};
use std::sync::OnceLock;

use memchr::memmem::Finder;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::brief::{push_declaration, read_declaration};
use super::numbers::{push_number, take_number};
use super::{Brief, EntityId, FileRow, Result, StoreError};
use crate::syntax::facts::{Declaration, Facts, Kind, Mention, Mentions};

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
    pub is_macro: bool,
}

/// It is stored in the tag of the id, which never has this bit.
pub(super) const MACRO_BIT: u8 = 1;

fn tags_of(file: &FileRow, facts: &Facts) -> Vec<u8> {
    let scopes: Vec<Tag> = facts.scopes.iter().map(|scope| tag(scope)).collect();
    let of_one = |it: &Declaration| {
        let mut id = EntityId::of(file.key, &file.path, facts.scope_of(it), it).tag();
        id[0] |= if it.kind == Kind::Macro { MACRO_BIT } else { 0 };
        [tag(&it.name), scopes[it.scope as usize], id]
    };
    facts.declarations.iter().map(of_one).collect::<Vec<_>>().into_flattened().into_flattened()
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

const WRITABLE: &str = "facts hold nothing that postcard refuses";
const READABLE: &str = "the checksum was right";

fn decompress(section: &[u8]) -> Result<Vec<u8>> {
    lz4_flex::decompress_size_prepended(section).map_err(StoreError::damaged)
}

pub(super) fn pack(file: &FileRow, facts: &Facts) -> Vec<u8> {
    let mut packed = Vec::with_capacity(512 + facts.declarations.len() * 64);
    let mut add = |section: &[u8]| {
        packed.extend((section.len() as u32).to_le_bytes());
        packed.extend(section);
    };
    let mut plain = postcard::to_extend(facts, Vec::with_capacity(BLOCK * 160)).expect(WRITABLE);
    add(&lz4_flex::compress_prepend_size(&plain));
    plain.clear();
    plain = postcard::to_extend(&facts.mentions, plain).expect(WRITABLE);
    add(&lz4_flex::compress_prepend_size(&plain));
    add(&tags_of(file, facts));
    let mut lengths = Vec::new();
    for block in facts.declarations.chunks(BLOCK) {
        plain.clear();
        lengths.clear();
        for declaration in block {
            let start = plain.len();
            plain = push_declaration(plain, declaration).expect(WRITABLE);
            push_number(&mut lengths, (plain.len() - start) as u32);
        }
        plain.extend(&lengths);
        plain.extend((lengths.len() as u16).to_le_bytes());
        add(&lz4_flex::compress_prepend_size(&plain));
    }
    packed.extend(checksum(&packed));
    packed
}

/// Declarations, then their lengths, then in two bytes the length of those.
#[derive(Default, Clone)]
struct Block {
    plain: Vec<u8>,
    /// Where each starts, and itself once it has been looked at.
    entries: Vec<(u32, OnceLock<Box<Declaration>>)>,
}

impl Block {
    fn new(section: &[u8]) -> Result<Self> {
        let plain = decompress(section)?;
        let lengths = plain.split_last_chunk().and_then(|(rest, length)| {
            rest.get(rest.len().checked_sub(u16::from_le_bytes(*length).into())?..)
        });
        let mut lengths = lengths.ok_or_else(|| StoreError::damaged("a block is cut off"))?;
        let (mut entries, mut start) = (Vec::with_capacity(lengths.len()), 0u32);
        while !lengths.is_empty() {
            entries.push((start, OnceLock::new()));
            start = start.saturating_add(take_number(&mut lengths)?);
        }
        Ok(Self { plain, entries })
    }

    /// From the start of that declaration.
    fn bytes(&self, index: usize) -> &[u8] {
        self.plain.get(self.entries[index].0 as usize..).unwrap_or_default()
    }
}

/// A stored value whose checksum is right.
#[derive(Default, Clone)]
pub struct Packed {
    bytes: Vec<u8>,
    head: Range<usize>,
    mentions: Range<usize>,
    tags: Range<usize>,
    blocks: Vec<Range<usize>>,
}

impl Packed {
    pub(super) fn new(bytes: Vec<u8>) -> Result<Self> {
        let damaged = || StoreError::damaged("a checksum is wrong");
        let checked = bytes.split_last_chunk().filter(|(body, sum)| **sum == checksum(body));
        let (body, mut at) = (checked.ok_or_else(damaged)?.0, 0);
        let mut sections = std::iter::from_fn(|| {
            let start = at + 4;
            at = start + u32::from_le_bytes(*body.get(at..)?.first_chunk()?) as usize;
            (at <= body.len()).then_some(start..at)
        });
        let mut next = || sections.next().ok_or_else(damaged);
        let (head, mentions, tags) = (next()?, next()?, next()?);
        let blocks = sections.collect();
        Ok(Self { bytes, head, mentions, tags, blocks })
    }

    pub fn is(&self, bytes: &[u8]) -> bool {
        self.bytes == bytes
    }

    /// The facts without their declarations, or any type that they start with.
    pub fn head<T: DeserializeOwned>(&self) -> Result<T> {
        self.section(&self.head)
    }

    fn section<T: DeserializeOwned>(&self, range: &Range<usize>) -> Result<T> {
        postcard::from_bytes(&decompress(&self.bytes[range.clone()])?).map_err(StoreError::damaged)
    }

    fn block(&self, number: usize) -> Result<Block> {
        Block::new(&self.bytes[self.blocks[number].clone()])
    }

    /// The names and signatures, among other bytes.
    pub fn plain(&self) -> Result<Vec<u8>> {
        let blocks = self.blocks.iter().map(|block| decompress(&self.bytes[block.clone()]));
        Ok(blocks.collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn whole(&self) -> Result<Facts> {
        let mut facts: Facts = Facts { mentions: self.section(&self.mentions)?, ..self.head()? };
        for number in 0..self.blocks.len() {
            let block = self.block(number)?;
            for index in 0..block.entries.len() {
                facts
                    .declarations
                    .push(read_declaration(block.bytes(index)).map_err(StoreError::damaged)?);
            }
        }
        Ok(facts)
    }

    pub fn lazy(self) -> Result<Facts<Declarations>> {
        let (facts, blocks) = (self.head::<Facts>()?, vec![OnceLock::new(); self.blocks.len()]);
        Ok(facts.with(Declarations { packed: self, blocks }))
    }
}

/// In source order, each unpacked when it is first looked at.
#[derive(Clone)]
pub struct Declarations {
    packed: Packed,
    blocks: Vec<OnceLock<Block>>,
}

impl Declarations {
    /// Gives facts that were just parsed the form of stored ones.
    pub fn of(file: &FileRow, mut facts: Facts) -> Facts<Self> {
        let bytes = tags_of(file, &facts);
        let all = std::mem::take(&mut facts.declarations);
        let mut rest = all.into_iter().map(|it| (0, Box::new(it).into()));
        let blocks = (0..rest.len().div_ceil(BLOCK))
            .map(|_| {
                Block { plain: Vec::new(), entries: rest.by_ref().take(BLOCK).collect() }.into()
            })
            .collect();
        facts.with(Self {
            packed: Packed { tags: 0..bytes.len(), bytes, ..Packed::default() },
            blocks,
        })
    }

    fn tags(&self) -> &[[Tag; 3]] {
        self.packed.bytes[self.packed.tags.clone()].as_chunks().0.as_chunks().0
    }

    fn block_of(&self, index: usize) -> &Block {
        self.blocks[index / BLOCK].get_or_init(|| self.packed.block(index / BLOCK).expect(READABLE))
    }

    /// Frees the blocks that can be unpacked again.
    pub fn forget_unpacked(&mut self) {
        self.blocks.iter_mut().take(self.packed.blocks.len()).for_each(|block| _ = block.take());
    }

    /// A copy that has yet to unpack what can be unpacked.
    pub fn packed_again(&self) -> Self {
        let mut blocks = vec![OnceLock::new(); self.packed.blocks.len()];
        blocks.extend_from_slice(&self.blocks[blocks.len()..]);
        Self { packed: self.packed.clone(), blocks }
    }

    /// Quicker than the whole declaration.
    pub fn brief(&self, index: usize) -> Brief<'_> {
        let block = self.block_of(index);
        match block.entries[index % BLOCK].1.get() {
            Some(it) => Brief::of(it),
            None => Brief::read(block.bytes(index % BLOCK)).expect(READABLE),
        }
    }

    /// Each with its index.
    pub fn briefs(&self) -> impl Iterator<Item = (usize, Brief<'_>)> {
        self.indexes().map(|index| (index, self.brief(index)))
    }

    /// How many start before the line. Unpacks a few blocks.
    pub fn starting_before(&self, line: u32) -> usize {
        let Range { start: mut low, end: mut high } = self.indexes();
        while low < high {
            let middle = low.midpoint(high);
            if self.brief(middle).lines.start_line < line {
                low = middle + 1
            } else {
                high = middle
            }
        }
        low
    }

    /// False only if none of the texts that it holds has the word. Quicker than decoding it.
    pub fn may_spell(&self, index: usize, word: &Finder) -> bool {
        let (block, index) = (self.block_of(index), index % BLOCK);
        let length = block.entries.get(index + 1).map(|next| next.0 - block.entries[index].0);
        let bytes = block.bytes(index);
        let own = length.and_then(|it| bytes.get(..it as usize)).unwrap_or(bytes);
        block.plain.is_empty() || word.find(own).is_some()
    }

    pub fn indexes(&self) -> Range<usize> {
        0..self.tags().len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Declaration> {
        self.indexes().map(|index| &self[index])
    }

    /// The indexes of those whose tags `accepts` takes. Unpacks nothing.
    pub fn tagged(&self, accepts: impl Fn(Tags) -> bool) -> impl Iterator<Item = usize> {
        self.all_tags().enumerate().filter_map(move |(at, tags)| accepts(tags).then_some(at))
    }

    /// Those of each declaration, in order.
    pub fn all_tags(&self) -> impl Iterator<Item = Tags> {
        self.tags().iter().map(|&[name, scope, [low, high]]| {
            let (id, is_macro) = ([low & !MACRO_BIT, high], low & MACRO_BIT != 0);
            Tags { name, scope, id, is_macro }
        })
    }
}

impl Facts<Declarations> {
    /// In source order.
    pub fn macro_calls(&self) -> Vec<Mention> {
        let packed = &self.declarations.packed;
        match packed.mentions.is_empty() {
            true => self.mentions.macro_calls.clone(),
            false => packed.section::<Mentions>(&packed.mentions).expect(READABLE).macro_calls,
        }
    }
}

impl Index<usize> for Declarations {
    type Output = Declaration;

    fn index(&self, index: usize) -> &Declaration {
        let (block, index) = (self.block_of(index), index % BLOCK);
        block.entries[index]
            .1
            .get_or_init(|| read_declaration(block.bytes(index)).expect(READABLE).into())
    }
}
