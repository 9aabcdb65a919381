// The chips that have each instruction are those for which llc 22 selects it.

// RUN: run %s -e dot --target gfx906 --input 0=i32=1
// RUN: run %s -e dot --target gfx1010 --input 0=i32=1
// EXIT: 1
// ERR: `rocdl.udot8` needs an instruction that gfx1010 lacks
llvm.func @dot(%x: i32) attributes {rocdl.kernel} {
  %sum = rocdl.udot8 %x, %x, %x : (i32, i32, i32) -> i32
  llvm.return
}

// RUN: run %s -e signs --target gfx1100 --input 0=i32=1
// RUN: run %s -e signs --target gfx942 --input 0=i32=1
// EXIT: 1
// ERR: gfx942 lacks
llvm.func @signs(%x: i32) attributes {rocdl.kernel} {
  %sum = rocdl.sudot4 %x, %x, %x : (i32, i32, i32) -> i32
  llvm.return
}

// RUN: run %s -e reciprocal --target gfx1250 --input 0=bf16=1
// RUN: run %s -e reciprocal --target gfx950 --input 0=bf16=1
// EXIT: 1
// ERR: gfx950 lacks
llvm.func @reciprocal(%x: bf16) attributes {rocdl.kernel} {
  %y = rocdl.rcp %x bf16 -> bf16
  llvm.return
}

// RUN: run %s -e maximum --target gfx1030 --input 0=1xf32=0 --input 1=f32=2
// RUN: run %s -e maximum --target gfx942 --input 0=1xf32=0 --input 1=f32=2
// EXIT: 1
// ERR: gfx942 lacks
llvm.func @maximum(%m: !llvm.ptr, %x: f32) attributes {rocdl.kernel} {
  %stride = llvm.mlir.constant(0 : i16) : i16
  %bytes = llvm.mlir.constant(4 : i64) : i64
  %zero = llvm.mlir.constant(0 : i32) : i32
  %resource = rocdl.make.buffer.rsrc %m, %stride, %bytes, %zero : !llvm.ptr to !llvm.ptr<8>
  rocdl.raw.ptr.buffer.atomic.fmax %x, %resource, %zero, %zero, %zero : f32
  llvm.return
}
