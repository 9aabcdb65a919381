//! Finds each buffer a WGSL array to lie in.

use crate::{Binding, Capabilities, Contents};
use warpcheck_ir::{Error, Result, Space};

/// The most private memory that a thread keeps in variables.
const PRIVATE_BYTES: u64 = 2048;
/// The most scratch memory that one binding takes, unless one workgroup needs more.
const SCRATCH_BYTES: u64 = 128 << 20;
const ALIGNMENT: u64 = 32;

/// The element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// 1, 2 or 4 of `u32`.
    Words(u32),
    Atomic32,
    Atomic64,
    /// 1 or 4 of `f16`.
    Halves(u32),
    Single,
}

impl Cell {
    pub fn bytes(self) -> u32 {
        match self {
            Cell::Words(count) => 4 * count,
            Cell::Halves(count) => 2 * count,
            Cell::Atomic32 | Cell::Single => 4,
            Cell::Atomic64 => 8,
        }
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Cell::Atomic32 | Cell::Atomic64)
    }

    pub fn wgsl(self) -> String {
        match self {
            Cell::Words(1) => "u32".into(),
            Cell::Words(count) => format!("vec{count}<u32>"),
            Cell::Halves(1) => "f16".into(),
            Cell::Halves(count) => format!("vec{count}<f16>"),
            Cell::Atomic32 => "atomic<u32>".into(),
            Cell::Atomic64 => "atomic<u64>".into(),
            Cell::Single => "f32".into(),
        }
    }
}

/// Memory that needs an array.
#[derive(Clone, Debug)]
pub struct Region {
    pub name: String,
    /// What a comment says of it.
    pub about: String,
    pub space: Space,
    pub bytes: u64,
    pub cell: Cell,
    pub writable: bool,
}

/// Where a region lies.
#[derive(Clone, Debug)]
pub struct Place {
    array: String,
    /// The index of its first cell, with a plus sign after it, unless that is zero.
    start: String,
    pub cell: Cell,
    pub in_storage: bool,
}

impl Place {
    pub fn cell_at(&self, index: &str) -> String {
        format!("{}[{}{index}]", self.array, self.start)
    }
}

/// A storage binding, of which scratch has `bytes` for each workgroup.
struct Storage {
    name: String,
    about: Vec<String>,
    cell: Cell,
    binding: Binding,
}

pub struct Layout {
    adapter: Capabilities,
    threads: u64,
    free_workgroup_bytes: u64,
    free_private_bytes: u64,
    variables: String,
    storage: Vec<Storage>,
}

/// The declarations of a shader's arrays, and what the host must know of them.
pub struct Declared {
    pub wgsl: String,
    pub bindings: Vec<Binding>,
    pub batch: u32,
}

impl Layout {
    /// Helpers keep `reserved` bytes of workgroup memory for themselves.
    pub fn new(adapter: &Capabilities, threads: u32, reserved: u64) -> Layout {
        Layout {
            adapter: *adapter,
            threads: threads.into(),
            free_workgroup_bytes: adapter.workgroup_bytes.saturating_sub(reserved),
            free_private_bytes: PRIVATE_BYTES,
            variables: String::new(),
            storage: Vec::new(),
        }
    }

    pub fn free_workgroup_bytes(&self) -> u64 {
        self.free_workgroup_bytes
    }

    /// Puts workgroup or private memory on the chip if there is room, and else in scratch.
    pub fn place(&mut self, region: Region) -> Place {
        let Region { name, about, space, cell, .. } = region;
        let bytes = region.bytes.max(1).next_multiple_of(ALIGNMENT);
        let (free, keyword, copies) = match space {
            Space::Private => (&mut self.free_private_bytes, "private", self.threads),
            _ => (&mut self.free_workgroup_bytes, "workgroup", 1),
        };
        let cells = |bytes: u64| bytes / u64::from(cell.bytes());
        if bytes <= *free && !(space == Space::Private && cell.is_atomic()) {
            *free -= bytes;
            self.variables +=
                &format!("// {about}\nvar<{keyword}> {name}: array<{}, {}>;\n", cell.wgsl(), cells(bytes));
            return Place { array: name, start: String::new(), cell, in_storage: false };
        }

        let at = self.storage.iter().position(|it| it.cell == cell && it.binding.contents == Contents::Scratch);
        let at = at.unwrap_or_else(|| self.bind(format!("scratch{}", self.storage.len()), cell, Contents::Scratch));
        let scratch = &mut self.storage[at];
        let own = if space == Space::Private { format!("thread * {}u + ", cells(bytes)) } else { String::new() };
        let start = format!("slot * {}_share + {own}{}u + ", scratch.name, cells(scratch.binding.bytes));
        scratch.binding.bytes += bytes * copies;
        scratch.about.push(about);
        Place { array: scratch.name.clone(), start, cell, in_storage: true }
    }

    /// Gives each global buffer a binding, or if there are too few, packs those of one cell together.
    /// Each comes with its position among the kernel's.
    pub fn place_globals(&mut self, regions: Vec<(usize, Region)>) -> Result<Vec<Place>> {
        let packed = self.storage.len() + regions.len() + 1 > self.adapter.storage_bindings as usize;
        let place = |(position, region): (usize, Region)| {
            let Region { name, about, cell, writable, .. } = region;
            let (bytes, most) = (region.bytes.max(1).next_multiple_of(16), self.adapter.binding_bytes);
            if bytes > most {
                let message = format!("{about} is larger than the {most} bytes that the adapter can bind");
                return Err(Error::unsupported(message));
            }
            let cell = if packed && !cell.is_atomic() { Cell::Words(1) } else { cell };
            let has_room = |it: &Storage| {
                let Binding { contents, bytes: taken, .. } = &it.binding;
                packed && it.cell == cell && matches!(contents, Contents::Buffers(_)) && taken + bytes <= most
            };
            let at = self.storage.iter().position(has_room);
            let at = at.unwrap_or_else(|| self.bind(name, cell, Contents::Buffers(Vec::new())));
            let Storage { name, about: abouts, binding, .. } = &mut self.storage[at];
            let offset = binding.bytes;
            if let Contents::Buffers(members) = &mut binding.contents {
                members.push((position, offset));
            }
            (binding.bytes, binding.writable) = (offset + bytes, binding.writable || writable);
            abouts.push(about);
            let start = if offset == 0 { String::new() } else { format!("{}u + ", offset / u64::from(cell.bytes())) };
            Ok(Place { array: name.clone(), start, cell, in_storage: true })
        };
        regions.into_iter().map(place).collect()
    }

    fn bind(&mut self, name: String, cell: Cell, contents: Contents) -> usize {
        let binding = Binding { bytes: 0, writable: !matches!(contents, Contents::Buffers(_)), contents };
        self.storage.push(Storage { name, about: Vec::new(), cell, binding });
        self.storage.len() - 1
    }

    pub fn declare(mut self, log_bytes: u64, workgroups: u32) -> Result<Declared> {
        let at = self.bind("host_log".into(), Cell::Atomic32, Contents::Log);
        self.storage[at].binding.bytes = log_bytes;
        self.storage[at].about.push("what the shader tells the host".into());
        let Capabilities { storage_bindings, binding_bytes, .. } = self.adapter;
        if self.storage.len() > storage_bindings as usize {
            return Err(Error::unsupported(format!(
                "the buffers do not fit the adapter's {storage_bindings} bindings"
            )));
        }
        let scratch = self.storage.iter().filter(|it| it.binding.contents == Contents::Scratch);
        let share = scratch.map(|it| it.binding.bytes).max().unwrap_or(1);
        if share > binding_bytes {
            let message =
                format!("a workgroup needs {share} bytes of its own, and the adapter can bind {binding_bytes}");
            return Err(Error::unsupported(message));
        }
        let fitting = (SCRATCH_BYTES.min(binding_bytes) / share).max(1) as u32;
        let batch = workgroups.min(self.adapter.workgroups).min(fitting);

        let (mut wgsl, mut bindings) = (String::new(), Vec::new());
        for (number, Storage { name, about, cell, mut binding }) in (1..).zip(self.storage) {
            let (access, element) = (if binding.writable { "read_write" } else { "read" }, cell.wgsl());
            wgsl += &format!("// {}\n", about.join("; "));
            wgsl += &format!("@group(0) @binding({number}) var<storage, {access}> {name}: array<{element}>;\n");
            if binding.contents == Contents::Scratch {
                wgsl += &format!("const {name}_share = {}u;\n", binding.bytes / u64::from(cell.bytes()));
                binding.bytes *= u64::from(batch);
            }
            bindings.push(binding);
        }
        Ok(Declared { wgsl: wgsl + &self.variables, bindings, batch })
    }
}
