//! The jobs that the commands stand for. Each is a method of the engine that returns its outcome as data.
//!
//! A module imports only those before it: `run`, `watch`, `case`, `selection`, `counterparts`, `tally`, `shaders`,
//! `profile`, `compare`, `self_test`, `bench`, `reduce`, `bisect`, `fuzz`.

pub mod bench;
pub mod bisect;
pub mod case;
pub mod compare;
pub mod counterparts;
pub mod fuzz;
pub mod profile;
pub mod reduce;
pub mod run;
pub mod selection;
pub mod self_test;
mod shaders;
pub mod tally;
pub mod watch;
