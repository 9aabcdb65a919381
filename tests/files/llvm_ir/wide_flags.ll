; The flags of an op on more than 64 bits give poison, as they do on narrower integers.
target triple = "nvptx64-nvidia-cuda"

; RUN: run %s -e exact_shift --block 1 --input 0=i64=-8 --input 1=1xi64 --expect 1=1xi64=-2
; RUN: run %s -e exact_shift --block 1 --input 0=i64=-7 --input 1=1xi64
; EXIT: 1
; ERR: this is marked `exact`, and has a remainder
define ptx_kernel void @exact_shift(i64 %x, ptr addrspace(1) %out) {
  %wide = sext i64 %x to i128
  %y = ashr exact i128 %wide, 2
  %result = trunc i128 %y to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

; RUN: run %s -e exact_division --block 1 --input 0=i64=-9 --input 1=1xi64 --expect 1=1xi64=-3
; RUN: run %s -e exact_division --block 1 --input 0=i64=-8 --input 1=1xi64
; EXIT: 1
; ERR: this is marked `exact`, and has a remainder
define ptx_kernel void @exact_division(i64 %x, ptr addrspace(1) %out) {
  %wide = sext i64 %x to i128
  %y = sdiv exact i128 %wide, 3
  %result = trunc i128 %y to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

; RUN: run %s -e disjoint --block 1 --input 0=i64=2 --input 1=1xi64 --expect 1=1xi64=3
; RUN: run %s -e disjoint --block 1 --input 0=i64=-2 --input 1=1xi64
; EXIT: 1
; ERR: this gets an operand that its flag rules out
define ptx_kernel void @disjoint(i64 %x, ptr addrspace(1) %out) {
  %wide = sext i64 %x to i128
  %y = or disjoint i128 %wide, 18446744073709551617
  %result = trunc i128 %y to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

; RUN: run %s -e non_negative --block 1 --input 0=i64=5 --input 1=1xi64 --expect 1=1xi64=5
; RUN: run %s -e non_negative --block 1 --input 0=i64=-5 --input 1=1xi64
; EXIT: 1
; ERR: this gets an operand that its flag rules out
define ptx_kernel void @non_negative(i64 %x, ptr addrspace(1) %out) {
  %y = zext nneg i64 %x to i128
  %result = trunc i128 %y to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

; RUN: run %s -e truncation --block 1 --input 0=i64=5 --input 1=1xi64 --expect 1=1xi64=5
; RUN: run %s -e truncation --block 1 --input 0=i64=-5 --input 1=1xi64
; EXIT: 1
; ERR: changes the value
define ptx_kernel void @truncation(i64 %x, ptr addrspace(1) %out) {
  %wide = sext i64 %x to i128
  %result = trunc nuw i128 %wide to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

; RUN: run %s -e same_sign --block 1 --input 0=i64=5 --input 1=1xi64 --expect 1=1xi64=1
; RUN: run %s -e same_sign --block 1 --input 0=i64=-5 --input 1=1xi64
; EXIT: 1
; ERR: this gets an operand that its flag rules out
define ptx_kernel void @same_sign(i64 %x, ptr addrspace(1) %out) {
  %wide = sext i64 %x to i128
  %y = icmp samesign ult i128 %wide, 7
  %result = zext i1 %y to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

; RUN: run %s -e leading_zeros --block 1 --input 0=i64=1 --input 1=1xi64 --expect 1=1xi64=127
; RUN: run %s -e leading_zeros --block 1 --input 0=i64=0 --input 1=1xi64
; EXIT: 1
; ERR: this gets an operand that its flag rules out
define ptx_kernel void @leading_zeros(i64 %x, ptr addrspace(1) %out) {
  %wide = sext i64 %x to i128
  %y = call i128 @llvm.ctlz.i128(i128 %wide, i1 true)
  %result = trunc i128 %y to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

; RUN: run %s -e magnitude --block 1 --input 0=i64=-3 --input 1=1xi64 --expect 1=1xi64=3
; RUN: run %s -e magnitude --block 1 --input 0=i64=-9223372036854775808 --input 1=1xi64
; EXIT: 1
; ERR: this gets an operand that its flag rules out
define ptx_kernel void @magnitude(i64 %x, ptr addrspace(1) %out) {
  %wide = sext i64 %x to i128
  %high = shl i128 %wide, 64
  %size = call i128 @llvm.abs.i128(i128 %high, i1 true)
  %y = lshr i128 %size, 64
  %result = trunc i128 %y to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

; RUN: run %s -e division_overflow --block 1 --input 0=i64=-3 --input 1=1xi64 --expect 1=1xi64=3
; RUN: run %s -e division_overflow --block 1 --input 0=i64=-9223372036854775808 --input 1=1xi64
; EXIT: 1
; ERR: a division of wide integers overflows
define ptx_kernel void @division_overflow(i64 %x, ptr addrspace(1) %out) {
  %wide = sext i64 %x to i128
  %high = shl i128 %wide, 64
  %opposite = sdiv i128 %high, -1
  %y = lshr i128 %opposite, 64
  %result = trunc i128 %y to i64
  store i64 %result, ptr addrspace(1) %out
  ret void
}

declare i128 @llvm.ctlz.i128(i128, i1)
declare i128 @llvm.abs.i128(i128, i1)
