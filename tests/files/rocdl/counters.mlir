// SIM-ONLY: it tests what orders threads.
// Each kernel passes values between two waves through global memory, and a barrier orders only what was waited for.

// RUN: run %s -e stores --target gfx1201 --block 64 --input 0=64xi32=0
// RUN: run %s -e stores_by_load_counter --target gfx1201 --block 64 --input 0=64xi32=0
// EXIT: 1
// ERR: error[data-race]
func.func private @write_own(%m: memref<64xi32>, %x: i32) {
  %t = gpu.thread_id x
  memref.store %x, %m[%t] : memref<64xi32>
  return
}
func.func private @read_other(%m: memref<64xi32>) -> i32 {
  %t = gpu.thread_id x
  %c32 = arith.constant 32 : index
  %other = arith.xori %t, %c32 : index
  %x = memref.load %m[%other] : memref<64xi32>
  return %x : i32
}
func.func private @print_other(%m: memref<64xi32>) {
  %x = func.call @read_other(%m) : (memref<64xi32>) -> i32
  gpu.printf "%d", %x : i32
  return
}
func.func private @barrier() {
  rocdl.s.barrier.signal id = -1
  rocdl.s.barrier.wait id = -1
  return
}
func.func @stores(%m: memref<64xi32>) attributes {gpu.kernel} {
  %one = arith.constant 1 : i32
  func.call @write_own(%m, %one) : (memref<64xi32>, i32) -> ()
  rocdl.s.wait.storecnt 0
  func.call @barrier() : () -> ()
  func.call @print_other(%m) : (memref<64xi32>) -> ()
  return
}
func.func @stores_by_load_counter(%m: memref<64xi32>) attributes {gpu.kernel} {
  %one = arith.constant 1 : i32
  func.call @write_own(%m, %one) : (memref<64xi32>, i32) -> ()
  amdgpu.memory_counter_wait load(0)
  func.call @barrier() : () -> ()
  func.call @print_other(%m) : (memref<64xi32>) -> ()
  return
}

// `vmcnt` counts stores on gfx9 only.
// RUN: run %s -e stores_by_vmcnt --target gfx942 --block 64 --input 0=64xi32=0
// RUN: run %s -e stores_by_vmcnt --target gfx1100 --block 64 --input 0=64xi32=0
// EXIT: 1
// ERR: error[data-race]
func.func @stores_by_vmcnt(%m: memref<64xi32>) attributes {gpu.kernel} {
  %one = arith.constant 1 : i32
  func.call @write_own(%m, %one) : (memref<64xi32>, i32) -> ()
  rocdl.s.waitcnt 0
  rocdl.s.barrier
  func.call @print_other(%m) : (memref<64xi32>) -> ()
  return
}

// RUN: run %s -e loads --target gfx1201 --block 64 --input 0=64xi32=0
// RUN: run %s -e loads_by_store_counter --target gfx1201 --block 64 --input 0=64xi32=0
// EXIT: 1
// ERR: error[data-race]
func.func @loads(%m: memref<64xi32>) attributes {gpu.kernel} {
  %x = func.call @read_other(%m) : (memref<64xi32>) -> i32
  rocdl.s.wait.loadcnt 0
  func.call @barrier() : () -> ()
  %y = math.ctlz %x : i32
  func.call @write_own(%m, %y) : (memref<64xi32>, i32) -> ()
  return
}
func.func @loads_by_store_counter(%m: memref<64xi32>) attributes {gpu.kernel} {
  %x = func.call @read_other(%m) : (memref<64xi32>) -> i32
  rocdl.s.wait.storecnt 0
  func.call @barrier() : () -> ()
  %y = math.ctlz %x : i32
  func.call @write_own(%m, %y) : (memref<64xi32>, i32) -> ()
  return
}

// A wait tells only of what came before the other waves' signals.
// RUN: run %s -e after_signal --target gfx1201 --block 64 --input 0=64xi32=0
// EXIT: 1
// ERR: error[data-race]
func.func @after_signal(%m: memref<64xi32>) attributes {gpu.kernel} {
  %one = arith.constant 1 : i32
  rocdl.s.barrier.signal id = -1
  func.call @write_own(%m, %one) : (memref<64xi32>, i32) -> ()
  rocdl.s.wait.storecnt 0
  rocdl.s.barrier.wait id = -1
  func.call @print_other(%m) : (memref<64xi32>) -> ()
  return
}

// With both kinds in flight, a wait orders its own kind and not the other. `%read` is loaded before the barrier and
// overwritten after it, and `%written` is stored before it and loaded after it. A flag picks which is done after.
// RUN: run %s -e both_by_load_counter --target gfx1201 --block 64 --input 0=64xi32=0 --input 1=64xi32=0 --input 2=i1=1
// RUN: run %s -e both_by_load_counter --target gfx1201 --block 64 --input 0=64xi32=0 --input 1=64xi32=0 --input 2=i1=0
// EXIT: 1
// ERR: error[data-race]
// RUN: run %s -e both_by_load_counter_split --target gfx1201 --block 64 --input 0=64xi32=0 --input 1=64xi32=0 --input 2=i1=1
// RUN: run %s -e both_by_load_counter_split --target gfx1201 --block 64 --input 0=64xi32=0 --input 1=64xi32=0 --input 2=i1=0
// EXIT: 1
// ERR: error[data-race]
// RUN: run %s -e both_by_store_counter --target gfx1201 --block 64 --input 0=64xi32=0 --input 1=64xi32=0 --input 2=i1=0
// RUN: run %s -e both_by_store_counter --target gfx1201 --block 64 --input 0=64xi32=0 --input 1=64xi32=0 --input 2=i1=1
// EXIT: 1
// ERR: error[data-race]
// RUN: run %s -e both_by_store_counter_split --target gfx1201 --block 64 --input 0=64xi32=0 --input 1=64xi32=0 --input 2=i1=0
// RUN: run %s -e both_by_store_counter_split --target gfx1201 --block 64 --input 0=64xi32=0 --input 1=64xi32=0 --input 2=i1=1
// EXIT: 1
// ERR: error[data-race]
func.func private @start_both(%read: memref<64xi32>, %written: memref<64xi32>) -> i32 {
  %one = arith.constant 1 : i32
  func.call @write_own(%written, %one) : (memref<64xi32>, i32) -> ()
  %x = func.call @read_other(%read) : (memref<64xi32>) -> i32
  return %x : i32
}
func.func private @finish_one(%read: memref<64xi32>, %written: memref<64xi32>, %x: i32, %overwrites: i1) {
  scf.if %overwrites {
    %y = math.ctlz %x : i32
    func.call @write_own(%read, %y) : (memref<64xi32>, i32) -> ()
  } else {
    func.call @print_other(%written) : (memref<64xi32>) -> ()
  }
  return
}
func.func private @split_barrier() {
  rocdl.s.barrier.signal id = -1
  gpu.printf "between"
  rocdl.s.barrier.wait id = -1
  return
}
func.func @both_by_load_counter(%read: memref<64xi32>, %written: memref<64xi32>, %overwrites: i1) attributes {gpu.kernel} {
  %x = func.call @start_both(%read, %written) : (memref<64xi32>, memref<64xi32>) -> i32
  rocdl.s.wait.loadcnt 0
  func.call @barrier() : () -> ()
  func.call @finish_one(%read, %written, %x, %overwrites) : (memref<64xi32>, memref<64xi32>, i32, i1) -> ()
  return
}
func.func @both_by_load_counter_split(%read: memref<64xi32>, %written: memref<64xi32>, %overwrites: i1) attributes {gpu.kernel} {
  %x = func.call @start_both(%read, %written) : (memref<64xi32>, memref<64xi32>) -> i32
  rocdl.s.wait.loadcnt 0
  func.call @split_barrier() : () -> ()
  func.call @finish_one(%read, %written, %x, %overwrites) : (memref<64xi32>, memref<64xi32>, i32, i1) -> ()
  return
}
func.func @both_by_store_counter(%read: memref<64xi32>, %written: memref<64xi32>, %overwrites: i1) attributes {gpu.kernel} {
  %x = func.call @start_both(%read, %written) : (memref<64xi32>, memref<64xi32>) -> i32
  rocdl.s.wait.storecnt 0
  func.call @barrier() : () -> ()
  func.call @finish_one(%read, %written, %x, %overwrites) : (memref<64xi32>, memref<64xi32>, i32, i1) -> ()
  return
}
func.func @both_by_store_counter_split(%read: memref<64xi32>, %written: memref<64xi32>, %overwrites: i1) attributes {gpu.kernel} {
  %x = func.call @start_both(%read, %written) : (memref<64xi32>, memref<64xi32>) -> i32
  rocdl.s.wait.storecnt 0
  func.call @split_barrier() : () -> ()
  func.call @finish_one(%read, %written, %x, %overwrites) : (memref<64xi32>, memref<64xi32>, i32, i1) -> ()
  return
}
