; SIM-ONLY: a shader has no pointers in memory
target datalayout = "e-p:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-A5"
target triple = "amdgcn-amd-amdhsa"

%struct.View = type { i8, ptr, i32 }

; A struct is given field by field.
; RUN: run %s -e by_value --block 2 --input '0={i8=3, 4xi32=1 2 3 4, i32=2}' --input 1=2xi32 --expect '1=2xi32=3 9'
; RUN: run %s -e by_value --block 3 --input '0={i8=3, 4xi32=1 2 3 4, i32=2}' --input 1=3xi32
; EXIT: 1
; ERR: out-of-bounds
define amdgpu_kernel void @by_value(ptr addrspace(4) byref(%struct.View) align 8 %view, ptr addrspace(1) %out) #0 {
  %whole = load %struct.View, ptr addrspace(4) %view
  %scale = extractvalue %struct.View %whole, 0
  %data = extractvalue %struct.View %whole, 1
  %stride = extractvalue %struct.View %whole, 2
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %index = mul i32 %tid, %stride
  %element = getelementptr i32, ptr %data, i32 %index
  %x = load i32, ptr %element
  %wide = zext i8 %scale to i32
  %y = mul i32 %x, %wide
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %y, ptr addrspace(1) %own
  ret void
}

; (2^64 - 1)^2 = 2^128 - 2^65 + 1, and that divided by 2^64 + 1 is 2^64 - 3.
; RUN: run %s -e wide --block 1 --input 0=i64=-1 --input 1=4xi64 --expect '1=4xi64=1 -2 -3 0'
define amdgpu_kernel void @wide(i64 %x, ptr addrspace(1) %out) #0 {
  %wide = zext i64 %x to i128
  %square = mul i128 %wide, %wide
  store i128 %square, ptr addrspace(1) %out, align 8
  %quotient = udiv i128 %square, 18446744073709551617
  %second = getelementptr i8, ptr addrspace(1) %out, i64 16
  store i128 %quotient, ptr addrspace(1) %second, align 8
  ret void
}

; The operand is -3 * 2^64. Its magnitude has 62 leading zeros, and a rotation by 68 leaves -3 * 16 in the low half.
; RUN: run %s -e wide_intrinsics --block 1 --input 0=i64=-3 --input 1=4xi64 --expect '1=4xi64=62 -48 0 1'
define amdgpu_kernel void @wide_intrinsics(i64 %high, ptr addrspace(1) %out) #0 {
  %extended = sext i64 %high to i128
  %x = shl i128 %extended, 64
  %magnitude = call i128 @llvm.abs.i128(i128 %x, i1 false)
  %zeros = call i128 @llvm.ctlz.i128(i128 %magnitude, i1 false)
  %rotated = call i128 @llvm.fshl.i128(i128 %x, i128 %x, i128 68)
  %larger = call i128 @llvm.smax.i128(i128 %x, i128 0)
  %product = call { i128, i1 } @llvm.smul.with.overflow.i128(i128 %x, i128 %x)
  %overflows = extractvalue { i128, i1 } %product, 1
  %a = trunc i128 %zeros to i64
  %b = trunc i128 %rotated to i64
  %c = trunc i128 %larger to i64
  %d = zext i1 %overflows to i64
  %v0 = insertelement <4 x i64> poison, i64 %a, i32 0
  %v1 = insertelement <4 x i64> %v0, i64 %b, i32 1
  %v2 = insertelement <4 x i64> %v1, i64 %c, i32 2
  %v3 = insertelement <4 x i64> %v2, i64 %d, i32 3
  store <4 x i64> %v3, ptr addrspace(1) %out, align 8
  ret void
}

@text = private addrspace(4) constant [4 x i8] c"a\0Az\00"
@entries = addrspace(1) global { ptr addrspace(4), <2 x half>, double }
  { ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @text, i64 2), <2 x half> <half 0xH3C00, half 0xH4200>, double 0x4014000000000000 }

; RUN: run %s -e globals --block 1 --input 0=1xf32 --expect 0=1xf32=130
define amdgpu_kernel void @globals(ptr addrspace(1) %out) #0 {
  %letter = load ptr addrspace(4), ptr addrspace(1) @entries
  %z = load i8, ptr addrspace(4) %letter
  %three = load half, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @entries, i64 10)
  %five = load double, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @entries, i64 16)
  %a = uitofp i8 %z to float
  %b = fpext half %three to float
  %c = fptrunc double %five to float
  %ab = fadd float %a, %b
  %abc = fadd float %ab, %c
  store float %abc, ptr addrspace(1) %out
  ret void
}

; The block's size is in the dispatch packet, and the grid's among the implicit arguments.
; RUN: run %s -e launch --grid 3 --block 1,5 --input 0=2xi32 --expect '0=2xi32=5 3'
define amdgpu_kernel void @launch(ptr addrspace(1) %out) #0 {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 6
  %height = load i16, ptr addrspace(4) %field
  %wide = zext i16 %height to i32
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %blocks = load i32, ptr addrspace(4) %implicit
  store atomic i32 %wide, ptr addrspace(1) %out monotonic, align 4
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store atomic i32 %blocks, ptr addrspace(1) %second monotonic, align 4
  ret void
}

; RUN: run %s -e intrinsics --block 1 --input 0=i32=0x04030201 --input 1=3xi32 --expect '1=3xi32=0x01ff0004 130 107'
define amdgpu_kernel void @intrinsics(i32 %bytes, ptr addrspace(1) %out) #0 {
  %permuted = call i32 @llvm.amdgcn.perm(i32 0, i32 %bytes, i32 u0x000d0c03)
  %dot = call i32 @llvm.amdgcn.udot4(i32 %bytes, i32 %bytes, i32 100, i1 false)
  %sum = call i32 @llvm.vp.reduce.add.v4i32(i32 100, <4 x i32> <i32 1, i32 2, i32 6, i32 8>, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, i32 3)
  %v0 = insertelement <3 x i32> poison, i32 %permuted, i32 0
  %v1 = insertelement <3 x i32> %v0, i32 %dot, i32 1
  %v2 = insertelement <3 x i32> %v1, i32 %sum, i32 2
  store <3 x i32> %v2, ptr addrspace(1) %out, align 4
  ret void
}

; RUN: run %s -e host_call --block 1
; EXIT: 3
; ERR: a call of the host
define amdgpu_kernel void @host_call() #0 {
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %implicit, i64 80
  %buffer = load ptr, ptr addrspace(4) %field
  store i32 0, ptr %buffer
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
