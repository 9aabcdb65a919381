//! Reads what Triton's cache says of a kernel in the `.json` file beside its IR.

use super::Launch;
use crate::diagnostic::{Error, Result};
use serde::Deserialize;
use std::path::Path;
use warpcheck_ir::Target;
use warpcheck_mlir::TensorMapArgument;

const TRITON_EXTENSIONS: [&str; 3] = ["ttir", "ttgir", "llir"];

#[derive(Deserialize)]
pub(super) struct Metadata {
    target: Chip,
    shared: Option<u64>,
    global_scratch_size: Option<u64>,
    tensordesc_meta: Option<Vec<Descriptor>>,
}

#[derive(Deserialize)]
struct Chip {
    /// A number such as 90, or a name such as `gfx942`.
    arch: serde_json::Value,
    warp_size: u32,
}

#[derive(Deserialize)]
struct Descriptor {
    block_size: Vec<u32>,
    /// 0 to 3, for none and for 32, 64 and 128 bytes.
    #[serde(default)]
    swizzle: u32,
}

impl Metadata {
    pub fn beside(file: &Path) -> Result<Option<Metadata>> {
        let path = file.with_extension("json");
        let is_tritons = file.extension().is_some_and(|own| TRITON_EXTENSIONS.iter().any(|it| own == *it));
        if !is_tritons || !path.is_file() {
            return Ok(None);
        }
        let about = |error: Error| error.about(format_args!("Triton's metadata in `{}`", path.display()));
        let json = std::fs::read(&path).map_err(|error| about(error.into()))?;
        serde_json::from_slice(&json).map_err(|error| about(Error::invalid(error.to_string())))
    }

    /// `launch`, with what it leaves open taken from here.
    pub fn complete(&self, launch: &Launch) -> Launch {
        let chip = self.target.arch.as_str().map_or_else(|| format!("sm_{}", self.target.arch), str::to_owned);
        let tensor_map = |descriptor: &Descriptor| TensorMapArgument {
            box_sizes: descriptor.block_size.clone(),
            swizzle: if descriptor.swizzle == 0 { 0 } else { 16u32.wrapping_shl(descriptor.swizzle) },
            ..TensorMapArgument::default()
        };
        Launch {
            target: launch.target.or_else(|| Target::find(&chip)),
            subgroup_size: launch.subgroup_size.or(Some(self.target.warp_size)),
            shared_bytes: launch.shared_bytes.or(self.shared),
            scratch_bytes: launch.scratch_bytes.or(self.global_scratch_size),
            tensor_maps_in_order: self.tensordesc_meta.iter().flatten().map(tensor_map).collect(),
            ..launch.clone()
        }
    }
}
