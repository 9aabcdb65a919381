//! Allocates WGSL arrays: in workgroup or private variables while there is room, and else in storage bindings.

use crate::capabilities::Capabilities;
use crate::cell::Cell;
use crate::shader::{Binding, Contents, Member, padded_size};
use warpcheck_ir::{Error, Result, Space};

/// The most private memory that a thread keeps in variables.
const PRIVATE_BYTES: u64 = 2048;
/// The most scratch memory that one binding takes, unless one workgroup needs more.
const SCRATCH_BYTES: u64 = 128 << 20;
const ALIGNMENT: u64 = 32;

/// Memory that needs an array.
#[derive(Clone, Debug)]
pub struct Request {
    pub name: String,
    /// For the comment above the array's declaration.
    pub comment: String,
    pub space: Space,
    pub bytes: u64,
    pub cell: Cell,
    pub writable: bool,
}

/// The part of an array that a [`Request`] was given.
#[derive(Clone, Debug)]
pub struct Place {
    array: String,
    /// The text to put before an index: the index of the first cell and a plus sign, or nothing if that is zero.
    start: String,
    pub cell: Cell,
    pub in_storage: bool,
}

impl Place {
    pub fn cell_at(&self, index: &str) -> String {
        format!("{}[{}{index}]", self.array, self.start)
    }
}

/// What a workgroup or private array of `bytes` takes.
pub fn local_size(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(ALIGNMENT)
}

/// A storage binding. For scratch, `binding.bytes` is the share of one workgroup.
struct Storage {
    name: String,
    comments: Vec<String>,
    cell: Cell,
    binding: Binding,
}

impl Storage {
    fn is_scratch(&self) -> bool {
        self.binding.contents == Contents::Scratch
    }
}

pub struct Allocator {
    adapter: Capabilities,
    threads: u64,
    /// If not, only atomic accesses are ordered in storage, so spilled words of workgroup memory are atomic.
    pub barriers_order_storage: bool,
    free_workgroup_bytes: u64,
    free_private_bytes: u64,
    /// The declarations of the workgroup and private arrays.
    variables: String,
    storage: Vec<Storage>,
}

/// The declarations of a shader's arrays, and what the host must know of them.
pub struct Declarations {
    pub wgsl: String,
    pub bindings: Vec<Binding>,
    pub batch: u32,
}

impl Allocator {
    /// `reserved` bytes of workgroup memory are left for the helper routines.
    pub fn new(adapter: &Capabilities, threads: u32, reserved: u64) -> Allocator {
        Allocator {
            adapter: *adapter,
            threads: threads.into(),
            barriers_order_storage: true,
            free_workgroup_bytes: adapter.workgroup_bytes.saturating_sub(reserved),
            free_private_bytes: PRIVATE_BYTES,
            variables: String::new(),
            storage: Vec::new(),
        }
    }

    /// The most bytes that one more workgroup array can have without spilling.
    pub fn free_workgroup_bytes(&self) -> u64 {
        self.free_workgroup_bytes / ALIGNMENT * ALIGNMENT
    }

    /// Puts workgroup or private memory in a variable if there is room, and else spills it to scratch.
    pub fn place_local(&mut self, request: Request) -> Place {
        let bytes = local_size(request.bytes);
        let is_private = request.space == Space::Private;
        let free = if is_private { &mut self.free_private_bytes } else { &mut self.free_workgroup_bytes };
        // WGSL has no private atomics.
        if bytes > *free || (is_private && request.cell.is_atomic()) {
            return self.spill(request, bytes);
        }
        *free -= bytes;
        let Request { name, comment, cell, .. } = request;
        let space = if is_private { "private" } else { "workgroup" };
        self.variables +=
            &format!("// {comment}\nvar<{space}> {name}: array<{}, {}>;\n", cell.wgsl(), cell.count(bytes));
        Place { array: name, start: String::new(), cell, in_storage: false }
    }

    /// Each workgroup of a dispatch has its own share of a scratch binding. A private buffer has a copy there for each
    /// thread.
    fn spill(&mut self, request: Request, bytes: u64) -> Place {
        let is_private = request.space == Space::Private;
        let needs_atomics = !is_private && !self.barriers_order_storage && matches!(request.cell, Cell::Words(_));
        let cell = if needs_atomics { Cell::Atomic32 } else { request.cell };
        let existing = self.storage.iter().position(|storage| storage.is_scratch() && storage.cell == cell);
        let index =
            existing.unwrap_or_else(|| self.bind(format!("scratch{}", self.storage.len()), cell, Contents::Scratch));
        let scratch = &mut self.storage[index];

        let mut start = format!("slot * {}_share + ", scratch.name);
        if is_private {
            start += &format!("thread * {}u + ", cell.count(bytes));
        }
        start += &format!("{}u + ", cell.count(scratch.binding.bytes));
        scratch.binding.bytes += if is_private { bytes * self.threads } else { bytes };
        scratch.comments.push(request.comment);
        Place { array: scratch.name.clone(), start, cell, in_storage: true }
    }

    /// Whether `count` more buffers can each have a binding, with one left for the log.
    pub fn has_bindings_for(&self, count: usize) -> bool {
        self.storage.len() + count < self.adapter.storage_bindings as usize
    }

    /// Places the global buffer that has this `number`. If `packed`, it may share a binding with others.
    pub fn place_global(&mut self, number: u32, request: Request, packed: bool) -> Result<Place> {
        let Request { name, comment, cell, writable, .. } = request;
        let bytes = padded_size(request.bytes);
        let limit = self.adapter.binding_bytes;
        if bytes > limit {
            let message = format!("{comment} is larger than the {limit} bytes that the adapter can bind");
            return Err(Error::unsupported(message));
        }
        // Buffers can share a binding only if their cells agree.
        let cell = if packed && !cell.is_atomic() { Cell::Words(1) } else { cell };
        let can_share = |storage: &Storage| {
            let holds_buffers = matches!(storage.binding.contents, Contents::Buffers(_));
            packed && holds_buffers && storage.cell == cell && storage.binding.bytes + bytes <= limit
        };
        let shared = self.storage.iter().position(can_share);
        let index = shared.unwrap_or_else(|| self.bind(name, cell, Contents::Buffers(Vec::new())));

        let storage = &mut self.storage[index];
        let offset = storage.binding.bytes;
        if let Contents::Buffers(members) = &mut storage.binding.contents {
            members.push(Member { number, offset, writable });
        }
        storage.binding.bytes += bytes;
        storage.binding.writable |= writable;
        storage.comments.push(comment);
        let start = if offset == 0 { String::new() } else { format!("{}u + ", cell.count(offset)) };
        Ok(Place { array: storage.name.clone(), start, cell, in_storage: true })
    }

    /// Adds an empty storage binding, and gives its index.
    fn bind(&mut self, name: String, cell: Cell, contents: Contents) -> usize {
        let binding = Binding { bytes: 0, writable: contents == Contents::Scratch, contents };
        self.storage.push(Storage { name, comments: Vec::new(), cell, binding });
        self.storage.len() - 1
    }

    /// Declares every array, and the log after them, for a launch of `workgroups`.
    pub fn declare(&self, log_bytes: u64, workgroups: u32) -> Result<Declarations> {
        if !self.has_bindings_for(0) {
            let message = format!("the buffers do not fit the adapter's {} bindings", self.adapter.storage_bindings);
            return Err(Error::unsupported(message));
        }
        let batch = workgroups.min(self.max_batch()?);
        let log = Storage {
            name: "host_log".into(),
            comments: vec!["what the shader tells the host".into()],
            cell: Cell::Atomic32,
            binding: Binding { bytes: log_bytes, writable: true, contents: Contents::Log },
        };

        let mut wgsl = String::new();
        let mut bindings = Vec::new();
        for (number, storage) in (1..).zip(self.storage.iter().chain([&log])) {
            let Storage { name, comments, cell, .. } = storage;
            let mut binding = storage.binding.clone();
            let access = if binding.writable { "read_write" } else { "read" };
            wgsl += &format!("// {}\n", comments.join("; "));
            wgsl += &format!("@group(0) @binding({number}) var<storage, {access}> {name}: array<{}>;\n", cell.wgsl());
            if storage.is_scratch() {
                wgsl += &format!("const {name}_share = {}u;\n", cell.count(binding.bytes));
                binding.bytes *= u64::from(batch);
            }
            bindings.push(binding);
        }
        Ok(Declarations { wgsl: wgsl + &self.variables, bindings, batch })
    }

    /// The most workgroups that one dispatch can have, when each needs its share of scratch.
    fn max_batch(&self) -> Result<u32> {
        let limit = self.adapter.binding_bytes;
        let scratch = self.storage.iter().filter(|storage| storage.is_scratch());
        let share = scratch.map(|storage| storage.binding.bytes).max().unwrap_or(1);
        if share > limit {
            let message = format!("a workgroup needs {share} bytes of its own, and the adapter can bind {limit}");
            return Err(Error::unsupported(message));
        }
        let fitting = (SCRATCH_BYTES.min(limit) / share).max(1) as u32;
        Ok(fitting.min(self.adapter.workgroups))
    }
}
