// A loop carries two memrefs and swaps them, so either parameter may be read or written.
// RUN: run %s --input 0=1xi32=1 --input 1=1xi32=0 --expect 0=1xi32=4 --expect 1=1xi32=8
func.func @main(%a: memref<1xi32>, %b: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %a, %to = %b) -> (memref<1xi32>, memref<1xi32>) {
    %x = memref.load %from[%c0] : memref<1xi32>
    %doubled = arith.addi %x, %x : i32
    memref.store %doubled, %to[%c0] : memref<1xi32>
    scf.yield %to, %from : memref<1xi32>, memref<1xi32>
  }
  return
}
