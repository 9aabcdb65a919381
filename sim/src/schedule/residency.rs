//! Keeps buffers on a [`Device`] between launches. One moves only when the side that needs it has a stale copy.

use super::heap::Heap;
use crate::exec::{AccessEvent, Fault, GiveUp, Observed, Observer};
use crate::mask::Mask;
use crate::memory::{DefinedBytes, View};
use crate::outcome::{Device, Launched};
use crate::step::{Registers, Step};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Error, Result, SpecialisedKernel};

/// How the device's copy of a buffer compares with the host's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DeviceCopy {
    Same,
    Newer,
}

/// It must observe every access of the host, before any observer that looks at the bytes.
pub struct Residency<'d> {
    device: &'d mut dyn Device,
    /// By the buffer's number. A copy that the host has outdated is released.
    copies: FxHashMap<u32, DeviceCopy>,
    /// Why it gave up as an observer.
    pub failure: Option<Error>,
}

impl<'d> Residency<'d> {
    pub fn new(device: &'d mut dyn Device) -> Residency<'d> {
        Residency { device, copies: FxHashMap::default(), failure: None }
    }

    pub fn launch(&mut self, kernel: &SpecialisedKernel, heap: &mut Heap) -> Result<Launched> {
        for (number, described) in kernel.globals() {
            let buffer = &mut heap.buffers[*number as usize];
            let copy = self.copies.entry(*number).or_insert_with(|| {
                self.device.upload(*number, buffer.bytes.view().to_vec(0..buffer.region.size as usize));
                DeviceCopy::Same
            });
            if described.usage.writes() {
                *copy = DeviceCopy::Newer;
                buffer.bytes.make_writable();
                // A device does not say where it writes.
                buffer.region.defined = DefinedBytes::new(buffer.region.size, true);
            }
        }
        self.device.launch(kernel)
    }

    /// Brings the host's bytes up to date, in each buffer whose number `is_wanted`.
    pub fn fetch(&mut self, heap: &Heap, is_wanted: impl Fn(usize) -> bool) -> Result<()> {
        let numbers: Vec<u32> = self.copies.keys().copied().filter(|&number| is_wanted(number as usize)).collect();
        numbers.into_iter().try_for_each(|number| self.fetch_into(number, heap.buffers[number as usize].bytes.view()))
    }

    fn fetch_into(&mut self, number: u32, host_bytes: View) -> Result<()> {
        if let Some(copy @ DeviceCopy::Newer) = self.copies.get_mut(&number) {
            *copy = DeviceCopy::Same;
            if let Some(bytes) = self.device.download(number)? {
                host_bytes.copy_from(&bytes);
            }
        }
        Ok(())
    }

    pub fn release(&mut self, number: u32) {
        if self.copies.remove(&number).is_some() {
            self.device.release(number);
        }
    }

    fn before_host_access(&mut self, access: &AccessEvent) -> Observed {
        if let Err(error) = self.fetch_into(access.buffer, access.view) {
            self.failure = Some(error.at(access.site.span));
            return Err(GiveUp);
        }
        if access.site.kind.writes() {
            self.release(access.buffer);
        }
        Ok(())
    }
}

impl Observer for Residency<'_> {
    fn before_access(&mut self, access: &AccessEvent, _: &mut Registers, _: &Step) -> Observed {
        self.before_host_access(access)
    }

    /// An access that crosses the end of its buffer still moves the bytes inside.
    fn fault(&mut self, fault: &Fault, _: &Mask) -> Observed {
        let Fault::OutOfBounds(access) = fault else { return Ok(()) };
        self.before_host_access(access)
    }
}

impl Drop for Residency<'_> {
    fn drop(&mut self) {
        for &number in self.copies.keys() {
            self.device.release(number);
        }
    }
}
