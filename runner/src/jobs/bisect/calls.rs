//! Records what a program's host code passes to each kernel, so that the kernel can be run by itself on the same.

use super::iree;
use super::versions::Versions;
use crate::array::Array;
use crate::diagnostic::Result;
use crate::engine::{DispatchEvent, without_checks};
use crate::inputs::InputPlan;
use crate::kernel::{Kernel, Launch, declared_type};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use warpcheck_ir::{Parameter, Type};

/// The most calls of one kernel that are kept. They differ in their push constants or their workload.
const MAX_CALLS: usize = 4;

/// One dispatch of a kernel.
pub(super) struct Call {
    pub constants: Vec<u32>,
    workload: Vec<i64>,
    /// The bytes of each binding when the kernel starts.
    bindings: Vec<Arc<Vec<u8>>>,
}

/// By the name of the kernel, in the order in which they happened.
#[derive(Default)]
pub(super) struct Calls(FxHashMap<String, Vec<Call>>);

impl Calls {
    /// Runs a program on the arguments of `plan`. It takes the earliest version in which the kernels' interfaces are
    /// fixed, where a fault in code generation cannot yet spoil what a later kernel is passed.
    pub fn record(program: &Versions, plan: &InputPlan) -> Calls {
        let launch = Launch { traces_dispatches: true, ..program.launch.clone() };
        let options = without_checks(&program.engine.settings.sim);
        let record = |kernel: Kernel| -> Result<Calls> {
            let mut calls = Calls::default();
            kernel.trace(plan.arguments()?, &options, &mut |event| calls.add(event))?;
            Ok(calls)
        };
        let mut fixed = program.history.versions.iter().filter(|text| text.contains(iree::INTERFACE_OP));
        fixed.find_map(|text| program.lower(text, &launch).and_then(record).ok()).unwrap_or_default()
    }

    pub fn of(&self, kernel: &str) -> &[Call] {
        self.0.get(kernel).map_or(&[], Vec::as_slice)
    }

    pub fn extend(&mut self, other: Calls) {
        for (kernel, calls) in other.0 {
            self.0.entry(kernel).or_default().extend(calls);
        }
    }

    fn add(&mut self, mut event: DispatchEvent) {
        let earlier = self.of(event.kernel);
        let is_repeat = earlier.iter().any(|call| call.constants == event.constants && call.workload == event.workload);
        if event.has_run || is_repeat || earlier.len() == MAX_CALLS {
            return;
        }
        let bindings = (0..event.bindings.len()).map(|ordinal| self.shared(event.read(ordinal))).collect();
        let call = Call { constants: event.constants, workload: event.workload, bindings };
        self.0.entry(event.kernel.to_owned()).or_default().push(call);
    }

    /// IREE binds all of a model's weights to each kernel, so equal bytes are kept once.
    fn shared(&self, bytes: Vec<u8>) -> Arc<Vec<u8>> {
        let mut kept = self.0.values().flatten().flat_map(|call| &call.bindings);
        kept.find(|kept| ***kept == bytes).cloned().unwrap_or_else(|| Arc::new(bytes))
    }
}

impl Call {
    pub fn launch(&self, launch: Launch) -> Launch {
        Launch { constants: Some(self.constants.clone()), workload: Some(self.workload.clone()), ..launch }
    }

    /// The arguments of a version of the kernel. Nothing unless they are all bindings of known types.
    pub fn arguments(&self, kernel: &Kernel) -> Option<Vec<Array>> {
        let argument = |parameter: &Parameter| {
            let bytes = self.bindings.get(parameter.number as usize)?;
            let Some(view) = declared_type(&parameter.kind) else {
                let is_unused = !parameter.read && !parameter.written;
                return is_unused.then(|| Array::placeholder(Type::I8, &[0]));
            };
            let unwritten = Array::unwritten(view.element, &view.shape).and_then(Array::packed).ok()?;
            if !parameter.read {
                return Some(unwritten);
            }
            let viewed = bytes.get(..unwritten.bytes().len())?;
            Some(Array::of_bytes(Type::I8, viewed).reinterpreted(view.element, view.shape, true))
        };
        kernel.program.parameters.iter().map(argument).collect()
    }
}
