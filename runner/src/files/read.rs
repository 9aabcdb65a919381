//! Reads text from a file or standard input, compressed or not, as people save and paste it.

use super::compiled::{refuse_assembly, refuse_binary};
use crate::diagnostic::{Error, Result, Source, count_lines, next_line_start};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

impl Source {
    /// The most bytes of text that a file may hold by default, after decompression.
    pub const SIZE_LIMIT: u64 = 2 << 30;

    /// Reads the file at `path`, or standard input for `-`. It may be compressed with gzip, xz or zstd.
    pub fn read(path: impl AsRef<Path>, size_limit: u64) -> Result<Source> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Source::from_reader("<stdin>", io::stdin().lock(), size_limit);
        }
        let file = File::open(path).map_err(|error| cannot_read(path, error))?;
        Source::from_reader(&path.to_string_lossy(), file, size_limit)
    }

    /// Like [`Source::read`], from any stream.
    pub fn from_reader(name: &str, reader: impl Read, size_limit: u64) -> Result<Source> {
        let text = decompress(reader, size_limit).and_then(decode);
        Ok(Source::new(name, text.map_err(|error| cannot_read(Path::new(name), error))?).unfenced())
    }

    /// The inside of a Markdown code fence, if there is one: the first that is marked as MLIR or LLVM IR, else the first.
    fn unfenced(self) -> Source {
        let text = self.text();
        let starts_line = |&at: &usize| text[..at].trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
        let fences: Vec<usize> = memchr::memmem::find_iter(text.as_bytes(), "```").filter(starts_line).collect();
        let is_marked_as_ir = |block: &&[usize]| {
            let opening_line = &text[block[0]..next_line_start(text, block[0])];
            opening_line.contains("mlir") || opening_line.contains("llvm")
        };
        let mut blocks = fences.chunks(2);
        let Some(block) = blocks.clone().find(is_marked_as_ir).or(blocks.next()) else { return self };
        let start = next_line_start(text, block[0]);
        let first_line = 1 + count_lines(&text[..start]);
        match block.get(1) {
            Some(&end) => self.slice(start..end, first_line),
            // A lone fence at the very end closes a block whose opening was not copied.
            None if text[start..].trim().is_empty() => self.slice(0..block[0], 1),
            None => self.slice(start..text.len(), first_line),
        }
    }
}

pub(crate) fn cannot_read(path: &Path, error: impl Into<Error>) -> Error {
    error.into().about(format_args!("cannot read `{}`", path.display()))
}

pub(super) fn too_large(size_limit: u64) -> Error {
    let message = format!("it holds more than the limit of {}", indicatif::HumanBytes(size_limit));
    Error::unsupported(message).hint("raise the limit with `--max-file-size`")
}

fn decompress(mut reader: impl Read, size_limit: u64) -> Result<Vec<u8>> {
    let mut magic = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut magic)?;
    let mut reader = BufReader::new(magic.as_slice().chain(reader));
    let mut bytes = Vec::new();
    let mut append = |reader: &mut dyn Read| {
        reader.take(size_limit.saturating_add(1) - bytes.len() as u64).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > size_limit {
            return Err(too_large(size_limit));
        }
        Ok(())
    };
    match magic[..] {
        [0x1F, 0x8B, ..] => append(&mut flate2::bufread::MultiGzDecoder::new(reader))?,
        [0xFD, b'7', b'z', b'X'] => append(&mut lzma_rust2::XzReader::new_mem_limit(reader, true, 1 << 20))?,
        [0x28, 0xB5, 0x2F, 0xFD] => {
            while !reader.fill_buf()?.is_empty() {
                append(&mut ruzstd::decoding::StreamingDecoder::new(&mut reader).map_err(io::Error::other)?)?;
            }
        }
        _ => append(&mut reader)?,
    }
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> Result<String> {
    refuse_binary(&bytes)?;
    let text = match encoding_rs::UTF_8.decode(&bytes).0 {
        // A log that was captured from a terminal has its colours.
        text if text.contains("\x1B[") => anstream::adapter::strip_str(&text).to_string(),
        text if text.contains('\r') && !text.contains('\n') => text.replace('\r', "\n"),
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).expect("it decoded as it stands"),
        text => text.into_owned(),
    };
    refuse_assembly(&text)?;
    Ok(text)
}
