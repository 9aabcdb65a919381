//! What the caller says about a bisection.

use crate::inputs::Inputs;
use crate::jobs::watch::Watch;
use crate::kernel::Launch;
use crate::numerics::Tolerance;
use std::path::Path;
use warpcheck_mlir::Limits;

/// How to bisect a log. The default needs nothing but the log.
#[derive(Clone, Debug, Default)]
pub struct Bisection<'a> {
    /// What no dump states. Its function, if given, is the only one that is followed.
    pub launch: Launch,
    pub limits: Limits,
    pub inputs: Inputs,
    pub tolerance: Option<Tolerance>,
    /// Runs every dump, even where only those that decide the verdict would be run, to save time.
    pub every_dump: bool,
    /// A folder for the last good and the first bad dump of each wrong kernel, as cases.
    pub save: Option<&'a Path>,
    /// Values to show of each kernel's first bad dump, or else of its last one that ran.
    pub watch: Option<Watch>,
}
