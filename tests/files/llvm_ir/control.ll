; SIM-ONLY: a shader has no call stack
target triple = "nvptx64-nvidia-cuda"

; Odd threads enter the loop in its middle.
; RUN: run %s -e irreducible --block 4 --input 0=4xi32 --expect '0=4xi32=22 30 22 30'
define ptx_kernel void @irreducible(ptr %out) {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %odd = trunc i32 %tid to i1
  br i1 %odd, label %double, label %add
add:
  %a = phi i32 [ 0, %entry ], [ %doubled, %double ]
  %sum = add i32 %a, 5
  br label %double
double:
  %d = phi i32 [ 1, %entry ], [ %sum, %add ]
  %twice = shl i32 %d, 1
  %is_ten = icmp eq i32 %twice, 10
  %doubled = select i1 %is_ten, i32 6, i32 %twice
  %is_fourteen = icmp eq i32 %doubled, 14
  %last = select i1 %is_fourteen, i32 30, i32 %doubled
  %done = icmp sgt i32 %doubled, 10
  br i1 %done, label %exit, label %add
exit:
  %own = getelementptr inbounds i32, ptr %out, i32 %tid
  store i32 %last, ptr %own
  ret void
}

define internal i32 @fibonacci(i32 %n) {
  %small = icmp slt i32 %n, 2
  br i1 %small, label %leaf, label %inner
leaf:
  ret i32 %n
inner:
  %n1 = sub i32 %n, 1
  %n2 = sub i32 %n, 2
  %f1 = call i32 @fibonacci(i32 %n1)
  %f2 = call i32 @fibonacci(i32 %n2)
  %sum = add i32 %f1, %f2
  ret i32 %sum
}

; RUN: run %s -e recursive --block 4 --input '0=4xi32=0 1 7 10' --expect '0=4xi32=0 1 13 55'
; RUN: run %s -e recursive --block 1 --input 0=1xi32=100000
; EXIT: 3
; ERR: fibonacci
define ptx_kernel void @recursive(ptr %data) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %data, i32 %tid
  %n = load i32, ptr %own
  %f = call i32 @fibonacci(i32 %n)
  store i32 %f, ptr %own
  ret void
}

define internal i32 @negate(i32 %x) {
  %y = sub i32 0, %x
  ret i32 %y
}

define internal i32 @square(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

@table = internal addrspace(1) constant [3 x ptr] [ptr @negate, ptr @square, ptr null]

; RUN: run %s -e indirect --block 2 --input 0=2xi32=7 --expect '0=2xi32=-7 49'
; RUN: run %s -e indirect --block 3 --input 0=3xi32=7
; EXIT: 1
; ERR: call i32 %function
define ptx_kernel void @indirect(ptr %data) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %slot = getelementptr [3 x ptr], ptr addrspacecast (ptr addrspace(1) @table to ptr), i32 0, i32 %tid
  %function = load ptr, ptr %slot
  %own = getelementptr i32, ptr %data, i32 %tid
  %x = load i32, ptr %own
  %y = call i32 %function(i32 %x)
  store i32 %y, ptr %own
  ret void
}

declare void @host_call()

; What cannot run is refused only when a thread gets there.
; RUN: run %s -e guarded --block 1 --input 0=i32=0 --input 1=1xi32 --expect 1=1xi32=1
; RUN: run %s -e guarded --block 1 --input 0=i32=1 --input 1=1xi32
; EXIT: 3
; ERR: host_call
define ptx_kernel void @guarded(i32 %flag, ptr %out) {
  switch i32 %flag, label %exit [
    i32 1, label %rare
  ]
rare:
  call void @host_call()
  br label %exit
exit:
  store i32 1, ptr %out
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
