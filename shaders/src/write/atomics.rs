//! The atomics that WGSL has. [`crate::prepare`] has built the others out of them.

use super::Writer;
use super::memory::cell_at;
use warpcheck_ir::{Atomic, Binary, Update, Value};

impl Writer<'_> {
    pub(super) fn atomic(&mut self, atomic: &Atomic, result: Value) {
        let Atomic { access, update, value, .. } = *atomic;
        let cell = cell_at(&self.plan.places[&access.buffer], &self.word(access.offset), 0);
        let value = self.full_width(value);
        let condition = self.write_condition(&access);
        if update == Update::Combine(Binary::FAdd) {
            return self.add_float(&cell, &value, condition.as_deref());
        }
        let call = |name: &str| format!("{result} = atomic{name}(&{cell}, {value});");
        let statement = match update {
            Update::Load => format!("{result} = atomicLoad(&{cell});"),
            Update::Store | Update::Exchange => call("Exchange"),
            Update::Combine(Binary::MinU) => call("Min"),
            Update::Combine(Binary::MaxU) => call("Max"),
            Update::Combine(op) => call(&format!("{op:?}")),
            // WGSL's compare-and-exchange is weak, so a spurious failure is retried.
            Update::CompareExchange { expected } => format!(
                "loop {{ let tried = atomicCompareExchangeWeak(&{cell}, {0}, {value}); {result} = tried.old_value; \
                 if tried.exchanged | ({result} != {0}) {{ break; }} }}",
                self.full_width(expected)
            ),
        };
        self.code.line(format!("var {result} = {};", self.repr(result).literal(0)));
        self.code.line_if(condition.as_deref(), &statement);
    }

    /// Adds `value` to an `atomic<f32>` whose old value nothing needs.
    ///
    /// The adapter's add may flush subnormals, so it only serves where that cannot matter. A tiny addend takes the sum
    /// out of the cell and puts it back, and then adds in the same way whatever other threads left there meanwhile.
    fn add_float(&mut self, cell: &str, value: &str, condition: Option<&str>) {
        self.code.open(&format!("if {}", condition.unwrap_or("true")));
        self.code.line(format!("var addend = {value};"));
        self.code.open("if is_safe_addend(addend)");
        self.code.line(format!("atomicAdd(&{cell}, addend);"));
        self.code.open_else();
        // Zeros are common, and can only change the sign of a zero.
        self.code.open("if magnitude_f32(addend) == 0u");
        self.code.line(format!("if bitcast<u32>(atomicLoad(&{cell})) != 0x80000000u {{ addend = negative_zero(); }}"));
        self.code.close();
        self.code.open("while bitcast<u32>(addend) != 0x80000000u");
        self.code.line(format!("let sum = add_f32(atomicExchange(&{cell}, negative_zero()), addend);"));
        self.code.line(format!("addend = atomicExchange(&{cell}, sum);"));
        self.code.close();
        self.code.close();
        self.code.close();
    }
}
