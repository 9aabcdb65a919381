//! The format of `case.json`.

use crate::diagnostic::{Error, Result};
use crate::engine::Backend;
use crate::kernel::{Kernel, Launch};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;
use warpcheck_ir::Target;
use warpcheck_mlir::{TensorMapArgument, TensorMapLayout, View};

/// The newest version of `case.json`. Every release reads all earlier ones, and a file with no version is the first.
const VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subgroup_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shared_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scratch_bytes: Option<u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    tensor_maps: BTreeMap<u32, ManifestTensorMap>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    views: BTreeMap<u32, ManifestView>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    host_addresses: BTreeMap<u32, Range<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    constants: Option<Vec<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workload: Option<Vec<i64>>,
    /// The file of each scope of IREE's parameters.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, String>,
    pub backend: Backend,
    pub inputs: BTreeMap<u32, String>,
    pub expect: BTreeMap<String, ManifestExpectation>,
}

impl Manifest {
    pub fn parse(json: &str) -> Result<Manifest> {
        // The version is read first, since the other fields of a later version may not parse.
        let version = serde_json::from_str::<serde_json::Value>(json).map_err(invalid)?["version"].as_u64();
        if let Some(version) = version.filter(|&version| version > VERSION.into()) {
            let message = format!("the case has version {version}, and this warpcheck reads those up to {VERSION}");
            return Err(Error::unsupported(message).hint("install a newer warpcheck"));
        }
        serde_json::from_str(json).map_err(invalid)
    }

    /// The launch of `kernel`, with no arrays or weights yet.
    pub fn of(kernel: &Kernel) -> Manifest {
        let launch = kernel.launch.clone();
        let mut manifest = Manifest {
            function: launch.function,
            target: launch.target.map(|target| target.name.to_owned()),
            grid: launch.grid,
            block: launch.block,
            subgroup_size: launch.subgroup_size,
            shared_bytes: launch.shared_bytes,
            scratch_bytes: launch.scratch_bytes,
            host_addresses: launch.host_addresses,
            constants: launch.constants,
            workload: launch.workload,
            version: lowest_version(kernel),
            ..Manifest::default()
        };
        for (number, TensorMapArgument { box_sizes, swizzle, fills_with_nan, layout }) in launch.tensor_maps {
            let layout =
                layout.map(|TensorMapLayout { element, sizes, strides }| ManifestLayout { element, sizes, strides });
            manifest.tensor_maps.insert(number, ManifestTensorMap { box_sizes, swizzle, fills_with_nan, layout });
        }
        for (number, View { argument, offset }) in launch.views {
            manifest.views.insert(number, ManifestView { argument, offset });
        }
        manifest
    }

    pub fn into_launch(self) -> Result<Launch> {
        let mut launch = Launch {
            function: self.function,
            target: self.target.as_deref().map(Target::named).transpose()?,
            grid: self.grid,
            block: self.block,
            subgroup_size: self.subgroup_size,
            shared_bytes: self.shared_bytes,
            scratch_bytes: self.scratch_bytes,
            host_addresses: self.host_addresses,
            constants: self.constants,
            workload: self.workload,
            ..Launch::default()
        };
        for (number, ManifestTensorMap { box_sizes, swizzle, fills_with_nan, layout }) in self.tensor_maps {
            let layout =
                layout.map(|ManifestLayout { element, sizes, strides }| TensorMapLayout { element, sizes, strides });
            launch.tensor_maps.insert(number, TensorMapArgument { box_sizes, swizzle, fills_with_nan, layout });
        }
        for (number, ManifestView { argument, offset }) in self.views {
            launch.views.insert(number, View { argument, offset });
        }
        Ok(launch)
    }
}

/// The lowest version that has all that a case of `kernel` needs. An older release ignores fields that it does not
/// know, so only the version keeps it from misreading the case.
fn lowest_version(kernel: &Kernel) -> u32 {
    let launch = &kernel.launch;
    let is_llvm_ir = warpcheck_mlir::is_llvm_ir(kernel.source.text());
    let has_sizes = launch.shared_bytes.is_some() || launch.scratch_bytes.is_some();
    let has_pointers = !launch.tensor_maps.is_empty() || !launch.views.is_empty() || !launch.host_addresses.is_empty();
    if is_llvm_ir || has_sizes || has_pointers || !launch.aggregates.is_empty() { 2 } else { 1 }
}

fn invalid(error: serde_json::Error) -> Error {
    Error::invalid(error.to_string())
}

#[derive(Serialize, Deserialize)]
struct ManifestTensorMap {
    #[serde(rename = "box")]
    box_sizes: Vec<u32>,
    #[serde(default)]
    swizzle: u32,
    #[serde(default, rename = "nan", skip_serializing_if = "std::ops::Not::not")]
    fills_with_nan: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<ManifestLayout>,
}

#[derive(Serialize, Deserialize)]
struct ManifestLayout {
    element: u32,
    sizes: Vec<u64>,
    strides: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct ManifestView {
    argument: u32,
    offset: u64,
}

#[derive(Serialize, Deserialize)]
pub struct ManifestExpectation {
    pub file: String,
    pub dtype: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub atol: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rtol: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub signed_zeros: bool,
}
