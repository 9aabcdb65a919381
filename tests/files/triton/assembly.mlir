// SIM-ONLY: WGSL has no addresses
// RUN: run %s --input '0=2xi8=1 2' --input 1=1xi32=5 --expect '0=2xi8=16 32' --expect 1=1xi32=6 --expect 2=1xi32=5
tt.func @packed(%bytes: !tt.ptr<i8>, %counter: !tt.ptr<i32>, %out: !tt.ptr<i32>) {
  %range = tt.make_range {start = 0 : i32, end = 2 : i32} : tensor<2xi32>
  %bases = tt.splat %bytes : !tt.ptr<i8> -> tensor<2x!tt.ptr<i8>>
  %pointers = tt.addptr %bases, %range : tensor<2x!tt.ptr<i8>>, tensor<2xi32>
  %x = tt.load %pointers : tensor<2x!tt.ptr<i8>>
  %y:2 = tt.elementwise_inline_asm "shl.b32 $0, $2, 1; shl.b32 $1, $2, 4;" {constraints = "=r,=r,r", packed_element = 4 : i32, pure = true} %x : tensor<2xi8> -> tensor<2xi8>, tensor<2xi8>
  tt.store %pointers, %y#1 : tensor<2x!tt.ptr<i8>>
  %old = tt.elementwise_inline_asm "atom.global.add.u32 $0, [$1], 1;" {constraints = "=r,l", packed_element = 1 : i32, pure = false} %counter : !tt.ptr<i32> -> i32
  tt.store %out, %old : !tt.ptr<i32>
  %unused = tt.elementwise_inline_asm "mov.u32 $0, 1;" {constraints = "=r", packed_element = 1 : i32, pure = true} -> i32
  tt.return
}
