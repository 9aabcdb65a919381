//! IREE's parameter archives, as `iree/schemas/parameter_archive.h` defines them. All fields are little-endian.
//!
//! A file is a list of archives. Each has a header that says where its three segments are: a table of entries, the
//! metadata that holds their names, and the storage that holds their bytes.

use super::{Contents, Entry, Input};
use crate::diagnostic::{Error, Result};

const HEADER_BYTES: u64 = 88;
const ENTRY_ALIGNMENT: u64 = 16;
const PATTERN_BYTES: usize = 16;

const SKIP: u32 = 0;
const SPLAT: u32 = 1;
const DATA: u32 = 2;
const EXTERNAL: u32 = 3;

pub fn index(file: &mut Input) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    // Tables and names may overlap, so a damaged file could otherwise list far more than it holds.
    let mut unread = file.length;
    let mut base = 0;
    loop {
        let header = Header::read(file, base)?;
        unread = unread.checked_sub(header.entries.length).ok_or_else(damaged)?;
        let table = file.bytes(header.entries.offset, header.entries.length)?;
        let mut position = 0;
        for _ in 0..header.entry_count {
            let mut fields = Fields(table.get(position..).ok_or_else(damaged)?);
            let size = fields.u64()?;
            if !(size_of::<u64>() as u64..=header.entries.length).contains(&size) {
                return Err(damaged());
            }
            if let Some(entry) = read_entry(file, &header, fields)? {
                unread = unread.checked_sub(entry.key.len() as u64).ok_or_else(damaged)?;
                entries.push(entry);
            }
            position += size.next_multiple_of(ENTRY_ALIGNMENT) as usize;
        }
        if header.next == 0 {
            return Ok(entries);
        }
        base = base.saturating_add(header.next);
    }
}

fn damaged() -> Error {
    Error::invalid("its table of parameters is cut off or damaged")
}

struct Header {
    /// From this header to the next, or 0.
    next: u64,
    entry_count: u64,
    /// Their offsets are from the start of the file.
    entries: Range,
    metadata: Range,
    storage: Range,
}

impl Header {
    fn read(file: &mut Input, base: u64) -> Result<Header> {
        let bytes = file.bytes(base, HEADER_BYTES)?;
        let mut fields = Fields(&bytes);
        if fields.take()? != *b"IRPA" {
            return Err(damaged());
        }
        let major_version = u16::from_le_bytes(fields.take()?);
        if major_version != 0 {
            return Err(Error::unsupported(format!(
                "it has version {major_version} of the format, and warpcheck reads version 0"
            )));
        }
        let _minor_version: [u8; 2] = fields.take()?;
        let _header_size = fields.u64()?;
        let next = fields.u64()?;
        let _flags = fields.u64()?;
        let entry_count = fields.u64()?;
        let rest = Range { offset: base, length: file.length - base };
        let entries = fields.range_in(rest)?;
        let metadata = fields.range_in(rest)?;
        let storage = fields.range_in(rest)?;
        Ok(Header { next, entry_count, entries, metadata, storage })
    }
}

/// Reads the `fields` that follow an entry's size. `None` for an entry that has been erased.
fn read_entry(file: &mut Input, header: &Header, mut fields: Fields) -> Result<Option<Entry>> {
    let kind = u32::from_le_bytes(fields.take()?);
    if kind == SKIP {
        return Ok(None);
    }
    let _flags = fields.u64()?;
    let name = fields.range_in(header.metadata)?;
    let _metadata = fields.range_in(header.metadata)?;
    let _alignment = fields.u64()?;
    let key = String::from_utf8_lossy(&file.bytes(name.offset, name.length)?).into_owned();
    match kind {
        SPLAT => {
            let length = fields.u64()?;
            let room: [u8; PATTERN_BYTES] = fields.take()?;
            let [pattern_length] = fields.take()?;
            let pattern =
                room.get(..pattern_length.into()).filter(|pattern| !pattern.is_empty()).ok_or_else(damaged)?;
            Ok(Some(Entry { key, length, contents: Contents::Splat(pattern.to_vec()) }))
        }
        DATA => {
            let Range { offset, length } = fields.range_in(header.storage)?;
            Ok(Some(Entry { key, length, contents: Contents::Stored(offset) }))
        }
        EXTERNAL => Err(Error::unsupported(format!("its parameter `{}` is in another file", key.escape_debug()))),
        _ => Err(damaged()),
    }
}

#[derive(Clone, Copy)]
struct Range {
    offset: u64,
    length: u64,
}

/// The fields of a packed struct that are still to be read.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk().ok_or_else(damaged)?;
        self.0 = rest;
        Ok(*field)
    }

    fn u64(&mut self) -> Result<u64> {
        self.take().map(u64::from_le_bytes)
    }

    /// An offset from the start of `outer` and a length, as a range of the file.
    fn range_in(&mut self, outer: Range) -> Result<Range> {
        let offset = self.u64()?;
        let length = self.u64()?;
        if length == 0 {
            return Ok(Range { offset: 0, length });
        }
        if offset.checked_add(length).is_none_or(|end| end > outer.length) {
            return Err(damaged());
        }
        Ok(Range { offset: outer.offset + offset, length })
    }
}
