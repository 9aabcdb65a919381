//! Buffers stay on the device between launches, and the host still sees and changes their current bytes.

use crate::Test;
use crate::programs::{assert_agree, host_program, launch};
use warpcheck::gpu::Gpu;
use warpcheck_ir::{Access, Binary, Builder, Geometry, Id, Result, SpecialisedKernel, Type, Value};
use warpcheck_sim::{Device, Launched};

pub const TESTS: &[Test] = &[
    ("buffers_stay_between_launches", buffers_stay_between_launches),
    ("the_host_reads_between_launches", the_host_reads_between_launches),
    ("the_host_writes_between_launches", the_host_writes_between_launches),
];

const THREADS: u32 = 8;
/// Not whole words, so that the device's copy has padding.
const BYTES: usize = 4 * THREADS as usize + 3;

#[derive(Debug, Default, PartialEq)]
struct Transfers {
    uploads: u32,
    downloads: u32,
}

struct Counted<'a> {
    gpu: &'a mut Gpu,
    transfers: Transfers,
}

impl Device for Counted<'_> {
    fn upload(&mut self, number: u32, bytes: Vec<u8>) {
        self.transfers.uploads += 1;
        self.gpu.upload(number, bytes);
    }

    fn launch(&mut self, kernel: &SpecialisedKernel) -> Result<Launched> {
        self.gpu.launch(kernel)
    }

    fn download(&mut self, number: u32) -> Result<Option<Vec<u8>>> {
        self.transfers.downloads += 1;
        self.gpu.download(number)
    }

    fn release(&mut self, number: u32) {
        self.gpu.release(number);
    }
}

/// Launches a kernel that adds each word of the first buffer to that of the second.
fn accumulate(b: &mut Builder, buffers: &[Value]) {
    launch(b, Geometry { grid: [1; 3], block: [THREADS, 1, 1], subgroup_size: 4 }, |b| {
        let thread = b.id(Id::Thread(0));
        let offset = b.with_constant(Binary::Mul, thread, 4);
        let addend = b.load(Access::new(buffers[0], offset), Type::I32, 1)[0];
        let old = b.load(Access::new(buffers[1], offset), Type::I32, 1)[0];
        let new = b.add(old, addend);
        b.store(Access::new(buffers[1], offset), &[new]);
    });
}

/// Compares with the simulator a program that runs `between` after two launches and before a third.
fn transfers(gpu: &mut Gpu, between: impl FnOnce(&mut Builder, &[Value])) -> Transfers {
    let program = host_program(3, |b, buffers| {
        accumulate(b, buffers);
        accumulate(b, buffers);
        between(b, buffers);
        accumulate(b, buffers);
    });
    let mut counted = Counted { gpu, transfers: Transfers::default() };
    assert_agree(&mut counted, &program, &[vec![1; BYTES], vec![2; BYTES], vec![3; BYTES]], "three launches");
    counted.transfers
}

fn buffers_stay_between_launches(gpu: &mut Gpu) {
    assert_eq!(transfers(gpu, |_, _| {}), Transfers { uploads: 2, downloads: 1 });
}

/// The offsets of an 8-byte access that lies within a buffer, and of one that crosses its end.
const OFFSETS: [i64; 2] = [8, 28];

fn the_host_reads_between_launches(gpu: &mut Gpu) {
    for offset in OFFSETS {
        let copy_sum = |b: &mut Builder, buffers: &[Value]| {
            let from = Access::new(buffers[1], b.index(offset));
            let to = Access::new(buffers[2], b.index(0));
            let sums = b.load(from, Type::I32, 2);
            b.store(to, &sums);
        };
        assert_eq!(transfers(gpu, copy_sum), Transfers { uploads: 2, downloads: 2 });
    }
}

fn the_host_writes_between_launches(gpu: &mut Gpu) {
    for offset in OFFSETS {
        let overwrite = |buffer: usize| {
            move |b: &mut Builder, buffers: &[Value]| {
                let to = Access::new(buffers[buffer], b.index(offset));
                let seven = b.int(Type::I32, 7);
                b.store(to, &[seven, seven]);
            }
        };
        assert_eq!(transfers(gpu, overwrite(0)), Transfers { uploads: 3, downloads: 1 });
        assert_eq!(transfers(gpu, overwrite(1)), Transfers { uploads: 3, downloads: 2 });
    }
}
