//! The ordering and the scope of an atomic or a volatile access.

use crate::dialects::prelude::*;
use ir::{Atomic, Fenced, Ordering, Scope, Update};

/// In the order of the enumeration's values, of which 3 is not used.
const ORDERINGS: &[&str] = &["not_atomic", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"];

#[derive(Clone, Copy)]
pub struct MemoryOrder {
    pub ordering: Ordering,
    /// That of a compare-exchange that fails.
    failure_ordering: Ordering,
    pub scope: Scope,
    /// Whether it orders only the address space that it accesses, as AMD's `one-as` scopes do.
    is_for_one_space: bool,
}

impl MemoryOrder {
    /// A volatile access is never removed, and chips do not tear it, so two of them do not race. It orders nothing.
    pub const VOLATILE: MemoryOrder = MemoryOrder {
        ordering: Ordering::Relaxed,
        failure_ordering: Ordering::Relaxed,
        scope: Scope::Device,
        is_for_one_space: false,
    };

    /// The order of an atomic that has one ordering, for all memory.
    pub fn new(ordering: Ordering, scope: Scope) -> MemoryOrder {
        MemoryOrder { ordering, failure_ordering: ordering, scope, is_for_one_space: false }
    }

    /// How a load or a store is ordered, if it is atomic, or is volatile and may be seen by another thread.
    pub fn of_access(b: &Builder, op: &Operation, pointer: Pointer) -> Result<Option<MemoryOrder>> {
        let is_volatile = op.flag("volatile") && b.space_of(pointer.buffer) != Some(ir::Space::Private);
        Ok(MemoryOrder::of(op)?.or(is_volatile.then_some(MemoryOrder::VOLATILE)))
    }

    /// How an op is ordered, if it is atomic.
    fn of(op: &Operation) -> Result<Option<MemoryOrder>> {
        // Custom form has each ordering as a bare keyword, and generic form as a number.
        let keywords = op.attributes.0.iter().map(|(name, _)| &**name);
        let mut stated: Vec<_> = keywords.filter(|name| ORDERINGS.contains(name)).collect();
        for name in ["ordering", "success_ordering", "failure_ordering"] {
            if op.attr(name).is_some() {
                stated.push(op.enum_case(name, ORDERINGS)?);
            }
        }
        stated.retain(|&word| word != "not_atomic");
        let (Some(first), Some(last)) = (stated.first(), stated.last()) else { return Ok(None) };
        let [ordering, failure_ordering] = [*first, *last].map(|word| match word {
            "acq_rel" | "seq_cst" => Ordering::AcquireRelease,
            "acquire" => Ordering::Acquire,
            "release" => Ordering::Release,
            _ => Ordering::Relaxed,
        });
        let scope = op.optional_attr("syncscope", Attr::text)?.unwrap_or_default();
        let is_for_one_space = scope.ends_with("one-as");
        let scope = match scope.trim_end_matches("one-as").trim_end_matches('-') {
            "singlethread" => Scope::Thread,
            "wavefront" => Scope::Subgroup,
            "workgroup" | "block" => Scope::Workgroup,
            "" | "system" | "agent" | "device" | "cluster" => Scope::Device,
            _ => return Err(op.unsupported(format!("with the scope \"{scope}\""))),
        };
        Ok(Some(MemoryOrder { ordering, failure_ordering, scope, is_for_one_space }))
    }

    pub fn required(op: &Operation) -> Result<MemoryOrder> {
        MemoryOrder::of(op)?.ok_or_else(|| op.invalid("needs an ordering"))
    }
}

/// One atomic for each of `values`, which are consecutive in memory. Returns the old values.
pub fn atomic_per_scalar(
    b: &mut Builder,
    mut pointer: Pointer,
    update: Update,
    values: &[Value],
    order: MemoryOrder,
) -> Values {
    let MemoryOrder { ordering, failure_ordering, scope, is_for_one_space } = order;
    let is_shared = pointer.space == MemorySpace::Workgroup || b.space_of(pointer.buffer) == Some(ir::Space::Workgroup);
    let own_space = if is_shared { Fenced::WORKGROUP } else { Fenced::GLOBAL };
    let fenced = if is_for_one_space { own_space } else { Fenced::ALL };
    let mut old = Values::new();
    for &value in values {
        let access = pointer.access(None);
        let size = b.index(b.type_of(value).bytes().into());
        pointer = pointer.advanced(b, size);
        old.push(b.atomic(Atomic { access, update, value, ordering, failure_ordering, scope, fenced }));
    }
    old
}
