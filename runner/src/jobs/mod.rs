//! The jobs that the commands stand for. Each is a method of the engine that returns its outcome as data.
//!
//! A job imports only those before it: `run`, `case`, `shaders`, `compare`, `bench`, `bisect`, `fuzz`.

pub mod bench;
pub mod bisect;
pub mod case;
pub mod compare;
pub mod fuzz;
pub mod run;
mod shaders;
