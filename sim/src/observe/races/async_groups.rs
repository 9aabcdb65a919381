//! Asynchronous stores that have not been waited for.

use std::collections::VecDeque;

/// The stores come in groups, each a `T`. A commit closes the open group, and a wait lands the oldest closed ones.
#[derive(Clone, Default)]
pub struct AsyncGroups<T> {
    pub closed: VecDeque<T>,
    pub open: T,
}

impl<T> AsyncGroups<T> {
    pub fn new(open: T) -> AsyncGroups<T> {
        AsyncGroups { closed: VecDeque::new(), open }
    }

    pub fn commit(&mut self, next: T) {
        self.closed.push_back(std::mem::replace(&mut self.open, next));
    }

    /// Gives the groups that land, so that at most `pending` closed ones are left.
    pub fn wait(&mut self, pending: u32) -> impl Iterator<Item = T> {
        self.closed.drain(..self.closed.len().saturating_sub(pending as usize))
    }
}
