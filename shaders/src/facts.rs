//! A prepared kernel with its analyses: what planning and writing both ask about.

use crate::analysis::{Alignment, Fences, Patterns, Uniformity, accessed_values};
use crate::capabilities::Capabilities;
use std::cell::RefCell;
use std::rc::Rc;
use warpcheck_ir::range::{Inductions, Ranges};
use warpcheck_ir::{Function, Inst, KernelBuffer, Matrix, Op, SpecialisedKernel, Type, Value};

pub struct Facts<'a> {
    pub kernel: &'a SpecialisedKernel,
    /// The kernel's function after `prepare`.
    pub function: &'a Function,
    pub adapter: &'a Capabilities,
    /// The size of the adapter's subgroups, or 1 if this kernel cannot use its subgroup ops.
    pub native_lanes: u32,
    /// Whether the shader may be [speculative](crate::Shader::is_speculative). Every loop must then be counted, so that
    /// wrong numbers cannot keep one from ending.
    pub may_speculate: bool,
    pub alignment: Alignment<'a>,
    pub ranges: Ranges<'a>,
    pub fences: Fences<'a>,
    uniformity: Uniformity,
    /// Computed on demand, and cached.
    patterns: RefCell<Patterns<'a>>,
}

impl<'a> Facts<'a> {
    pub fn new(kernel: &'a SpecialisedKernel, function: &'a Function, adapter: &'a Capabilities) -> Facts<'a> {
        let threads = kernel.geometry.threads();
        let is_uncounted_loop = |op: &Op| matches!(op, Op::Loop(op) if !Inductions::of(function, op).is_counted());
        Facts {
            kernel,
            function,
            adapter,
            native_lanes: adapter.subgroup_size.filter(|&size| threads.is_multiple_of(size)).unwrap_or(1),
            may_speculate: adapter.bf16_matrices && !function.body.any(&is_uncounted_loop),
            alignment: Alignment::of(function),
            ranges: Ranges::of(function, &kernel.geometry),
            fences: Fences::of(kernel, function),
            uniformity: Uniformity::of(kernel, function),
            patterns: RefCell::new(Patterns::of(function, kernel.geometry)),
        }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    /// The types of the elements of A, B and C.
    pub fn operand_types(&self, op: &Matrix) -> [Type; 3] {
        [op.a[0], op.b[0], op.c[0]].map(|value| self.type_of(value))
    }

    /// The number of threads in a workgroup.
    pub fn threads(&self) -> u32 {
        self.kernel.geometry.threads()
    }

    /// The size of the kernel's subgroups.
    pub fn lanes(&self) -> u32 {
        self.kernel.geometry.subgroup_size
    }

    /// Whether each of the kernel's subgroups lies within one of the adapter's.
    pub fn subgroups_are_native(&self) -> bool {
        self.native_lanes >= self.lanes().max(2)
    }

    pub fn is_non_negative(&self, value: Value) -> bool {
        self.ranges.get(value).min >= 0
    }

    /// The bits of `value` in each thread of a workgroup, if they follow from the thread's number alone.
    pub fn per_thread(&self, value: Value) -> Option<Rc<[u64]>> {
        self.patterns.borrow_mut().get(value)
    }

    /// Whether `inst` is a branch or a loop whose condition is not uniform.
    pub fn diverges(&self, inst: &Inst) -> bool {
        match &inst.op {
            Op::If(op) => self.uniformity.varies(op.condition),
            Op::Loop(op) => self.uniformity.varies(op.condition),
            _ => false,
        }
    }

    /// The number of the buffer that the constant `buffer` names.
    pub fn buffer_number(&self, buffer: Value) -> u32 {
        self.function.constant(buffer).expect("a prepared kernel names its buffers by constants") as u32
    }

    /// Its position among the kernel's buffers.
    pub fn buffer_position(&self, buffer: Value) -> usize {
        let position = self.kernel.buffers.iter().position(|&(number, _)| number == self.buffer_number(buffer));
        position.expect("a prepared kernel names its own buffers")
    }

    pub fn buffer(&self, buffer: Value) -> &'a KernelBuffer {
        let (_, described) = &self.kernel.buffers[self.buffer_position(buffer)];
        described
    }

    /// If `inst` accesses memory, the greatest power of two that divides both its offset and its size in bytes.
    pub fn granularity(&self, inst: &Inst) -> Option<u32> {
        let offset_alignment = self.alignment.bytes(inst.op.access()?.offset);
        let values = accessed_values(inst);
        let bytes = self.type_of(values[0]).bytes() * values.len() as u32;
        Some(offset_alignment.min(1 << bytes.trailing_zeros()))
    }
}
