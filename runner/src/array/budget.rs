//! The limit on the memory of a run's arrays.

use super::{size, type_name};
use crate::diagnostic::{Error, Result};
use warpcheck_ir::Type;

/// Counts the bytes of a run's arrays against a limit.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Budget {
        Budget { limit, spent: 0 }
    }

    pub fn spend(&mut self, element: Type, shape: &[u64]) -> Result<()> {
        self.spent = self.spent.saturating_add(size(element, shape)? as u64);
        if self.spent > self.limit {
            let array = type_name(element, shape);
            let limit = indicatif::HumanBytes(self.limit);
            let message = format!("with {array}, the arrays take more than the limit of {limit}");
            return Err(Error::unsupported(message).hint("raise the limit with `--max-memory`"));
        }
        Ok(())
    }
}
