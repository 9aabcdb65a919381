//! The chips that warpcheck knows.

use crate::{Error, Float, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Nvidia,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    pub name: &'static str,
    pub vendor: Vendor,
    /// The usual size first.
    pub subgroup_sizes: &'static [u32],
    pub workgroup_bytes: u64,
    /// The E4M3 and the E5M2 format of its instructions.
    pub fp8: Option<[Float; 2]>,
}

const KIB: u64 = 1024;
const OCP: Option<[Float; 2]> = Some([Float::F8E4M3FN, Float::F8E5M2]);
const FNUZ: Option<[Float; 2]> = Some([Float::F8E4M3FNUZ, Float::F8E5M2FNUZ]);

const fn amd(name: &'static str, subgroup_sizes: &'static [u32], kib: u64, fp8: Option<[Float; 2]>) -> Target {
    Target { name, vendor: Vendor::Amd, subgroup_sizes, workgroup_bytes: kib * KIB, fp8 }
}

const fn nvidia(name: &'static str, kib: u64, fp8: Option<[Float; 2]>) -> Target {
    Target { name, vendor: Vendor::Nvidia, subgroup_sizes: &[32], workgroup_bytes: kib * KIB, fp8 }
}

static TARGETS: &[Target] = &[
    amd("gfx90a", &[64], 64, None),
    amd("gfx942", &[64], 64, FNUZ),
    amd("gfx950", &[64], 160, OCP),
    amd("gfx1100", &[32, 64], 64, None),
    amd("gfx1201", &[32, 64], 64, OCP),
    nvidia("sm_80", 163, None),
    nvidia("sm_90", 227, OCP),
];

impl Target {
    pub fn named(name: &str) -> Result<&'static Target> {
        TARGETS.iter().find(|target| target.name == name).ok_or_else(|| {
            let known: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
            Error::invalid(format!("unknown target `{name}`")).hint(format!("the known ones are {}", known.join(", ")))
        })
    }
}
