//! The memory that lowering takes grows no faster than its input. This has a binary of its own, to count allocations.

use allocation_counter::AllocationInfo;
use warpcheck_mlir::{Module, Options};

const SMALL: usize = 500;
const LARGE: usize = 4 * SMALL;
/// Linear growth gives 4, and quadratic growth 16. Tables that double in size add a little.
const MOST_GROWTH: u64 = 6;

/// A kernel that builds a value of type `ty` in `steps` steps. `step(n)` makes `%v{n + 1}` from `%v{n}`.
fn chain(ty: &str, steps: usize, step: impl Fn(usize) -> String) -> String {
    let body: String = (0..steps).map(|n| step(n) + "\n").collect();
    format!(
        "gpu.func @build(%x: f32, %c: i1, %out: !llvm.ptr) kernel {{
           %pair = vector.broadcast %x : f32 to vector<2xf32>
           %v0 = llvm.mlir.zero : {ty}
           {body}
           llvm.store %v{steps}, %out : {ty}, !llvm.ptr
           gpu.return
         }}"
    )
}

fn measure(text: &str) -> AllocationInfo {
    let module = Module::parse(text).unwrap();
    allocation_counter::measure(|| {
        module.lower(&Options::default()).unwrap();
    })
}

/// Checks the growth of what `bytes` counts. `kernel` takes the number of elements.
fn assert_linear(bytes: fn(AllocationInfo) -> u64, kernel: impl Fn(usize) -> String) {
    let small = bytes(measure(&kernel(SMALL)));
    let large = bytes(measure(&kernel(LARGE)));
    assert!(large < small * MOST_GROWTH, "{small} bytes for {SMALL} elements, and {large} for {LARGE}");
}

/// All bytes that are ever allocated. A copy at each step shows here, even if it is soon freed.
fn total(info: AllocationInfo) -> u64 {
    info.bytes_total
}

fn peak(info: AllocationInfo) -> u64 {
    info.bytes_max
}

#[test]
fn vector_insert_updates_in_place() {
    assert_linear(total, |size| {
        let ty = format!("vector<{size}xf32>");
        chain(&ty, size, |n| format!("%v{} = vector.insert %x, %v{n}[{n}] : f32 into {ty}", n + 1))
    });
}

#[test]
fn insert_strided_slice_updates_in_place() {
    assert_linear(total, |size| {
        let ty = format!("vector<{size}xf32>");
        chain(&ty, size - 1, |n| {
            let slice = format!("{{offsets = [{n}], strides = [1]}}");
            format!("%v{} = vector.insert_strided_slice %pair, %v{n} {slice} : vector<2xf32> into {ty}", n + 1)
        })
    });
}

#[test]
fn insertelement_updates_in_place_across_blocks() {
    assert_linear(total, |size| {
        let ty = format!("vector<{size}xf32>");
        chain(&ty, size, |n| {
            let next = n + 1;
            format!(
                "%i{n} = llvm.mlir.constant({n} : i32) : i32
                 %old{n} = llvm.extractelement %v{n}[%i{n} : i32] : {ty}
                 %sum{n} = llvm.fadd %old{n}, %x : f32
                 %v{next} = llvm.insertelement %sum{n}, %v{n}[%i{n} : i32] : {ty}
                 llvm.br ^next{n}
               ^next{n}:"
            )
        })
    });
}

#[test]
fn insertvalue_updates_in_place() {
    assert_linear(total, |size| {
        let ty = format!("!llvm.array<{size} x f32>");
        chain(&ty, size, |n| format!("%v{} = llvm.insertvalue %x, %v{n}[{n}] : {ty}", n + 1))
    });
}

#[test]
fn copies_that_are_needed_are_freed() {
    assert_linear(peak, |size| {
        let ty = format!("vector<{size}xf32>");
        chain(&ty, size, |n| {
            let next = n + 1;
            format!(
                "%unused{n} = vector.insert %x, %v{n}[0] : f32 into {ty}
                 %v{next} = scf.if %c -> {ty} {{
                   %new = vector.insert %x, %v{n}[{n}] : f32 into {ty}
                   scf.yield %new : {ty}
                 }} else {{
                   scf.yield %v{n} : {ty}
                 }}"
            )
        })
    });
}
