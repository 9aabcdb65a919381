//! The `.safetensors` format: the length of a JSON header, the header, and the bytes that it gives offsets in.

use super::{Contents, Entry, Input};
use crate::diagnostic::{Error, Result};
use crate::files::write_file;
use serde_json::{Map, Value, json};
use std::path::Path;
use warpcheck_mlir::ParameterScope;

const LENGTH_BYTES: u64 = 8;

pub fn index(file: &mut Input) -> Result<Vec<Entry>> {
    let header_length = u64::from_le_bytes(file.bytes(0, LENGTH_BYTES)?[..].try_into().expect("that many were read"));
    let header = file.bytes(LENGTH_BYTES, header_length)?;
    let mut tensors: Map<String, Value> =
        serde_json::from_slice(&header).map_err(|error| Error::invalid(format!("its header is not valid: {error}")))?;
    tensors.remove("__metadata__");
    let entry = |(key, tensor): (String, Value)| {
        let offsets = &tensor["data_offsets"];
        match (offsets[0].as_u64(), offsets[1].as_u64()) {
            (Some(start), Some(end)) if start <= end => {
                let offset = start.saturating_add(LENGTH_BYTES + header_length);
                Ok(Entry { key, length: end - start, contents: Contents::Stored(offset) })
            }
            _ => Err(Error::invalid(format!("the tensor `{}` has no valid `data_offsets`", key.escape_debug()))),
        }
    };
    tensors.into_iter().map(entry).collect()
}

/// Writes each parameter as an array of bytes.
pub fn save(path: &Path, scope: &ParameterScope) -> Result<()> {
    let mut tensors = Map::new();
    let mut start = 0;
    for (key, bytes) in &scope.0 {
        let end = start + bytes.len();
        tensors.insert(key.clone(), json!({"dtype": "U8", "shape": [bytes.len()], "data_offsets": [start, end]}));
        start = end;
    }
    let header = Value::Object(tensors).to_string();
    let header_length = (header.len() as u64).to_le_bytes();
    let mut pieces = vec![&header_length[..], header.as_bytes()];
    pieces.extend(scope.0.values().map(|bytes| &bytes[..]));
    write_file(path, &pieces)
}
