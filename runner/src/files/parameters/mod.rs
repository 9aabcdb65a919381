//! Files of IREE's parameters, which are a model's weights by name.

mod irpa;
mod safetensors;

pub(crate) use safetensors::save as save_parameters;

use super::cannot_read;
use crate::diagnostic::{Error, Result};

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use warpcheck_mlir::{Options, ParameterScope};

/// The weights in an `.irpa` or a `.safetensors` file.
pub struct ParameterFile(ParameterScope);

/// What a file's index says of one parameter.
struct Entry {
    key: String,
    length: u64,
    contents: Contents,
}

enum Contents {
    /// The bytes at this offset of the file.
    Stored(u64),
    /// Copies of a pattern.
    Splat(Vec<u8>),
}

impl ParameterFile {
    /// The most bytes of weights that a file may hold by default.
    pub const SIZE_LIMIT: u64 = 16 << 30;

    pub fn read(path: impl AsRef<Path>, size_limit: u64) -> Result<ParameterFile> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| cannot_read(path, error))?;
        ParameterFile::from_reader(file, size_limit).map_err(|error| cannot_read(path, error))
    }

    /// Like [`ParameterFile::read`], from any stream. The format is known from the content.
    pub fn from_reader(mut reader: impl Read + Seek, size_limit: u64) -> Result<ParameterFile> {
        let length = reader.seek(SeekFrom::End(0))?;
        let mut file = Input { reader: &mut reader, length };
        let entries = match &file.bytes(0, length.min(9))?[..] {
            [b'I', b'R', b'P', b'A', ..] => irpa::index(&mut file)?,
            [_, _, _, _, _, _, _, _, b'{'] => safetensors::index(&mut file)?,
            _ => {
                return Err(Error::invalid("it is neither an .irpa nor a .safetensors file")
                    .hint("iree-convert-parameters makes an .irpa file of other formats"));
            }
        };
        if entries.iter().fold(0u64, |total, entry| total.saturating_add(entry.length)) > size_limit {
            let message = format!("its weights take more than the limit of {}", indicatif::HumanBytes(size_limit));
            return Err(Error::unsupported(message).hint("raise the limit with `--max-file-size`"));
        }
        let mut scope = ParameterScope::default();
        for Entry { key, length, contents } in entries {
            let bytes = match contents {
                Contents::Stored(offset) => file.bytes(offset, length)?,
                Contents::Splat(pattern) => (0..length as usize).map(|i| pattern[i % pattern.len()]).collect(),
            };
            scope.0.entry(key).or_insert(bytes);
        }
        Ok(ParameterFile(scope))
    }

    /// Adds its weights to those of `scope`. As in IREE, the first file that has a key decides its value.
    pub fn add_to(self, launch: &mut Options, scope: &str) {
        let known = Arc::make_mut(launch.parameters.entry(scope.to_owned()).or_default());
        for (key, bytes) in self.0.0 {
            known.0.entry(key).or_insert(bytes);
        }
    }
}

trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

struct Input<'a> {
    reader: &'a mut dyn ReadSeek,
    length: u64,
}

impl Input<'_> {
    fn bytes(&mut self, offset: u64, length: u64) -> Result<Arc<[u8]>> {
        if offset.checked_add(length).is_none_or(|end| end > self.length) {
            return Err(Error::invalid(format!(
                "it is cut off or damaged: it has no {length} bytes at offset {offset}"
            )));
        }
        let mut bytes: Arc<[u8]> = std::iter::repeat_n(0, length as usize).collect();
        self.reader.seek(SeekFrom::Start(offset))?;
        self.reader.read_exact(Arc::get_mut(&mut bytes).expect("it is not shared yet"))?;
        Ok(bytes)
    }
}
