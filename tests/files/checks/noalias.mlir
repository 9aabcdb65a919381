// The kernel copies four elements of one buffer, from element 0 to element `%to`.

// RUN: run %s -e one_buffer --input '0=8xi32=1 2 3 4 0 0 0 0' --input 1=i64=4 --expect '0=8xi32=1 2 3 4 1 2 3 4'
// RUN: run %s -e one_buffer --input 0=8xi32=1 --input 1=i64=3
// EXIT: 1
// ERR: error[undefined-behavior]: byte 12 of a buffer is written
// ERR: argument 1, which is `noalias`
// RUN: run %s -e two_buffers --input 0=8xi32=1 --input 1=8xi32=0 --expect 1=8xi32='1 1 1 1 0 0 0 0'
// Bytes that are only read may be read through both.
// RUN: run %s -e only_read --input 0=8xi32=1 --input 1=8xi32=0 --expect 1=8xi32='2 0 0 0 0 0 0 0'
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @copy(%in: memref<8xi32>, %out: memref<8xi32> {llvm.noalias}, %to: index) kernel {
      affine.for %i = 0 to 4 {
        %x = memref.load %in[%i] : memref<8xi32>
        %at = arith.addi %i, %to : index
        memref.store %x, %out[%at] : memref<8xi32>
      }
      gpu.return
    }
    gpu.func @add(%a: memref<8xi32> {llvm.noalias}, %b: memref<8xi32> {llvm.noalias}, %out: memref<8xi32>) kernel {
      %t = gpu.thread_id x
      %x = memref.load %a[%t] : memref<8xi32>
      %y = memref.load %b[%t] : memref<8xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %out[%t] : memref<8xi32>
      gpu.return
    }
  }
  func.func @one_buffer(%m: memref<8xi32>, %to: index) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@copy blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
      args(%m : memref<8xi32>, %m : memref<8xi32>, %to : index)
    return
  }
  func.func @two_buffers(%in: memref<8xi32>, %out: memref<8xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@copy blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
      args(%in : memref<8xi32>, %out : memref<8xi32>, %c0 : index)
    return
  }
  func.func @only_read(%in: memref<8xi32>, %out: memref<8xi32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@add blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
      args(%in : memref<8xi32>, %in : memref<8xi32>, %out : memref<8xi32>)
    return
  }
}
