//! The options of `bisect`.

use crate::inputs::Inputs;
use crate::jobs::watch::Watch;
use crate::kernel::Launch;
use crate::numerics::Tolerance;
use std::path::Path;
use warpcheck_mlir::Limits;

/// How to bisect a log. The default needs nothing but the log.
#[derive(Clone, Debug, Default)]
pub struct Bisection<'a> {
    /// Overrides the launch that the dumps state. If it names a function, only that one is followed.
    pub launch: Launch,
    pub limits: Limits,
    pub inputs: Inputs,
    pub tolerance: Option<Tolerance>,
    /// Runs every dump. By default, a large kernel runs only the dumps that decide its verdict.
    pub every_dump: bool,
    /// A folder for the last good and the first bad dump of each wrong kernel, as cases.
    pub save: Option<&'a Path>,
    /// Values to show of each kernel's first bad dump, or else of its last one that ran.
    pub watch: Option<Watch>,
}
