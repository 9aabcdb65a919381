// RUN: run %s -e bits --input '0=2xf32=1 -2' --expect 'ret0=2xi32=1065353216 -1073741824'
func.func @bits(%x: tensor<2xf32>) -> tensor<2xi32> {
  %copy = bufferization.alloc_tensor() copy(%x) : tensor<2xf32>
  %bits = tensor.bitcast %copy : tensor<2xf32> to tensor<2xi32>
  bufferization.dealloc_tensor %copy : tensor<2xf32>
  return %bits : tensor<2xi32>
}

// A buffer is freed if its condition holds and it is not retained. The result says who owns the retained one.
// RUN: run %s -e release --input 0=i1=0
// LINE: 1
// LINE: 7
// LINE: 7
// RUN: run %s -e release --input 0=i1=1
// EXIT: 1
// ERR: freed
func.func @release(%frees: i1) {
  %true = arith.constant true
  %seven = arith.constant 7 : i32
  %kept = memref.alloc() : memref<i32>
  %other = memref.alloc() : memref<i32>
  memref.store %seven, %kept[] : memref<i32>
  memref.store %seven, %other[] : memref<i32>
  %owned = bufferization.dealloc (%kept, %other : memref<i32>, memref<i32>) if (%true, %frees)
    retain (%kept : memref<i32>)
  vector.print %owned : i1
  %0 = memref.load %kept[] : memref<i32>
  vector.print %0 : i32
  %1 = memref.load %other[] : memref<i32>
  vector.print %1 : i32
  return
}
