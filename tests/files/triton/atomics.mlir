// SIM-ONLY: WGSL cannot wait for another workgroup
// RUN: run %s -e tickets --grid 5 --input 0=1xi32=0 --input 1=5xi32=0 --expect 0=1xi32=5 --expect 1=5xi32=5
// RUN: run %s -e locked --grid 6 --input 0=1xi32=0 --input 1=64xf32=0 --expect 1=64xf32=6
// RUN: run %s -e relaxed --grid 2 --input 0=1xi32=0 --input 1=64xf32=0
// EXIT: 1
// ERR: data-race

// A scalar op happens once for its program.
tt.func @tickets(%counter: !tt.ptr<i32>, %out: !tt.ptr<i32>) {
  %c1 = arith.constant 1 : i32
  %programs = tt.get_num_programs x : i32
  %ticket = tt.atomic_rmw add, relaxed, gpu, %counter, %c1 : (!tt.ptr<i32>, i32) -> i32
  %place = tt.addptr %out, %ticket : !tt.ptr<i32>, i32
  tt.store %place, %programs : !tt.ptr<i32>
  tt.return
}

tt.func @locked(%lock: !tt.ptr<i32>, %sums: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  tt.call @add_under_lock(%lock, %sums) : (!tt.ptr<i32>, !tt.ptr<f32>) -> ()
  %old = tt.atomic_rmw exch, release, gpu, %lock, %c0 : (!tt.ptr<i32>, i32) -> i32
  tt.return
}

tt.func @relaxed(%lock: !tt.ptr<i32>, %sums: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  tt.call @add_under_lock(%lock, %sums) : (!tt.ptr<i32>, !tt.ptr<f32>) -> ()
  %old = tt.atomic_rmw exch, relaxed, gpu, %lock, %c0 : (!tt.ptr<i32>, i32) -> i32
  tt.return
}

tt.func private @add_under_lock(%lock: !tt.ptr<i32>, %sums: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %ones = arith.constant dense<1.0> : tensor<64xf32>
  scf.while : () -> () {
    %old = tt.atomic_cas acquire, gpu, %lock, %c0, %c1 : (!tt.ptr<i32>, i32, i32) -> i32
    %is_taken = arith.cmpi eq, %old, %c1 : i32
    scf.condition(%is_taken)
  } do {
    scf.yield
  }
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %bases = tt.splat %sums : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %pointers = tt.addptr %bases, %range : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %x = tt.load %pointers : tensor<64x!tt.ptr<f32>>
  %y = arith.addf %x, %ones : tensor<64xf32>
  tt.store %pointers, %y : tensor<64x!tt.ptr<f32>>
  tt.return
}
