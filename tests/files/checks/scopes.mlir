// A release and an acquire order a hand-over only if both threads are within the scopes of both.
// The first workgroup or subgroup waits for the second.
// SIM-ONLY: a GPU need not run the threads that a spin waits for
// RUN: run %s -e device_scope --grid 2,1,1 --block 1,1,1 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=1xi32
// OUT: 1xi32=7
// RUN: run %s -e fences --grid 2,1,1 --block 1,1,1 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=1xi32
// OUT: 1xi32=7
// RUN: run %s -e narrow_release --grid 2,1,1 --block 1,1,1 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=1xi32
// EXIT: 1
// ERR: data-race
// RUN: run %s -e narrow_acquire --grid 2,1,1 --block 1,1,1 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=1xi32
// EXIT: 1
// ERR: data-race
// RUN: run %s -e narrow_fence --grid 2,1,1 --block 1,1,1 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=1xi32
// EXIT: 1
// ERR: data-race
// RUN: run %s -e no_acquire --grid 2,1,1 --block 1,1,1 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=1xi32
// EXIT: 1
// ERR: data-race
// RUN: run %s -e within_workgroup --grid 1,1,1 --block 2,1,1 --subgroup-size 1 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=1xi32
// OUT: 1xi32=7
llvm.func @device_scope(%data: !llvm.ptr, %flag: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel, rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %id = rocdl.workgroup.id.x : i32
  %waits = llvm.icmp "eq" %id, %zero : i32
  llvm.cond_br %waits, ^wait, ^send
^send:
  llvm.store %seven, %data : i32, !llvm.ptr
  llvm.store %one, %flag atomic syncscope("agent") release {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.return
^wait:
  %seen = llvm.load %flag atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %unset = llvm.icmp "eq" %seen, %zero : i32
  llvm.cond_br %unset, ^wait, ^receive
^receive:
  %got = llvm.load %data : !llvm.ptr -> i32
  llvm.store %got, %out : i32, !llvm.ptr
  llvm.return
}
llvm.func @fences(%data: !llvm.ptr, %flag: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel, rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %id = rocdl.workgroup.id.x : i32
  %waits = llvm.icmp "eq" %id, %zero : i32
  llvm.cond_br %waits, ^wait, ^send
^send:
  llvm.store %seven, %data : i32, !llvm.ptr
  llvm.fence release
  llvm.store %one, %flag atomic monotonic {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.return
^wait:
  %seen = llvm.load %flag atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
  %unset = llvm.icmp "eq" %seen, %zero : i32
  llvm.cond_br %unset, ^wait, ^receive
^receive:
  llvm.fence acquire
  %got = llvm.load %data : !llvm.ptr -> i32
  llvm.store %got, %out : i32, !llvm.ptr
  llvm.return
}
llvm.func @narrow_release(%data: !llvm.ptr, %flag: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel, rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %id = rocdl.workgroup.id.x : i32
  %waits = llvm.icmp "eq" %id, %zero : i32
  llvm.cond_br %waits, ^wait, ^send
^send:
  llvm.store %seven, %data : i32, !llvm.ptr
  llvm.store %one, %flag atomic syncscope("workgroup") release {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.return
^wait:
  %seen = llvm.load %flag atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %unset = llvm.icmp "eq" %seen, %zero : i32
  llvm.cond_br %unset, ^wait, ^receive
^receive:
  %got = llvm.load %data : !llvm.ptr -> i32
  llvm.store %got, %out : i32, !llvm.ptr
  llvm.return
}
llvm.func @narrow_acquire(%data: !llvm.ptr, %flag: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel, rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %id = rocdl.workgroup.id.x : i32
  %waits = llvm.icmp "eq" %id, %zero : i32
  llvm.cond_br %waits, ^wait, ^send
^send:
  llvm.store %seven, %data : i32, !llvm.ptr
  llvm.store %one, %flag atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.return
^wait:
  %seen = llvm.load %flag atomic syncscope("workgroup") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %unset = llvm.icmp "eq" %seen, %zero : i32
  llvm.cond_br %unset, ^wait, ^receive
^receive:
  %got = llvm.load %data : !llvm.ptr -> i32
  llvm.store %got, %out : i32, !llvm.ptr
  llvm.return
}
llvm.func @narrow_fence(%data: !llvm.ptr, %flag: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel, rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %id = rocdl.workgroup.id.x : i32
  %waits = llvm.icmp "eq" %id, %zero : i32
  llvm.cond_br %waits, ^wait, ^send
^send:
  llvm.store %seven, %data : i32, !llvm.ptr
  llvm.fence syncscope("workgroup") release
  llvm.store %one, %flag atomic monotonic {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.return
^wait:
  %seen = llvm.load %flag atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
  %unset = llvm.icmp "eq" %seen, %zero : i32
  llvm.cond_br %unset, ^wait, ^receive
^receive:
  llvm.fence acquire
  %got = llvm.load %data : !llvm.ptr -> i32
  llvm.store %got, %out : i32, !llvm.ptr
  llvm.return
}
llvm.func @no_acquire(%data: !llvm.ptr, %flag: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel, rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %id = rocdl.workgroup.id.x : i32
  %waits = llvm.icmp "eq" %id, %zero : i32
  llvm.cond_br %waits, ^wait, ^send
^send:
  llvm.store %seven, %data : i32, !llvm.ptr
  llvm.store %one, %flag atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.return
^wait:
  %seen = llvm.load %flag atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
  %unset = llvm.icmp "eq" %seen, %zero : i32
  llvm.cond_br %unset, ^wait, ^receive
^receive:
  %got = llvm.load %data : !llvm.ptr -> i32
  llvm.store %got, %out : i32, !llvm.ptr
  llvm.return
}
llvm.func @within_workgroup(%data: !llvm.ptr, %flag: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel, rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %id = rocdl.workitem.id.x : i32
  %waits = llvm.icmp "eq" %id, %zero : i32
  llvm.cond_br %waits, ^wait, ^send
^send:
  llvm.store %seven, %data : i32, !llvm.ptr
  llvm.store %one, %flag atomic syncscope("workgroup") release {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.return
^wait:
  %seen = llvm.load %flag atomic syncscope("workgroup") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %unset = llvm.icmp "eq" %seen, %zero : i32
  llvm.cond_br %unset, ^wait, ^receive
^receive:
  %got = llvm.load %data : !llvm.ptr -> i32
  llvm.store %got, %out : i32, !llvm.ptr
  llvm.return
}
