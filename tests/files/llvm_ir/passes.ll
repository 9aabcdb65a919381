; Without module scope, a dump holds one function. Its attributes and declarations are not printed.
; RUN: bisect %s --block 4 --input 0=4xi32=5 --target sm_80
; EXIT: 1
; OUT: wrong after Broken (line 30), and right after InstCombinePass (line 18)
; SIM-ONLY: it reads a log

; *** IR Dump After SROAPass on scale ***
define ptx_kernel void @scale(ptr %data) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %data, i32 %id
  %x = load i32, ptr %own
  %y = mul i32 %x, 4
  store i32 %y, ptr %own
  ret void
}

; *** IR Dump After EarlyCSEPass on scale omitted because no change ***
; *** IR Dump After InstCombinePass on scale ***
define ptx_kernel void @scale(ptr %data) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %data, i32 %id
  %x = load i32, ptr %own
  %y = shl i32 %x, 2
  store i32 %y, ptr %own
  ret void
}

; The next pass shifts too far.

; *** IR Dump After Broken on scale ***
define ptx_kernel void @scale(ptr %data) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %data, i32 %id
  %x = load i32, ptr %own
  %y = shl i32 %x, 4
  store i32 %y, ptr %own
  ret void
}
