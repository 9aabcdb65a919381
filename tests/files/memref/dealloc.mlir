// A buffer can be used until it is freed, and not after.
// RUN: run %s -e on_host --input 0=i1=0 --expect ret0=i32=7
// RUN: run %s -e on_host --input 0=i1=1
// EXIT: 1
// ERR: freed
func.func @on_host(%frees_early: i1) -> i32 {
  %seven = arith.constant 7 : i32
  %buffer = memref.alloc() : memref<i32>
  memref.store %seven, %buffer[] : memref<i32>
  scf.if %frees_early {
    memref.dealloc %buffer : memref<i32>
  }
  %value = memref.load %buffer[] : memref<i32>
  return %value : i32
}

// RUN: run %s -e on_device
// EXIT: 1
// ERR: freed
func.func @on_device() {
  %seven = arith.constant 7 : i32
  %buffer = gpu.alloc () : memref<4xi32>
  gpu.dealloc %buffer : memref<4xi32>
  gpu.memset %buffer, %seven : memref<4xi32>, i32
  return
}
