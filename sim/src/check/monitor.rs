//! What watches a worker's workgroups.

use super::{Event, Exact, Global, Screen};
use warpcheck_ir::{Fenced, Space};

/// The methods tell the screen, if there is one. Each that gives a `bool` tells whether the run may go on.
pub enum Monitor<'a> {
    Off,
    Screen(Box<Screen<'a>>),
    /// With a screen for global memory, they leave its races to that.
    Exact(Box<Exact>, Option<Box<Global<'a>>>),
}

impl Monitor<'_> {
    pub fn has_screen(&self) -> bool {
        matches!(self, Monitor::Screen(_) | Monitor::Exact(_, Some(_)))
    }

    #[inline(always)]
    pub fn screens(&self, space: Space) -> bool {
        matches!(self, Monitor::Screen(_)) || self.has_screen() && space == Space::Global
    }

    /// An access to a space that it [screens](Monitor::screens).
    #[inline(always)]
    pub fn access(&mut self, event: &Event) -> bool {
        match self {
            Monitor::Screen(screen) => screen.access(event),
            Monitor::Exact(_, Some(global)) => global.access(event),
            _ => true,
        }
    }

    #[inline(always)]
    pub fn barrier(&mut self, fenced: Fenced) -> bool {
        match self {
            Monitor::Screen(screen) => return screen.barrier(fenced),
            Monitor::Exact(_, Some(global)) => global.barrier(fenced),
            _ => {}
        }
        true
    }

    /// Every subgroup meets, whole.
    pub fn subgroups_sync(&mut self) {
        match self {
            Monitor::Screen(screen) => screen.subgroups_sync(),
            Monitor::Exact(_, Some(global)) => global.subgroups_sync(),
            _ => {}
        }
    }

    pub fn end_workgroup(&mut self) -> bool {
        match self {
            Monitor::Screen(screen) => screen.end_workgroup(),
            Monitor::Exact(_, Some(global)) => global.end(),
            _ => true,
        }
    }
}
