//! Asynchronous stores that have not been waited for.

use std::collections::VecDeque;

/// They come in groups, of which the last is open.
#[derive(Clone)]
pub struct InFlight<T> {
    closed: VecDeque<T>,
    pub open: T,
}

impl<T> InFlight<T> {
    pub fn new(open: T) -> InFlight<T> {
        InFlight { closed: VecDeque::new(), open }
    }

    pub fn closed(&self) -> &VecDeque<T> {
        &self.closed
    }

    pub fn commit(&mut self, next: T) {
        self.closed.push_back(std::mem::replace(&mut self.open, next));
    }

    /// Gives the groups that land, so that at most `pending` closed ones are left.
    pub fn wait(&mut self, pending: u32) -> impl Iterator<Item = T> {
        self.closed.drain(..self.closed.len().saturating_sub(pending as usize))
    }
}
