//! Case folders: a kernel, its launch, its inputs and the values that it must give.

use crate::array::element_named;
use crate::files::{cannot_read, require_vacant, write_file, write_folder};
use crate::report::write_json;
use crate::{Array, Backend, Engine, Error, Execution, Expectation, Kernel, Key, Launch, Result, Run, Source, Spec};
use crate::{Target, Tolerance};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The newest version of `case.json`. Every release reads all earlier ones, and a file with no version is the first.
const VERSION: u32 = 1;
const MANIFEST: &str = "case.json";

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
    constants: Option<Vec<u32>>,
    backend: Backend,
    inputs: BTreeMap<u32, String>,
    expect: BTreeMap<String, Expected>,
}

#[derive(Serialize, Deserialize)]
struct Expected {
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
        let path = folder.join(MANIFEST);
        let text = Source::read(&path, Source::SIZE_LIMIT)?;
        Case::parse(folder, text.text()).map_err(|error| cannot_read(&path, error))
    }

    fn parse(folder: &Path, json: &str) -> Result<Case> {
        let invalid = |error: serde_json::Error| Error::invalid(error.to_string());
        let version = serde_json::from_str::<serde_json::Value>(json).map_err(invalid)?["version"].as_u64();
        if let Some(version) = version.filter(|&version| version > VERSION.into()) {
            let message = format!("the case has version {version}, and this warpcheck reads those up to {VERSION}");
            return Err(Error::unsupported(message).hint("install a newer warpcheck"));
        }
        let Manifest { function, target, grid, block, subgroup_size, constants, backend, inputs, expect, .. } =
            serde_json::from_str(json).map_err(invalid)?;
        let target = target.as_deref().map(Target::named).transpose()?;

        let spec = |text: &str| {
            let mut spec =
                if text.ends_with(".npy") && !text.contains('@') { Spec::Npy(text.into()) } else { text.parse()? };
            if let Some(path) = spec.path_mut() {
                *path = within(folder, path)?;
            }
            Ok::<_, Error>(spec)
        };
        let mut run = Run::default();
        for (number, text) in inputs {
            run.inputs.insert(number, spec(&text)?);
        }
        for (key, Expected { file, dtype, atol, rtol, signed_zeros }) in expect {
            let element = dtype.as_deref().and_then(element_named);
            let tolerance = Tolerance::given(atol, rtol).map(|tolerance| Tolerance { signed_zeros, ..tolerance });
            let expectation = Expectation { values: spec(&file)?, element, tolerance };
            run.expect.insert(key.parse()?, expectation);
        }

        let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
        files.sort();
        if files.is_empty() {
            return Err(Error::invalid("there is no .mlir file beside it"));
        }
        let launch = Launch { function, target, grid, block, subgroup_size, constants, ..Launch::default() };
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

    /// Fails if saving to `folder` would overwrite something. Long work asks this first.
    pub fn require_vacant(folder: &Path) -> Result<()> {
        require_vacant(folder)
    }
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
pub(crate) struct Recording<'a> {
    pub kernel: &'a Kernel,
    pub backend: Backend,
    pub arguments: &'a [Array],
    pub expected: Vec<(Key, &'a Array, Option<Tolerance>)>,
}

impl Recording<'_> {
    /// Writes the case as a new folder, whole or not at all.
    pub fn save(&self, folder: &Path) -> Result<()> {
        write_folder(folder, |draft| self.write(draft))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let Launch { function, target, grid, block, subgroup_size, constants, .. } = self.kernel.launch.clone();
        let target = target.map(|target| target.name.to_owned());
        let (version, backend) = (VERSION, self.backend);
        let mut manifest = Manifest {
            version,
            function,
            target,
            grid,
            block,
            subgroup_size,
            constants,
            backend,
            ..Manifest::default()
        };
        let save = |name: String, array: &Array| {
            if array.is_packed() {
                write_file(&folder.join(format!("{name}.bin")), &[array.bytes()])?;
                return Ok(format!("{}=@{name}.bin", array.type_name()));
            }
            array.save(folder.join(format!("{name}.npy"))).map(|()| format!("{name}.npy"))
        };
        for (parameter, array) in self.kernel.program.parameters.iter().zip(self.arguments) {
            let text = match array.shape() {
                _ if array.is_unwritten() => array.type_name(),
                [] if !array.value(0).is_nan() => array.to_string(),
                _ => save(format!("in{}", parameter.number), array)?,
            };
            manifest.inputs.insert(parameter.number, text);
        }
        // A file cannot say that an element was left alone, so such an output is not expected.
        for &(key, array, tolerance) in self.expected.iter().filter(|(_, array, _)| array.is_all_written()) {
            let file = save(if let Key::Argument(_) = key { format!("out{key}") } else { key.to_string() }, array)?;
            let (atol, rtol) = tolerance.map(|tolerance| (tolerance.atol, tolerance.rtol)).unzip();
            let signed_zeros = tolerance.is_some_and(|tolerance| tolerance.signed_zeros);
            manifest.expect.insert(
                key.to_string(),
                Expected { file, dtype: Some(array.element().to_string()), atol, rtol, signed_zeros },
            );
        }
        write_file(&folder.join("kernel.mlir"), &[self.kernel.source.text().as_bytes()])?;
        write_json(&folder.join(MANIFEST), &manifest)
    }
}

impl Engine {
    /// Saves a run as a case folder. It expects what `run` does, or else what a clean `execution` gave.
    pub fn save(&self, folder: &Path, kernel: &Kernel, run: &Run, execution: &Execution) -> Result<()> {
        let (recipe, given) = self.prepare(kernel, run)?;
        let mut expected: Vec<_> = given.iter().map(|(key, want)| (*key, want, run.expect[key].tolerance)).collect();
        if expected.is_empty() && execution.findings.is_empty() {
            let written = execution.outputs.iter().filter(|output| output.written);
            expected.extend(written.map(|output| (output.key, &output.array, None)));
        }
        Recording { kernel, backend: self.settings.backend, arguments: &recipe.arguments()?, expected }.save(folder)
    }
}
