//! Case folders: a kernel, its launch, its inputs and the values that it must give. This module reads them.

mod manifest;
mod save;

pub(super) use save::{CaseContents, ExpectedOutput};

use super::run::{Expectation, Run};
use crate::array::{Spec, element_named};
use crate::diagnostic::{Error, Result, Source};
use crate::engine::Backend;
use crate::files::{CASE_MANIFEST, ParameterFile, cannot_read, is_ir_file, require_vacant};
use crate::inputs::{describe_inputs, parse_input};
use crate::kernel::Launch;
use crate::numerics::Tolerance;
use manifest::{Manifest, ManifestExpectation};
use std::fs;
use std::path::{Path, PathBuf};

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

impl Case {
    pub fn load(folder: impl AsRef<Path>) -> Result<Case> {
        let folder = folder.as_ref();
        let path = folder.join(CASE_MANIFEST);
        let text = Source::read(&path, Source::SIZE_LIMIT)?;
        Case::parse(folder, text.text()).map_err(|error| cannot_read(&path, error))
    }

    /// The launch that the fields of a `case.json` state.
    pub fn parse_launch(json: &str) -> Result<Launch> {
        Manifest::parse(json)?.into_launch()
    }

    fn parse(folder: &Path, json: &str) -> Result<Case> {
        let Manifest { parameters, backend, inputs, expect, .. } = Manifest::parse(json)?;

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

    /// The launch for one of the files. In a case of several files, one whose IR states its own grid and block keeps
    /// them.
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

/// The path of a file that a case names. A case may be untrusted, so the file must be inside its folder.
fn within(folder: &Path, name: &Path) -> Result<PathBuf> {
    use std::path::Component::{CurDir, Normal};
    if name.components().all(|component| matches!(component, Normal(_) | CurDir)) {
        return Ok(folder.join(name));
    }
    Err(Error::invalid(format!("`{}` is outside the case's folder", name.display())))
}
