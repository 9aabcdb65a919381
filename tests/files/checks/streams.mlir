// The last argument says whether the second piece of work waits for the first.

// RUN: run %s -e tokens --input 0=4xi32=0 --input 1=4xi32=0 --input 2=i1=1 --expect 1=4xi32=7
// RUN: run %s -e tokens --input 0=4xi32=0 --input 1=4xi32=0 --input 2=i1=0
// EXIT: 1
// ERR: error[data-race]: an asynchronous op writes
func.func @tokens(%a: memref<4xi32>, %b: memref<4xi32>, %waits: i1) {
  %seven = arith.constant 7 : i32
  %start = gpu.wait async
  %filled = gpu.memset async [%start] %a, %seven : memref<4xi32>, i32
  %joined = gpu.wait async [%filled]
  %before = arith.select %waits, %joined, %start : !gpu.async.token
  %copied = gpu.memcpy async [%before] %b, %a : memref<4xi32>, memref<4xi32>
  gpu.wait [%filled, %copied]
  return
}

// RUN: run %s -e tasks --input 0=i32=0 --input 1=i1=1 --expect ret0=i32=7
// RUN: run %s -e tasks --input 0=i32=0 --input 1=i1=0
// EXIT: 1
// ERR: error[data-race]: an asynchronous op writes
func.func @tasks(%m: memref<i32>, %waits: i1) -> i32 {
  %seven = arith.constant 7 : i32
  %token, %value = async.execute -> !async.value<i32> {
    memref.store %seven, %m[] : memref<i32>
    async.yield %seven : i32
  }
  scf.if %waits {
    %unused = async.await %value : !async.value<i32>
  }
  %x = memref.load %m[] : memref<i32>
  return %x : i32
}

// RUN: run %s -e driver --input 0=4xi32=0 --input 1=4xi32=0 --input 2=i1=1 --expect 1=4xi32=7
// RUN: run %s -e driver --input 0=4xi32=0 --input 1=4xi32=0 --input 2=i1=0
// EXIT: 1
// ERR: error[data-race]: an asynchronous op writes
llvm.func @driver(%a: !llvm.ptr, %b: !llvm.ptr, %waits: i1) {
  %seven = llvm.mlir.constant(7 : i32) : i32
  %count = llvm.mlir.constant(4 : i64) : i64
  %bytes = llvm.mlir.constant(16 : i64) : i64
  %first = llvm.call @mgpuStreamCreate() : () -> !llvm.ptr
  %second = llvm.call @mgpuStreamCreate() : () -> !llvm.ptr
  %event = llvm.call @mgpuEventCreate() : () -> !llvm.ptr
  llvm.call @mgpuMemset32(%a, %seven, %count, %first) : (!llvm.ptr, i32, i64, !llvm.ptr) -> ()
  llvm.call @mgpuEventRecord(%event, %first) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.cond_br %waits, ^wait, ^copy
^wait:
  llvm.call @mgpuStreamWaitEvent(%second, %event) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.br ^copy
^copy:
  llvm.call @mgpuMemcpy(%b, %a, %bytes, %second) : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr) -> ()
  llvm.call @mgpuStreamSynchronize(%second) : (!llvm.ptr) -> ()
  %x = llvm.load %b : !llvm.ptr -> i32
  llvm.store %x, %a : i32, !llvm.ptr
  llvm.return
}

// The token of an `async.execute` covers a `gpu` op in it only if its body waits for that.
// RUN: run %s -e nested --input 0=1xi32=0 --input 1=i1=1 --expect ret0=i32=7
// RUN: run %s -e nested --input 0=1xi32=0 --input 1=i1=0
// EXIT: 1
// ERR: error[data-race]
func.func @nested(%m: memref<1xi32>, %waits: i1) -> i32 {
  %token = async.execute {
    %seven = arith.constant 7 : i32
    %set = gpu.memset async %m, %seven : memref<1xi32>, i32
    scf.if %waits {
      gpu.wait [%set]
    }
    async.yield
  }
  async.await %token : !async.token
  %x = affine.load %m[0] : memref<1xi32>
  return %x : i32
}
