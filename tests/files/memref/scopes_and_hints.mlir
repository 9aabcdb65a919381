// Scopes, casts and hints, with the accesses that go through them. The values are mlir-runner's.
// RUN: run %s
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %values = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %first = memref.alloc() : memref<4xi32>
  %second = memref.alloc() : memref<4xi32>
  %a, %b = memref.distinct_objects %first, %second : memref<4xi32>, memref<4xi32>
  affine.vector_store %values, %a[0] : memref<4xi32>, vector<4xi32>
  affine.prefetch %a[2], read, locality<3>, data : memref<4xi32>
  memref.prefetch %b[%c1], write, locality<0>, data : memref<4xi32>
  %0 = vector.load %first[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %0 : vector<4xi32>
  // LINE: ( 1, 2, 3, 4 )

  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %new = arith.constant dense<[70, 80, 90]> : vector<3xi32>
  vector.store %values, %b[%c0] : memref<4xi32>, vector<4xi32>
  vector.maskedstore %b[%c1], %mask, %new : memref<4xi32>, vector<3xi1>, vector<3xi32>
  %1 = vector.load %second[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %1 : vector<4xi32>
  // LINE: ( 1, 70, 3, 90 )

  %global = memref.memory_space_cast %b : memref<4xi32> to memref<4xi32, 1>
  %2 = memref.load %global[%c1] : memref<4xi32, 1>
  vector.print %2 : i32
  // LINE: 70

  // The aligned pointer of a view is that of its buffer, with no offset.
  %view = memref.subview %a[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  %index = memref.extract_aligned_pointer_as_index %view : memref<2xi32, strided<[1], offset: 2>> -> index
  %address = arith.index_cast %index : index to i64
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  %3 = llvm.load %pointer : !llvm.ptr -> i32
  vector.print %3 : i32
  // LINE: 1

  %copied = memref.alloca_scope -> i32 {
    %scratch = memref.alloca() : memref<4xi32>
    vector.store %values, %scratch[%c0] : memref<4xi32>, vector<4xi32>
    %element = memref.load %scratch[%c1] : memref<4xi32>
    memref.alloca_scope.return %element : i32
  }
  vector.print %copied : i32
  // LINE: 2

  %product = scf.execute_region -> i32 {
    %one = arith.constant 1 : i32
    %all = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%one) -> i32 {
      %element = memref.load %a[%i] : memref<4xi32>
      scf.reduce(%element : i32) {
      ^bb0(%left: i32, %right: i32):
        %both = arith.muli %left, %right : i32
        scf.reduce.return %both : i32
      }
    }
    scf.yield %all : i32
  }
  vector.print %product : i32
  // LINE: 24
  return
}
