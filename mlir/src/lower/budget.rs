//! Holds a lowering to its [`Limits`].

use crate::limits::{Limit, Limits};
use crate::syntax::{DYNAMIC, Type};
use warpcheck_ir::{Builder, Error, Result};

pub struct Budget {
    pub limits: Limits,
    depth: usize,
    ops_lowered: usize,
}

impl Budget {
    pub(super) fn new(limits: Limits) -> Budget {
        Budget { limits, depth: 0, ops_lowered: 0 }
    }

    /// How many regions, calls and branches are open.
    pub(super) fn depth(&self) -> usize {
        self.depth
    }

    pub(super) fn enter(&mut self) -> Result<()> {
        self.check_depth(1)?;
        self.depth += 1;
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Fails if `more` levels of loops or branches would pass the limit on nesting.
    pub fn check_depth(&self, more: usize) -> Result<()> {
        if self.depth + more > self.limits.nesting {
            return Err(Limit::Nesting.exceeded(self.limits.nesting));
        }
        Ok(())
    }

    /// Ops count toward the size as well as values do, since calls can multiply ops that make no value.
    pub(super) fn count_op(&mut self) {
        self.ops_lowered += 1;
    }

    pub(super) fn check_size(&self, b: &Builder, more: usize) -> Result<()> {
        let size = b.value_count().max(self.ops_lowered);
        if size.saturating_add(more) > self.limits.lowered_size {
            return Err(Limit::LoweredSize.exceeded(self.limits.lowered_size));
        }
        Ok(())
    }

    /// How many scalars one thread's value of this type has. Fails if that passes the limit on vectors.
    pub fn scalar_count(&self, ty: &Type) -> Result<usize> {
        match ty.scalar_count() {
            Some(count) if count <= self.limits.vector_size as u64 => Ok(count as usize),
            None if ty.shaped().is_some_and(|shaped| shaped.scalable) => {
                Err(Error::unsupported("warpcheck cannot run scalable vectors"))
            }
            None if !ty.is_vector() || ty.shape().contains(&DYNAMIC) => {
                Err(Error::invalid(format!("a number or a vector is needed here, not `{ty}`")))
            }
            _ => {
                // An element type that is not supported is the better explanation.
                ty.scalar()?;
                Err(Limit::VectorSize.exceeded(self.limits.vector_size))
            }
        }
    }
}
