//! Loads a kernel, and runs it in place.

use crate::argument::{self, Argument};
use crate::outcome::{self, Findings};
use crate::pool;
use crate::settings::Settings;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use warpcheck::{Case, Key, PlannedKernel, Run, Source};

#[pyclass(frozen)]
pub struct Kernel {
    pub lowered: Arc<warpcheck::Kernel>,
    /// Those that no thread is using. Two threads that run the kernel at once each get their own.
    idle_plans: Mutex<Vec<PlannedKernel>>,
}

/// The name of the element type, the shape and the bytes.
type ResultArray = (String, Vec<u64>, Vec<u8>);

#[pymethods]
impl Kernel {
    /// Without `text`, `name` is a file. `launch` has the fields of a `case.json`.
    #[new]
    fn new(py: Python, name: &str, text: Option<&str>, launch: &str) -> PyResult<Kernel> {
        let lowered = pool::run(py, |_| {
            let source = match text {
                Some(text) => Source::new(name, text),
                None => Source::read(name, Source::SIZE_LIMIT)?.part(None)?,
            };
            warpcheck::Kernel::new(source, &Case::parse_launch(launch)?)
        })?;
        Ok(Kernel { lowered: Arc::new(lowered), idle_plans: Mutex::default() })
    }

    #[getter]
    fn name(&self) -> &str {
        &self.lowered.program.name
    }

    /// The name of each parameter, and whether the kernel may write it.
    #[getter]
    fn parameters(&self) -> Vec<(&str, bool)> {
        self.lowered.program.parameters.iter().map(|parameter| (&*parameter.name, parameter.written)).collect()
    }

    /// Gives the findings, what was printed, and the results.
    fn run(
        &self,
        py: Python,
        arguments: Vec<Argument>,
        settings: &Settings,
    ) -> PyResult<(Findings, String, Vec<ResultArray>)> {
        pool::run(py, |interrupt| {
            let parameters = &self.lowered.program.parameters;
            let arrays = arguments.iter().enumerate().map(|(index, argument)| argument.to_array(parameters.get(index)));
            let arrays = arrays.collect::<Result<_, _>>()?;
            let idle = self.idle_plans.lock().expect("no thread panics").pop();
            let mut planned = idle.unwrap_or_else(|| PlannedKernel::new(self.lowered.clone()));
            let execution = planned.execute(arrays, &settings.sim(interrupt))?;
            self.idle_plans.lock().expect("no thread panics").push(planned);

            for (argument, output) in arguments.iter().zip(&execution.outputs).filter(|(_, output)| output.written) {
                if let Argument::Memory(memory) = argument {
                    memory.update(&output.array).map_err(|error| error.about(&output.name))?;
                }
            }
            let results = execution.outputs.iter().filter(|output| matches!(output.key, Key::Result(_)));
            let results = results.map(|output| &output.array);
            let results =
                results.map(|array| (array.element().to_string(), array.shape().into(), array.bytes().into()));
            Ok((outcome::findings(&execution.findings), execution.printed.clone(), results.collect()))
        })
    }

    /// Writes a case folder for a run on copies of `inputs`.
    fn save(&self, py: Python, folder: PathBuf, inputs: BTreeMap<u32, Argument>, settings: &Settings) -> PyResult<()> {
        pool::run(py, |interrupt| {
            let engine = settings.engine(interrupt);
            let run = Run { inputs: argument::inputs(&inputs, Some(&self.lowered))?, ..Run::default() };
            let execution = engine.run(&self.lowered, &run)?;
            engine.save(&folder, &self.lowered, &run, &execution)
        })
    }
}
