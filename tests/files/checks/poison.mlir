// A flag that does not hold makes poison, which is a fault when it is used.

// RUN: run %s -e signed_add --input 0=i8=126 --expect ret0=i8=127
// RUN: run %s -e signed_add --input 0=i8=-1 --expect ret0=i8=0
// RUN: run %s -e signed_add --input 0=i8=127
// EXIT: 1
// ERR: error[undefined-behavior]: poison from an overflow
// ERR: this is marked `nsw`, and overflows
func.func @signed_add(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %y = arith.addi %x, %one overflow<nsw> : i8
  return %y : i8
}

// RUN: run %s -e dropped --input 0=i8=127 --expect ret0=i8=127
func.func @dropped(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %most = arith.constant 127 : i8
  %y = arith.addi %x, %one overflow<nsw> : i8
  %is_most = arith.cmpi eq, %x, %most : i8
  %z = arith.select %is_most, %x, %y : i8
  return %z : i8
}

// RUN: run %s -e frozen --input 0=i8=127 --expect ret0=i8=-127
llvm.func @frozen(%x: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %y = llvm.add %x, %one overflow<nsw> : i8
  %z = llvm.add %y, %one : i8
  %defined = llvm.freeze %z : i8
  llvm.return %defined : i8
}

// RUN: run %s -e unsigned_product --input 0=i32=65535
// RUN: run %s -e unsigned_product --input 0=i32=65536
// EXIT: 1
// ERR: this is marked `nuw`
llvm.func @unsigned_product(%x: i32) -> i32 {
  %y = "llvm.mul"(%x, %x) <{overflowFlags = 2 : i32}> : (i32, i32) -> i32
  llvm.return %y : i32
}

// Range analysis must keep the flag where the last thread breaks it.
// RUN: run %s -e by_thread --block 2 --input 0=3xi32=0
// RUN: run %s -e by_thread --block 3 --input 0=3xi32=0
// EXIT: 1
// ERR: poison from an overflow
// ERR: thread (2, 0, 0)
func.func @by_thread(%out: memref<3xi32>) attributes {gpu.kernel} {
  %t = gpu.thread_id x
  %x = arith.index_cast %t : index to i32
  %amount = arith.constant 30 : i32
  %y = arith.shli %x, %amount overflow<nsw, nuw> : i32
  memref.store %y, %out[%t] : memref<3xi32>
  return
}

// RUN: run %s -e truncation --input 0=i32=255
// RUN: run %s -e truncation --input 0=i32=256
// EXIT: 1
// ERR: changes the value
llvm.func @truncation(%x: i32) -> i8 {
  %y = llvm.trunc %x overflow<nuw> : i32 to i8
  llvm.return %y : i8
}

// RUN: run %s -e exact_shift --input 0=i32=-8 --expect ret0=i32=-2
// RUN: run %s -e exact_shift --input 0=i32=10
// EXIT: 1
// ERR: this is marked `exact`
llvm.func @exact_shift(%x: i32) -> i32 {
  %two = llvm.mlir.constant(2 : i32) : i32
  %y = llvm.ashr exact %x, %two : i32
  llvm.return %y : i32
}

// RUN: run %s -e disjoint --input 0=i32=4 --input 1=i32=3
// RUN: run %s -e disjoint --input 0=i32=6 --input 1=i32=3
// EXIT: 1
// ERR: poison from a broken flag
llvm.func @disjoint(%x: i32, %y: i32) -> i32 {
  %z = llvm.or disjoint %x, %y : i32
  llvm.return %z : i32
}

// RUN: run %s -e non_negative --input 0=i32=0
// RUN: run %s -e non_negative --input 0=i32=-1
// EXIT: 1
// ERR: poison from a broken flag
llvm.func @non_negative(%x: i32) -> f32 {
  %y = llvm.uitofp nneg %x : i32 to f32
  llvm.return %y : f32
}

// RUN: run %s -e zeros --input 0=i32=8 --expect ret0=i32=3
// RUN: run %s -e zeros --input 0=i32=0
// EXIT: 1
// ERR: poison from a broken flag
llvm.func @zeros(%x: i32) -> i32 {
  %y = "llvm.intr.cttz"(%x) <{is_zero_poison = true}> : (i32) -> i32
  llvm.return %y : i32
}

// RUN: run %s -e backwards --input 0=4xi32=1 --input 1=i32=1
// RUN: run %s -e backwards --input 0=4xi32=1 --input 1=i32=-1
// EXIT: 1
// ERR: poison from a broken flag
llvm.func @backwards(%m: !llvm.ptr, %i: i32) -> i32 {
  %middle = llvm.getelementptr %m[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %p = llvm.getelementptr inbounds|nuw %middle[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  llvm.return %x : i32
}

// `ninf` allows a NaN.
// RUN: run %s -e no_infinities --input 0=f32=nan
// RUN: run %s -e no_infinities --input 0=f32=100
// EXIT: 1
// ERR: its fast-math flags rule out
func.func @no_infinities(%x: f32) -> f32 {
  %y = math.exp %x fastmath<ninf, contract> : f32
  return %y : f32
}

// RUN: run %s -e reduction --input '0=2xf32=1 2'
// RUN: run %s -e reduction --input '0=2xf32=1 nan'
// EXIT: 1
// ERR: its fast-math flags rule out
func.func @reduction(%v: vector<2xf32>) -> f32 {
  %y = vector.reduction <maxnumf>, %v fastmath<fast> : vector<2xf32> into f32
  return %y : f32
}

// A conversion truncates first.
// RUN: run %s -e to_unsigned --input 0=f32=-0.9 --expect ret0=i8=0
// RUN: run %s -e to_unsigned --input 0=f32=255.9 --expect ret0=i8=-1
// RUN: run %s -e to_unsigned --input 0=f32=256
// EXIT: 1
// ERR: poison from a conversion
// RUN: run %s -e to_unsigned --input 0=f32=-1
// EXIT: 1
// RUN: run %s -e to_unsigned --input 0=f32=nan
// EXIT: 1
func.func @to_unsigned(%x: f32) -> i8 {
  %y = arith.fptoui %x : f32 to i8
  return %y : i8
}

// RUN: run %s -e to_signed --input 0=f32=-2147483648 --expect ret0=i32=-2147483648
// RUN: run %s -e to_signed --input 0=f32=2147483648
// EXIT: 1
// ERR: poison from a conversion
llvm.func @to_signed(%x: f32) -> i32 {
  %y = llvm.fptosi %x : f32 to i32
  llvm.return %y : i32
}

// RUN: run %s -e in_range --input 0=i32=-2
// RUN: run %s -e in_range --input 0=i32=5
// EXIT: 1
// ERR: poison from a broken attribute
llvm.func @in_range(%x: i32 {llvm.range = #llvm.constant_range<i32, -2, 5>}) -> i32 {
  llvm.return %x : i32
}

// RUN: run %s -e register --block 4 --input 0=8xi32=0
// RUN: run %s -e register --block 5 --input 0=8xi32=0
// EXIT: 1
// ERR: poison from a broken attribute
llvm.func @register(%m: !llvm.ptr) attributes {rocdl.kernel} {
  %t = rocdl.workitem.id.x range <i32, 0, 4> : i32
  %p = llvm.getelementptr %m[%t] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %t, %p : i32, !llvm.ptr
  llvm.return
}

// Range analysis bounds a loop's counter exactly: the last sum overflows only if the loop goes one further.
// RUN: run %s -e by_counter --input 0=i32=0 --input 1=i32=48 --expect 0=i32=2147483647
// RUN: run %s -e by_counter --input 0=i32=0 --input 1=i32=49
// EXIT: 1
// ERR: poison from an overflow
func.func @by_counter(%out: memref<i32>, %end: i32) attributes {gpu.kernel} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %large = arith.constant 2147483600 : i32
  scf.for %i = %zero to %end step %one : i32 {
    %sum = arith.addi %i, %large overflow<nsw> : i32
    memref.store %sum, %out[] : memref<i32>
  }
  return
}

// RUN: run %s -e below_zero --block 4 --input 0=4xi64=0 --input 1=i64=3
// RUN: run %s -e below_zero --block 4 --input 0=4xi64=0 --input 1=i64=2
// EXIT: 1
// ERR: this is marked `nuw`
func.func @below_zero(%out: memref<4xindex>, %last: index) attributes {gpu.kernel} {
  %t = gpu.thread_id x
  %rest = arith.subi %last, %t overflow<nuw> : index
  memref.store %rest, %out[%t] : memref<4xindex>
  return
}

// What comes from memory, or round a loop, is frozen too.
// RUN: run %s -e frozen_in_a_kernel --input 0=2xi8
llvm.func @frozen_in_a_kernel(%out: !llvm.ptr) attributes {nvvm.kernel} {
  %one = llvm.mlir.constant(1 : i8) : i8
  %box = llvm.alloca %one x i8 : (i8) -> !llvm.ptr
  %unwritten = llvm.load %box : !llvm.ptr -> i8
  %first = llvm.freeze %unwritten : i8
  llvm.store %first, %out : i8, !llvm.ptr
  llvm.br ^loop(%one, %one : i8, i8)
^loop(%turn: i8, %power: i8):
  %nine = llvm.mlir.constant(9 : i8) : i8
  %next = llvm.add %turn, %one : i8
  %doubled = llvm.add %power, %power overflow<nsw> : i8
  %goes_on = llvm.icmp "slt" %next, %nine : i8
  llvm.cond_br %goes_on, ^loop(%next, %doubled : i8, i8), ^end
^end:
  %second = llvm.freeze %power : i8
  %at = llvm.getelementptr %out[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %second, %at : i8, !llvm.ptr
  llvm.return
}

// The value of a load that races is as arbitrary when it is frozen.
// RUN: run %s -e frozen_race --block 2 --input 0=2xi32=1 --input 1=2xi32
// EXIT: 1
// ERR: error[data-race]
func.func @frozen_race(%m: memref<2xi32>, %out: memref<2xi32>) attributes {gpu.kernel} {
  %t = gpu.thread_id x
  %c1 = arith.constant 1 : index
  %peer = arith.xori %t, %c1 : index
  %theirs = memref.load %m[%peer] : memref<2xi32>
  %zero = arith.constant 0 : i32
  memref.store %zero, %m[%t] : memref<2xi32>
  %frozen = llvm.freeze %theirs : i32
  memref.store %frozen, %out[%t] : memref<2xi32>
  return
}

// SPIR-V has the flags as decorations.
// RUN: run %s -e decorated --input 0=i8=63 --input 1=f32=1 --expect ret0=i8=126
// RUN: run %s -e decorated --input 0=i8=64 --input 1=f32=1
// EXIT: 1
// ERR: poison from an overflow
// RUN: run %s -e decorated --input 0=i8=63 --input 1=f32=0
// EXIT: 1
// ERR: poison from a broken flag
func.func @decorated(%x: i8, %y: f32) -> (i8, f32) {
  %sum = spirv.IAdd %x, %x {no_signed_wrap} : i8
  %ratio = spirv.FDiv %y, %y {fp_fast_math_mode = #spirv.fastmath_mode<NotNaN|NotInf>} : f32
  return %sum, %ratio : i8, f32
}

// MLIR marks a sum of indices so even where a term is negative.
// RUN: run %s -e negative_term --input 0=i8=3 --input 1=i8=-1 --expect ret0=i8=2
func.func @negative_term(%x: i8, %y: i8) -> i8 {
  %sum = spirv.IAdd %x, %y {no_signed_wrap, no_unsigned_wrap} : i8
  return %sum : i8
}
