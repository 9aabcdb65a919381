//! The host ops of IREE's `stream` dialect, in each of its three phases.
//!
//! In the `tensor` and `async` phases a resource is a value: an op that updates one gets a copy, and timepoints have
//! nothing to order. In the `cmd` phase a resource is memory, and timepoints alone order the commands that touch it.

pub mod asynchronous;
pub mod commands;
pub mod parameters;
pub mod resources;
pub mod tensors;
pub mod timepoints;

/// Where an op is placed, and the timepoint `after` which it begins.
const QUEUE: &str = "{ on ( $affinity ) }? { await ( $after ) { => }? }?";
const AFFINITY: &str = "{ on ( $affinity ) }?";
