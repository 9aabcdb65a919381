//! Turns a prepared function into the text of a shader.

mod buffers;
mod control;
mod expr;
mod memory;
mod report;
mod source;
mod subgroup;
mod types;

pub use expr::resized_float;
pub use memory::field;
pub use types::Held;

use crate::analysis::{Alignment, Fences, Patterns, Uniformity};
use crate::code::{Code, quoted};
use crate::layout::{Layout, Place};
use crate::library::{Library, Linked};
use crate::matrix::Matrices;
use crate::{Capabilities, Log, Shader};
use rustc_hash::FxHashMap;
use source::Source;
use warpcheck_ir::range::Ranges;
use warpcheck_ir::{Block, Error, Fenced, Function, Inst, Op, Result, SpecialisedKernel, Value};

pub struct Writer<'a> {
    pub kernel: &'a SpecialisedKernel,
    pub function: &'a Function,
    pub adapter: &'a Capabilities,
    pub code: Code,
    pub library: Library,
    pub alignment: Alignment<'a>,
    pub uniformity: Uniformity,
    pub patterns: Patterns<'a>,
    pub matrices: Matrices,
    /// Where each buffer lies.
    pub places: FxHashMap<Value, Place>,
    ranges: Ranges<'a>,
    fences: Fences<'a>,
    source: Source<'a>,
    log: Log,
    /// How many neighbouring threads the adapter's own subgroup ops reach.
    pub native_lanes: u32,
    /// In code that threads run in lockstep, the name of whether this thread counts as running it.
    on: Option<String>,
    /// For a narrow value that was loaded, the word that it came in and its position there.
    loaded_in: FxHashMap<Value, (String, u32)>,
    /// Whether some of the kernel's workgroup memory lies in scratch.
    spills: bool,
}

impl<'a> Writer<'a> {
    pub fn new(
        kernel: &'a SpecialisedKernel,
        function: &'a Function,
        adapter: &'a Capabilities,
        source: &'a str,
    ) -> Writer<'a> {
        let threads = kernel.geometry.threads();
        Writer {
            kernel,
            function,
            adapter,
            code: Code::default(),
            library: Library::new(adapter),
            alignment: Alignment::of(function),
            uniformity: Uniformity::of(kernel, function),
            patterns: Patterns::of(function, kernel.geometry),
            matrices: Matrices::default(),
            places: FxHashMap::default(),
            ranges: Ranges::of(function, &kernel.geometry),
            fences: Fences::of(kernel, function),
            source: Source::new(source),
            log: Log::default(),
            native_lanes: adapter.subgroup_size.filter(|&size| threads.is_multiple_of(size)).unwrap_or(1),
            on: None,
            loaded_in: FxHashMap::default(),
            spills: false,
        }
    }

    pub fn shader(mut self, workgroups: u32) -> Result<Shader> {
        let threads = self.kernel.geometry.threads();
        let votes = self.takes_workgroup_votes();
        let reserved = if votes { 32 } else { 0 } + if self.uses_board() { 8 * u64::from(threads) + 32 } else { 0 };
        let mut layout = Layout::new(self.adapter, threads, reserved);
        self.plan_matrices(&mut layout);
        self.place_buffers(&mut layout)?;
        self.library.add(format!("const THREADS = {threads}u;"));

        if votes {
            self.code.line("clear_votes();");
        }
        self.block(&self.function.body);
        let body = std::mem::take(&mut self.code).into_function("fn kernel()");
        let main = self.entry_point(&self.library.link(&body));
        let linked = self.library.link(&format!("{body}\n{main}"));
        let arrays = layout.declare(self.log.bytes(), workgroups)?;
        let extensions = self.extensions(&linked, &arrays.wgsl)?;

        let (grid, block) = (self.kernel.geometry.grid, self.kernel.geometry.block);
        let (name, lanes) = (quoted(&self.kernel.name), self.kernel.geometry.subgroup_size);
        let head = format!("// {name}\n// Grid {grid:?}, workgroup {block:?}, subgroups of {lanes}.{extensions}");
        let parts = [head, arrays.wgsl.trim_end().to_owned(), body, main].into_iter().chain(linked.items);
        let wgsl = parts.collect::<Vec<_>>().join("\n\n") + "\n";
        Ok(Shader { wgsl, bindings: arrays.bindings, batch: arrays.batch, log: self.log })
    }

    fn entry_point(&mut self, body: &Linked) -> String {
        let mut code = Code::default();
        // Lavapipe is much slower with `local_invocation_index`.
        let mut inputs = "@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) id: vec3u".to_owned();
        for line in
            ["thread = local.x;", "slot = id.x;", "group = dispatch.first_workgroup + id.x;", "zero = dispatch.zero;"]
        {
            code.line(line);
        }
        if body.names.iter().any(|name| name.starts_with("subgroup")) || !self.matrices.is_emulated() {
            inputs += ",\n        @builtin(subgroup_invocation_id) lane: u32";
            let reason = self.log.add_reason(Error::unsupported("the adapter does not fill its subgroups in order"));
            code.line(format!("if lane != thread % {}u {{ give_up({reason}u); }}", self.native_lanes));
        }
        code.line("kernel();");
        if ["loop", "for"].iter().any(|keyword| body.names.contains(*keyword)) {
            let error = Error::unsupported("the adapter cut a loop short")
                .hint("older versions of lavapipe stop a thread after 65,535 turns; that of Mesa 26 does not");
            code.line(format!("if !loops_still_turn() {{ give_up({}u); }}", self.log.add_reason(error)));
        }
        code.into_function(&format!("@compute @workgroup_size(THREADS)\nfn main({inputs})"))
    }

    /// The directives for what the shader uses beyond plain WGSL. It is an error if the adapter lacks any of that.
    fn extensions(&self, linked: &Linked, arrays: &str) -> Result<String> {
        // A type's name, or a decimal literal with its suffix.
        let uses = |ty: &str| {
            linked
                .names
                .iter()
                .any(|name| name.strip_suffix(ty).is_some_and(|rest| rest.bytes().all(|c| c.is_ascii_digit())))
        };
        let has_long_atomics = arrays.contains("array<atomic<u64>");
        let has_longs = has_long_atomics || uses("u64") || uses("i64") || uses("lu");
        let extras = [
            (uses("f64") || uses("lf"), self.adapter.f64, "f64", "\nenable wgpu_f64;"),
            (has_longs, self.adapter.i64, "64-bit integers", ""),
            (has_long_atomics, self.adapter.i64_atomics, "64-bit atomics", ""),
            (!self.matrices.is_emulated(), true, "", "\nenable f16;\nenable wgpu_cooperative_matrix;"),
        ];
        let enable = |(_, present, what, directive): (bool, bool, &str, &'static str)| {
            let missing = || Error::unsupported(format!("the kernel needs {what}, which the adapter lacks"));
            present.then_some(directive).ok_or_else(missing)
        };
        extras.into_iter().filter(|&(needed, ..)| needed).map(enable).collect()
    }

    pub fn block(&mut self, block: &'a Block) {
        self.matrices.forget_staged();
        for (at, inst) in block.insts.iter().enumerate() {
            if let Some(line) = self.source.line_at(inst.span) {
                self.code.comment(&line);
            }
            self.load_tiles_before(inst);
            self.inst(inst, &block.insts[at + 1..]);
        }
        self.matrices.forget_staged();
    }

    fn inst(&mut self, inst: &'a Inst, later: &'a [Inst]) {
        let fenced = self.fences.at(inst);
        self.barrier(Fenced { global: fenced.global || fenced.workgroup && self.spills, ..fenced });
        let results = &inst.results;
        match &inst.op {
            Op::Pure(expr) => {
                let value = self.expr(*expr, results[0]);
                self.code.define(results[0], &value);
            }
            Op::Load(access) => self.load(access, results),
            Op::Store { access, values, .. } => self.store(access, values),
            Op::Atomic(atomic) => self.atomic(atomic, results[0]),
            Op::Fence { fenced, .. } => self.barrier(Fenced { workgroup: true, global: fenced.global || self.spills }),
            Op::Barrier { .. } => self.require_whole_workgroup(inst.span),
            Op::SubgroupSync { .. } => {}
            Op::Shuffle { value, lane } => self.shuffle(*value, *lane, results),
            Op::Ballot { predicate } => self.ballot(*predicate, results[0]),
            Op::Reduce { op, value, size, stride } => self.reduce(*op, *value, (*size, *stride), results[0]),
            Op::Matrix(op) => self.matrix(op, results, later),
            Op::If(op) => self.branch(op, inst),
            Op::Loop(op) => self.repeat(op, inst),
            Op::Print(message) => self.print(message, inst.span),
            Op::Check { failed, message, .. } => self.assert(*failed, message, inst.span),
            Op::Alloc(_)
            | Op::Data { .. }
            | Op::Free { .. }
            | Op::Renew { .. }
            | Op::AsyncCommit
            | Op::AsyncWait { .. }
            | Op::Launch(_) => unreachable!("a prepared kernel has none"),
        }
    }

    /// Waits for the workgroup and orders the fenced memory, if there is any.
    pub fn barrier(&mut self, fenced: Fenced) {
        if fenced.workgroup {
            self.code.line("workgroupBarrier();");
        }
        if fenced.global {
            self.code.line("storageBarrier();");
        }
    }

    /// `condition`, in the threads that count as running this code.
    pub fn while_on(&self, condition: Option<String>) -> Option<String> {
        self.on.clone().into_iter().chain(condition).reduce(|on, condition| format!("{on} & {condition}"))
    }
}
