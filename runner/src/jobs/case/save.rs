//! Writes case folders.

use super::manifest::{Manifest, ManifestExpectation};
use crate::array::Array;
use crate::diagnostic::Result;
use crate::engine::{Backend, Engine, Execution};
use crate::files::{CASE_MANIFEST, save_parameters, write_file, write_folder, write_json};
use crate::jobs::run::{PreparedRun, Run};
use crate::kernel::{Kernel, Key};
use crate::numerics::Tolerance;
use std::collections::BTreeMap;
use std::path::Path;
use warpcheck_ir::Parameter;

/// All that a case folder holds, to be written.
pub(crate) struct CaseContents<'a> {
    pub kernel: &'a Kernel,
    pub backend: Backend,
    pub arguments: &'a [Array],
    pub expected: Vec<ExpectedOutput<'a>>,
}

pub(crate) struct ExpectedOutput<'a> {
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
        let mut manifest = Manifest::of(self.kernel);
        manifest.backend = self.backend;
        manifest.inputs = self.save_inputs(folder)?;
        for (number, (scope, weights)) in self.kernel.launch.parameters.iter().enumerate() {
            let file = format!("parameters{number}.safetensors");
            save_parameters(&folder.join(&file), weights)?;
            manifest.parameters.insert(scope.clone(), file);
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
        let extension = self.kernel.source.extension();
        write_file(&folder.join(format!("kernel.{extension}")), &[self.kernel.source.text().as_bytes()])?;
        write_json(&folder.join(CASE_MANIFEST), &manifest)
    }

    /// Writes the arguments that need a file, and returns the text of each argument as `--input` would take it.
    fn save_inputs(&self, folder: &Path) -> Result<BTreeMap<u32, String>> {
        let mut inputs = BTreeMap::new();
        let mut struct_fields: BTreeMap<u32, Vec<String>> = BTreeMap::new();
        for (parameter, array) in self.kernel.program.parameters.iter().zip(self.arguments) {
            let spec = match array.shape() {
                _ if array.is_unwritten() => array.type_name(),
                // Text would lose a NaN's payload.
                [] if !array.value(0).is_nan() => array.to_string(),
                _ => save_array(folder, &format!("in{}", Key::Argument(parameter.number)), array)?,
            };
            match Parameter::split_number(parameter.number) {
                (argument, Some(_)) => struct_fields.entry(argument).or_default().push(spec),
                (argument, None) => _ = inputs.insert(argument, spec),
            }
        }
        for (argument, fields) in struct_fields {
            inputs.insert(argument, format!("{{{}}}", fields.join(", ")));
        }
        Ok(inputs)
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
