//! Case folders: a kernel, its launch, its inputs and the values that it must give.

use super::run::{Expectation, PreparedRun, Run};
use crate::array::{Array, Spec, element_named};
use crate::diagnostic::{Error, Result, Source};
use crate::engine::{Backend, Engine, Execution};
use crate::files::{CASE_MANIFEST, cannot_read, is_ir_file, require_vacant, write_file, write_folder, write_json};
use crate::files::{ParameterFile, save_parameters};
use crate::inputs::{describe_inputs, parse_input};
use crate::kernel::{Kernel, Key, Launch};
use crate::numerics::Tolerance;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use warpcheck_ir::{Parameter, Target};
use warpcheck_mlir::{TensorMapArgument, TensorMapLayout, View};

/// The newest version of `case.json`. Every release reads all earlier ones, and a file with no version is the first.
const VERSION: u32 = 2;

/// A case folder, as read.
#[derive(Clone, Debug)]
pub struct Case {
    /// Each of them must give the expected values.
    pub files: Vec<PathBuf>,
    pub launch: Launch,
    pub run: Run,
    /// The back end that it was saved from.
    pub backend: Backend,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Manifest {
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
    parameters: BTreeMap<String, String>,
    backend: Backend,
    inputs: BTreeMap<u32, String>,
    expect: BTreeMap<String, ManifestExpectation>,
}

impl Manifest {
    /// The first version that has all its fields. An older release would pass over the others, and misread the case.
    fn least_version(&self) -> u32 {
        let has_sizes = self.shared_bytes.is_some() || self.scratch_bytes.is_some();
        let has_pointers = !self.tensor_maps.is_empty() || !self.views.is_empty() || !self.host_addresses.is_empty();
        if has_sizes || has_pointers { 2 } else { 1 }
    }

    fn into_launch(self) -> Result<Launch> {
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
struct ManifestExpectation {
    file: String,
    dtype: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    atol: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rtol: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    signed_zeros: bool,
}

impl Case {
    pub fn load(folder: impl AsRef<Path>) -> Result<Case> {
        let folder = folder.as_ref();
        let path = folder.join(CASE_MANIFEST);
        let text = Source::read(&path, Source::SIZE_LIMIT)?;
        Case::parse(folder, text.text()).map_err(|error| cannot_read(&path, error))
    }

    /// The launch that the fields of a `case.json` state.
    pub fn parse_launch(json: &str) -> Result<Launch> {
        serde_json::from_str::<Manifest>(json).map_err(invalid)?.into_launch()
    }

    fn parse(folder: &Path, json: &str) -> Result<Case> {
        let version = serde_json::from_str::<serde_json::Value>(json).map_err(invalid)?["version"].as_u64();
        if let Some(version) = version.filter(|&version| version > VERSION.into()) {
            let message = format!("the case has version {version}, and this warpcheck reads those up to {VERSION}");
            return Err(Error::unsupported(message).hint("install a newer warpcheck"));
        }
        let Manifest { parameters, backend, inputs, expect, .. } = serde_json::from_str(json).map_err(invalid)?;

        let mut run = Run::default();
        for (number, text) in inputs {
            run.inputs.extend(parse_input(number, &text, |text| parse_spec(folder, text))?);
        }
        for (key, ManifestExpectation { file, dtype, atol, rtol, signed_zeros }) in expect {
            let element = dtype.as_deref().and_then(element_named);
            let tolerance = Tolerance::given(atol, rtol).map(|tolerance| Tolerance { signed_zeros, ..tolerance });
            let expectation = Expectation { values: parse_spec(folder, &file)?, element, tolerance };
            run.expect.insert(key.parse()?, expectation);
        }

        let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|path| is_ir_file(path));
        files.sort();
        if files.is_empty() {
            return Err(Error::invalid("there is no file of IR beside it"));
        }
        let mut launch = Case::parse_launch(json)?;
        describe_inputs(&mut launch, &run.inputs);
        for (scope, file) in parameters {
            ParameterFile::read(within(folder, file.as_ref())?, ParameterFile::SIZE_LIMIT)?.add_to(&mut launch, &scope);
        }
        Ok(Case { files, launch, run, backend })
    }

    /// The launch for one of the files. Where there are several, one that maps its own workgroups keeps its sizes.
    pub fn launch_for(&self, source: &Source) -> Launch {
        let states_launch = ["workgroup_mapping", "executable.export"].iter().any(|word| source.text().contains(word));
        if self.files.len() > 1 && states_launch {
            return Launch { grid: None, block: None, subgroup_size: None, ..self.launch.clone() };
        }
        self.launch.clone()
    }

    /// Fails if saving to `folder` would overwrite something. Call it before long work.
    pub fn require_vacant(folder: &Path) -> Result<()> {
        require_vacant(folder)
    }
}

/// In a case, the name of a `.npy` file needs no `@`.
fn parse_spec(folder: &Path, text: &str) -> Result<Spec> {
    let mut spec = if text.ends_with(".npy") && !text.contains('@') { Spec::Npy(text.into()) } else { text.parse()? };
    if let Some(path) = spec.path_mut() {
        *path = within(folder, path)?;
    }
    Ok(spec)
}

/// A case may come from a stranger, so it names no file outside its folder.
fn within(folder: &Path, name: &Path) -> Result<PathBuf> {
    use std::path::Component::{CurDir, Normal};
    if name.components().all(|component| matches!(component, Normal(_) | CurDir)) {
        return Ok(folder.join(name));
    }
    Err(Error::invalid(format!("`{}` is outside the case's folder", name.display())))
}

/// All that a case folder holds, to be written.
pub(super) struct CaseContents<'a> {
    pub kernel: &'a Kernel,
    pub backend: Backend,
    pub arguments: &'a [Array],
    pub expected: Vec<ExpectedOutput<'a>>,
}

pub(super) struct ExpectedOutput<'a> {
    pub key: Key,
    pub array: &'a Array,
    pub tolerance: Option<Tolerance>,
}

impl CaseContents<'_> {
    /// Writes the case as a new folder, whole or not at all.
    pub fn save(&self, folder: &Path) -> Result<()> {
        write_folder(folder, |draft| self.write(draft))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let launch = self.kernel.launch.clone();
        let extension = self.kernel.source.extension();
        let needs_second_version = extension != "mlir" || !launch.aggregates.is_empty();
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
            backend: self.backend,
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
        manifest.version = if needs_second_version { 2 } else { manifest.least_version() };
        for (number, (scope, weights)) in launch.parameters.into_iter().enumerate() {
            let file = format!("parameters{number}.safetensors");
            save_parameters(&folder.join(&file), &weights)?;
            manifest.parameters.insert(scope, file);
        }
        for (parameter, array) in self.kernel.program.parameters.iter().zip(self.arguments) {
            let spec = match array.shape() {
                _ if array.is_unwritten() => array.type_name(),
                // Text would lose a NaN's payload.
                [] if !array.value(0).is_nan() => array.to_string(),
                _ => save_array(folder, &format!("in{}", Key::Argument(parameter.number)), array)?,
            };
            let (argument, field) = Parameter::split_number(parameter.number);
            let earlier = manifest.inputs.get(&argument).map(|fields| fields.replace('}', ", "));
            let spec = if field.is_some() { format!("{}{spec}}}", earlier.as_deref().unwrap_or("{")) } else { spec };
            manifest.inputs.insert(argument, spec);
        }
        for &ExpectedOutput { key, array, tolerance } in &self.expected {
            // A file cannot say that an element was left unwritten.
            if !array.is_all_written() {
                continue;
            }
            let name = if let Key::Argument(_) = key { format!("out{key}") } else { key.to_string() };
            let expectation = ManifestExpectation {
                file: save_array(folder, &name, array)?,
                dtype: Some(array.element().to_string()),
                atol: tolerance.map(|tolerance| tolerance.atol),
                rtol: tolerance.map(|tolerance| tolerance.rtol),
                signed_zeros: tolerance.is_some_and(|tolerance| tolerance.signed_zeros),
            };
            manifest.expect.insert(key.to_string(), expectation);
        }
        write_file(&folder.join(format!("kernel.{extension}")), &[self.kernel.source.text().as_bytes()])?;
        write_json(&folder.join(CASE_MANIFEST), &manifest)
    }
}

/// Writes `array` into `folder`, and returns how the manifest names it.
fn save_array(folder: &Path, name: &str, array: &Array) -> Result<String> {
    if array.is_packed() {
        write_file(&folder.join(format!("{name}.bin")), &[array.bytes()])?;
        return Ok(format!("{}=@{name}.bin", array.type_name()));
    }
    let file = format!("{name}.npy");
    array.save(folder.join(&file))?;
    Ok(file)
}

impl Engine {
    /// Saves a run as a case folder. It expects what `run` does, or else what a clean `execution` gave.
    pub fn save(&self, folder: &Path, kernel: &Kernel, run: &Run, execution: &Execution) -> Result<()> {
        let PreparedRun { guess, expected: given } = self.prepare(kernel, run)?;
        let plan = guess.plan();
        let mut expected = Vec::new();
        for (&key, array) in &given {
            expected.push(ExpectedOutput { key, array, tolerance: run.expect[&key].tolerance });
        }
        if given.is_empty() && execution.findings.is_empty() {
            for output in execution.outputs.iter().filter(|output| output.written) {
                expected.push(ExpectedOutput { key: output.key, array: &output.array, tolerance: None });
            }
        }
        CaseContents { kernel: plan.kernel, backend: self.settings.backend, arguments: &plan.arguments()?, expected }
            .save(folder)
    }
}
