//! Scopes, memory semantics and barriers.

use super::bit_cases;
use crate::dialects::prelude::*;
use ir::{Fenced, Op, Ordering, Scope};

pub static OPS: &[OpDef] = &[
    op("spirv.ControlBarrier", "", "$execution_scope , $memory_scope , $memory_semantics", control_barrier),
    op("spirv.MemoryBarrier", "", "$memory_scope , $memory_semantics", memory_barrier),
];

/// The op's attribute `name`. With one device and one queue, the scopes above the workgroup are the same.
pub fn scope(op: &Operation, name: &str) -> Result<Scope> {
    Ok(match op.keyword(name)? {
        "Invocation" => Scope::Thread,
        "Subgroup" => Scope::Subgroup,
        "Workgroup" => Scope::Workgroup,
        "QueueFamily" | "Device" | "CrossDevice" => Scope::Device,
        scope => return Err(op.unsupported(format!("with the scope `{scope}`"))),
    })
}

/// What an op orders, and in which memory.
#[derive(Clone, Copy)]
pub struct Semantics {
    pub acquires: bool,
    pub releases: bool,
    pub fenced: Fenced,
}

impl Semantics {
    pub fn of(op: &Operation, name: &str) -> Result<Semantics> {
        op.keyword(name)?;
        let mut semantics = Semantics { acquires: false, releases: false, fenced: Fenced::NONE };
        for case in bit_cases(op, name)? {
            match case {
                "Acquire" => semantics.acquires = true,
                "Release" => semantics.releases = true,
                "AcquireRelease" | "SequentiallyConsistent" => {
                    semantics.acquires = true;
                    semantics.releases = true;
                }
                "WorkgroupMemory" => semantics.fenced.workgroup = true,
                "UniformMemory" | "CrossWorkgroupMemory" => semantics.fenced.global = true,
                // No op that warpcheck runs can reach these kinds of memory.
                "SubgroupMemory" | "AtomicCounterMemory" | "ImageMemory" | "OutputMemory" => {}
                // All memory counts as coherent, and no atomic is ever removed.
                "MakeAvailable" | "MakeVisible" | "Volatile" => {}
                _ => return Err(op.unsupported(format!("with the semantics `{case}`"))),
            }
        }
        Ok(semantics)
    }

    pub fn ordering(self) -> Ordering {
        match (self.acquires, self.releases) {
            (true, true) => Ordering::AcquireRelease,
            (true, false) => Ordering::Acquire,
            (false, true) => Ordering::Release,
            (false, false) => Ordering::Relaxed,
        }
    }

    pub fn fence(self, b: &mut Builder, scope: Scope) {
        if self.ordering() != Ordering::Relaxed && self.fenced != Fenced::NONE {
            b.effect(Op::Fence { ordering: self.ordering(), scope, fenced: self.fenced });
        }
    }

    /// The half that comes before an op.
    pub fn release_half(self) -> Semantics {
        Semantics { acquires: false, ..self }
    }

    /// The half that comes after an op.
    pub fn acquire_half(self) -> Semantics {
        Semantics { releases: false, ..self }
    }
}

fn memory_barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Semantics::of(op, "memory_semantics")?.fence(&mut cx.b, scope(op, "memory_scope")?);
    Ok(())
}

fn control_barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let execution_scope = scope(op, "execution_scope")?;
    let memory_scope = scope(op, "memory_scope")?;
    let semantics = Semantics::of(op, "memory_semantics")?;
    if semantics.acquires != semantics.releases {
        return Err(op.unsupported("that only acquires or only releases"));
    }
    // A memory barrier just before it, as GLSL writes them, orders its memory too.
    let mut fenced = cx.b.released();
    if semantics.releases && memory_scope >= Scope::Workgroup {
        fenced.workgroup |= semantics.fenced.workgroup;
        fenced.global |= semantics.fenced.global;
    }
    // Beyond the threads that meet here, it is a fence that atomics can synchronise through.
    let reaches_further = memory_scope > execution_scope;
    if reaches_further {
        semantics.release_half().fence(&mut cx.b, memory_scope);
    }
    match execution_scope {
        Scope::Workgroup => {
            cx.b.effect(Op::Barrier { fenced, counts_arrivals: false });
            if memory_scope == Scope::Subgroup {
                cx.b.effect(Op::SubgroupSync { whole: false });
            }
        }
        Scope::Subgroup => cx.b.effect(Op::SubgroupSync { whole: false }),
        Scope::Thread => {}
        Scope::Device => return Err(op.unsupported("that waits for more than a workgroup")),
    }
    if reaches_further {
        semantics.acquire_half().fence(&mut cx.b, memory_scope);
    }
    Ok(())
}
