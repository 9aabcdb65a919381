//! The chips that warpcheck knows, and the limits of a launch on each.

use crate::{Error, Finding, FindingKind, Float, Result, SpecialisedKernel};
use Generation::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Nvidia,
}

/// Chips that have the same instructions, each line of products in order of age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    Vega,
    Vega20,
    Cdna1,
    Cdna2,
    Cdna3,
    Cdna4,
    Rdna1,
    Rdna2,
    Rdna3,
    Rdna4,
    Gfx125,
    Pascal,
    Volta,
    Turing,
    Ampere,
    Ada,
    Hopper,
    Blackwell,
}

/// A set of generations: those that have some instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chips(u32);

impl Chips {
    pub const NONE: Chips = Chips(0);
    pub const AMD: Chips = Chips::between(Vega, Gfx125);
    pub const GFX9: Chips = Chips::between(Vega, Cdna4);
    pub const RDNA: Chips = Chips::between(Rdna1, Gfx125);
    pub const NVIDIA: Chips = Chips::nvidia_from(Pascal);

    pub const fn between(first: Generation, last: Generation) -> Chips {
        Chips((2 << last as u32) - (1 << first as u32))
    }

    pub const fn only(generation: Generation) -> Chips {
        Chips::between(generation, generation)
    }

    pub const fn nvidia_from(first: Generation) -> Chips {
        Chips::between(first, Blackwell)
    }

    pub const fn or(self, other: Chips) -> Chips {
        Chips(self.0 | other.0)
    }

    pub fn include(self, target: &Target) -> bool {
        self.0 & Chips::only(target.generation).0 != 0
    }

    pub fn targets(self) -> impl Iterator<Item = &'static Target> {
        TARGETS.iter().filter(move |target| self.include(target))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    pub name: &'static str,
    pub generation: Generation,
    pub vendor: Vendor,
    /// The usual size first.
    pub subgroup_sizes: &'static [u32],
    pub workgroup_bytes: u64,
    /// The E4M3 and the E5M2 format of its instructions.
    pub fp8: Option<[Float; 2]>,
}

const fn chip(name: &'static str, generation: Generation, workgroup_kib: u64) -> Target {
    let vendor = if generation as u8 >= Pascal as u8 { Vendor::Nvidia } else { Vendor::Amd };
    let subgroup_sizes: &[u32] = match generation {
        Vega | Vega20 | Cdna1 | Cdna2 | Cdna3 | Cdna4 => &[64],
        Rdna1 | Rdna2 | Rdna3 | Rdna4 => &[32, 64],
        _ => &[32],
    };
    let fp8 = match generation {
        Cdna3 => Some([Float::F8E4M3FNUZ, Float::F8E5M2FNUZ]),
        Cdna4 | Rdna4 | Gfx125 | Ada | Hopper | Blackwell => Some([Float::F8E4M3FN, Float::F8E5M2]),
        _ => None,
    };
    Target { name, generation, vendor, subgroup_sizes, workgroup_bytes: workgroup_kib * 1024, fp8 }
}

static TARGETS: &[Target] = &[
    chip("gfx900", Vega, 64),
    chip("gfx902", Vega, 64),
    chip("gfx904", Vega, 64),
    chip("gfx909", Vega, 64),
    chip("gfx90c", Vega, 64),
    chip("gfx906", Vega20, 64),
    chip("gfx908", Cdna1, 64),
    chip("gfx90a", Cdna2, 64),
    chip("gfx940", Cdna3, 64),
    chip("gfx941", Cdna3, 64),
    chip("gfx942", Cdna3, 64),
    chip("gfx950", Cdna4, 160),
    chip("gfx1010", Rdna1, 64),
    chip("gfx1030", Rdna2, 64),
    chip("gfx1031", Rdna2, 64),
    chip("gfx1032", Rdna2, 64),
    chip("gfx1033", Rdna2, 64),
    chip("gfx1034", Rdna2, 64),
    chip("gfx1035", Rdna2, 64),
    chip("gfx1036", Rdna2, 64),
    chip("gfx1100", Rdna3, 64),
    chip("gfx1101", Rdna3, 64),
    chip("gfx1102", Rdna3, 64),
    chip("gfx1103", Rdna3, 64),
    chip("gfx1150", Rdna3, 64),
    chip("gfx1151", Rdna3, 64),
    chip("gfx1152", Rdna3, 64),
    chip("gfx1153", Rdna3, 64),
    chip("gfx1200", Rdna4, 64),
    chip("gfx1201", Rdna4, 64),
    chip("gfx1250", Gfx125, 320),
    chip("sm_60", Pascal, 48),
    chip("sm_70", Volta, 96),
    chip("sm_75", Turing, 64),
    chip("sm_80", Ampere, 163),
    chip("sm_86", Ampere, 99),
    chip("sm_87", Ampere, 163),
    chip("sm_89", Ada, 99),
    chip("sm_90", Hopper, 227),
    chip("sm_100", Blackwell, 227),
    chip("sm_120", Blackwell, 99),
    chip("sm_121", Blackwell, 99),
];

const MAX_THREADS: u32 = 1024;

impl Target {
    /// The chip that a user names.
    pub fn named(name: &str) -> Result<&'static Target> {
        Target::find(name).ok_or_else(|| {
            let known: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
            Error::invalid(format!("unknown target `{name}`")).hint(format!("the known ones are {}", known.join(", ")))
        })
    }

    /// The chip that the IR names, if it is a known one. Suffixes, as in `gfx942:xnack-` and `sm_90a`, do not count.
    pub fn find(name: &str) -> Option<&'static Target> {
        let name = name.split(':').next()?;
        let name = if name.starts_with("sm_") { name.trim_end_matches(['a', 'f']) } else { name };
        TARGETS.iter().find(|target| target.name == name)
    }

    /// Each limit of this chip that the launch of `kernel` exceeds.
    pub fn launch_findings(&self, kernel: &SpecialisedKernel) -> Vec<Finding> {
        let geometry = kernel.geometry;
        let chip = self.name;
        let mut faults = Vec::new();
        let mut limit = |asked: u64, most: u64, what: &str| {
            if asked > most {
                faults.push(format!("has {asked} {what}, and {chip} allows {most}"));
            }
        };
        limit(geometry.threads().into(), MAX_THREADS.into(), "threads in a workgroup");
        if self.vendor == Vendor::Nvidia {
            limit(geometry.block[2].into(), 64, "threads along z in a workgroup");
        }
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let workgroups = u64::from(geometry.grid[axis]);
            let threads = u64::from(geometry.block[axis]);
            match self.vendor {
                Vendor::Amd => limit(workgroups * threads, u32::MAX.into(), &format!("threads along {name}")),
                Vendor::Nvidia => {
                    limit(workgroups, if axis == 0 { 0x7FFF_FFFF } else { 0xFFFF }, &format!("workgroups along {name}"))
                }
            }
        }
        limit(kernel.workgroup_bytes(), self.workgroup_bytes, "bytes of workgroup memory");
        if !self.subgroup_sizes.contains(&geometry.subgroup_size) {
            let sizes: Vec<_> = self.subgroup_sizes.iter().map(u32::to_string).collect();
            let asked = geometry.subgroup_size;
            faults.push(format!("has subgroups of {asked} lanes, and those of {chip} have {}", sizes.join(" or ")));
        }
        let finding = |fault| {
            Finding::new(FindingKind::UnsupportedOnTarget, format!("the launch of `{}` {fault}", kernel.name))
                .label(kernel.span, "")
        };
        faults.into_iter().map(finding).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_do_not_change_the_chip() {
        let name = |text| Target::find(text).map(|target| target.name);
        assert_eq!(name("gfx90a:sramecc+:xnack-"), Some("gfx90a"));
        assert_eq!(name("sm_90a"), Some("sm_90"));
        assert_eq!(name("gfx90"), None);
    }
}
