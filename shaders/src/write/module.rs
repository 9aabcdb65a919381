//! What surrounds the kernel's code: the directives, the arrays, the entry point and the helper routines.

use super::Writer;
use crate::allocator::Declarations;
use crate::code::{Code, quoted};
use crate::library::Linked;
use crate::lockstep::uses_workgroup_votes;
use crate::shader::Shader;
use warpcheck_ir::{Error, Geometry, Result};

impl Writer<'_> {
    pub fn shader(mut self, workgroups: u32) -> Result<Shader> {
        self.library.add(format!("const THREADS = {}u;", self.facts.threads()));
        self.declare_matrix_types();
        if uses_workgroup_votes(self.facts) {
            self.code.line("clear_votes();");
        }
        self.block(&self.facts.function.body);
        let body = std::mem::take(&mut self.code).into_function("fn kernel()");
        let main = self.entry_point(&self.library.link(&body));
        let linked = self.library.link(&format!("{body}\n{main}"));
        let arrays = self.plan.allocator.declare(self.log.bytes(), workgroups)?;
        let directives = self.directives(&linked, &arrays.wgsl)?;

        let name = quoted(&self.facts.kernel.name);
        let Geometry { grid, block, subgroup_size } = self.facts.kernel.geometry;
        let head = format!("// {name}\n// Grid {grid:?}, workgroup {block:?}, subgroups of {subgroup_size}.");
        let mut parts = vec![head + &directives, arrays.wgsl.trim_end().to_owned(), body, main];
        parts.extend_from_slice(&linked.items);
        let wgsl = parts.join("\n\n") + "\n";
        let spins = linked.names.contains("is_patient");
        let is_speculative = linked.names.contains("has_inexact_input");
        let Declarations { bindings, batch, .. } = arrays;
        Ok(Shader { wgsl, bindings, workgroups, batch, spins, is_speculative, log: self.log })
    }

    /// Sets the variables of `wgsl/launch.wgsl`, calls the kernel, and checks what `body` assumes of the adapter.
    fn entry_point(&mut self, body: &Linked) -> String {
        // Lavapipe is much slower with `local_invocation_index`.
        let mut inputs = "@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) id: vec3u".to_owned();
        let mut code = Code::default();
        code.line("thread = local.x;");
        code.line("slot = id.x;");
        code.line("group = dispatch.first_workgroup + id.x;");
        code.line("zero = dispatch.zero;");
        let uses_subgroup_ops = body.names.iter().any(|name| name.starts_with("subgroup"));
        if uses_subgroup_ops || self.plan.matrices.methods.any_cooperative() {
            inputs += ",\n        @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32";
            code.line(format!("if !check_subgroups({}u, size, lane) {{ return; }}", self.facts.native_lanes));
        }
        code.line("if dispatch.is_dry_run != 0u { return; }");
        code.line("kernel();");
        if body.names.contains("has_inexact_input") {
            let error = Error::unsupported("a `bf16` input of a matrix instruction is not exact as an `f16`");
            code.line(format!("if has_inexact_input {{ report_error({}u); }}", self.log.add_error(error)));
        }
        if ["loop", "for", "while"].iter().any(|&keyword| body.names.contains(keyword)) {
            let error = Error::unsupported("the adapter cut a loop short")
                .hint("older versions of lavapipe stop a thread after 65,535 iterations; that of Mesa 26 does not");
            code.line(format!("if !loops_still_run() {{ report_error({}u); }}", self.log.add_error(error)));
            // One thread may still be in a loop long after the first has ended.
            code.line("workgroupBarrier();");
        }
        code.line("count_finished_workgroup();");
        code.into_function(&format!("@compute @workgroup_size(THREADS)\nfn main({inputs})"))
    }

    /// The directives for what the shader uses beyond plain WGSL. It is an error if the adapter lacks any of that.
    fn directives(&self, linked: &Linked, arrays: &str) -> Result<String> {
        // Whether the code has the type `suffix`, or a decimal literal that ends in it.
        let uses = |suffix: &str| {
            let mut stems = linked.names.iter().filter_map(|name| name.strip_suffix(suffix));
            stems.any(|stem| stem.bytes().all(|c| c.is_ascii_digit()))
        };
        let adapter = self.facts.adapter;
        let mut directives = String::new();
        if uses("f64") || uses("lf") {
            require(adapter.f64, "f64")?;
            directives += "\nenable wgpu_f64;";
        }
        let uses_64_bit_atomics = arrays.contains("array<atomic<u64>");
        if uses_64_bit_atomics || uses("u64") || uses("i64") || uses("lu") {
            require(adapter.i64, "64-bit integers")?;
        }
        if uses_64_bit_atomics {
            require(adapter.i64_atomics, "64-bit atomics")?;
        }
        if self.plan.matrices.methods.any_cooperative() {
            directives += "\nenable f16;\nenable wgpu_cooperative_matrix;";
            // naga takes every variable for non-uniform, and so rejects a cooperative op under any branch on one.
            // `Methods` has proved that they are under uniform control flow.
            directives += "\ndiagnostic(off, derivative_uniformity);";
        }
        Ok(directives)
    }
}

fn require(is_supported: bool, feature: &str) -> Result<()> {
    if is_supported {
        return Ok(());
    }
    Err(Error::unsupported(format!("the kernel needs {feature}, which the adapter lacks")))
}
