// Forms that LLVM 16 and 17 print: attributes for properties, and a reduction in the middle of its loop.
// RUN: run %s --input "0=4xf32=1 5 2 3"
// OUT: ret0: f32=5
// OUT: ret1: f32=3
func.func @main(%m: memref<4xf32>) -> (f32, f32) {
  %c0 = "arith.constant"() {value = 0 : index} : () -> index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  memref.assume_alignment %m, 16 : memref<4xf32>
  %most = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%zero) -> f32 {
    %x = memref.load %m[%i] : memref<4xf32>
    scf.reduce(%x) : f32 {
    ^bb0(%a: f32, %b: f32):
      %larger = arith.maxf %a, %b : f32
      scf.reduce.return %larger : f32
    }
    scf.yield
  }
  %copy = "memref.alloc"(%c4) {operand_segment_sizes = array<i32: 1, 0>} : (index) -> memref<?xf32>
  "affine.for"() ({
  ^bb0(%i: index):
    %x = memref.load %m[%i] : memref<4xf32>
    memref.store %x, %copy[%i] : memref<?xf32>
    "affine.yield"() : () -> ()
  }) {lower_bound = affine_map<() -> (0)>, step = 1 : index, upper_bound = affine_map<() -> (4)>} : () -> ()
  %square = memref.expand_shape %copy [[0, 1]] : memref<?xf32> into memref<?x2xf32>
  %last = memref.load %square[%c1, %c1] : memref<?x2xf32>
  return %most, %last : f32, f32
}
