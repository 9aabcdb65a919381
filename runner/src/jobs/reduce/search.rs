//! Tries edits until none is left that keeps the fault.

use super::draft::Draft;
use crate::diagnostic::Result;
use warpcheck_mlir::{Edit, Limits, Module, Simplification};

pub struct Search<'a> {
    pub best: Draft,
    pub limits: Limits,
    /// Whether a draft still shows the fault.
    pub accept: &'a mut dyn FnMut(&Draft) -> Result<bool>,
}

impl Search<'_> {
    pub fn run(mut self) -> Result<Draft> {
        self.delete_dead_code()?;
        loop {
            let mut has_shrunk = false;
            for kind in Simplification::ALL {
                has_shrunk |= self.sweep(kind)?;
            }
            if !has_shrunk {
                return Ok(self.best);
            }
        }
    }

    fn parsed<T: Default>(&self, look: impl FnOnce(Module) -> T) -> T {
        Module::parse_within(&self.best.text, self.limits).map(look).unwrap_or_default()
    }

    fn try_edit(&mut self, edit: Edit) -> Result<bool> {
        let draft = self.best.edited(edit);
        let is_accepted = draft.text != self.best.text && (self.accept)(&draft)?;
        if is_accepted {
            self.best = draft;
        }
        Ok(is_accepted)
    }

    fn delete_dead_code(&mut self) -> Result<()> {
        while self.try_edit(self.parsed(|module| module.dead_code()))? {}
        Ok(())
    }

    /// Delta debugging: goes over the edits in ever smaller groups. It starts from the end of the text, since to
    /// remove a user frees what comes before it.
    fn sweep(&mut self, kind: Simplification) -> Result<bool> {
        let mut edits = self.parsed(|module| module.edits(kind));
        let mut size = if kind.combines() { edits.len().next_power_of_two() } else { 1 };
        let mut has_shrunk = false;
        while size > 0 {
            // How many edits at the end have failed in groups of this size.
            let mut failed = 0;
            while failed < edits.len() {
                let end = edits.len() - failed;
                if self.try_edit(edits[end.saturating_sub(size)..end].concat())? {
                    self.delete_dead_code()?;
                    edits = self.parsed(|module| module.edits(kind));
                    has_shrunk = true;
                } else {
                    failed += size;
                }
            }
            size /= 2;
        }
        Ok(has_shrunk)
    }
}
