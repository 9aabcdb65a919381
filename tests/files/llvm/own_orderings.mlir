// SIM-ONLY: it tests what orders threads.
// Thread 64 writes `@data` in workgroup memory and sets a flag in global memory, which thread 0 waits for.
llvm.mlir.global internal @data() {addr_space = 3 : i32} : i32

llvm.func @publish(%flag: !llvm.ptr<1>) -> i1 {
  %t = rocdl.workitem.id.x : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %writer = llvm.mlir.constant(64 : i32) : i32
  %is_writer = llvm.icmp "eq" %t, %writer : i32
  llvm.cond_br %is_writer, ^write, ^done
^write:
  %data = llvm.mlir.addressof @data : !llvm.ptr<3>
  llvm.store %t, %data : i32, !llvm.ptr<3>
  llvm.store %t, %flag atomic syncscope("workgroup") release {alignment = 4} : i32, !llvm.ptr<1>
  llvm.br ^done
^done:
  %is_reader = llvm.icmp "eq" %t, %zero : i32
  llvm.return %is_reader : i1
}

llvm.func @consume() {
  %data = llvm.mlir.addressof @data : !llvm.ptr<3>
  %x = llvm.load %data : !llvm.ptr<3> -> i32
  gpu.printf "%d\n", %x : i32
  llvm.return
}

// The exchange that ends the wait is one that fails.
// RUN: run %s -e acquires_on_failure --block 128 --input 0=1xi32=0
// OUT: 64
llvm.func @acquires_on_failure(%flag: !llvm.ptr<1>) attributes {rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %is_reader = llvm.call @publish(%flag) : (!llvm.ptr<1>) -> i1
  llvm.cond_br %is_reader, ^wait, ^done
^wait:
  %pair = llvm.cmpxchg %flag, %zero, %zero monotonic acquire : !llvm.ptr<1>, i32
  %is_clear = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
  llvm.cond_br %is_clear, ^wait, ^read
^read:
  llvm.call @consume() : () -> ()
  llvm.br ^done
^done:
  llvm.return
}

// RUN: run %s -e acquires_on_success --block 128 --input 0=1xi32=0
// EXIT: 1
// ERR: error[data-race]
llvm.func @acquires_on_success(%flag: !llvm.ptr<1>) attributes {rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %is_reader = llvm.call @publish(%flag) : (!llvm.ptr<1>) -> i1
  llvm.cond_br %is_reader, ^wait, ^done
^wait:
  %pair = llvm.cmpxchg %flag, %zero, %zero acquire monotonic : !llvm.ptr<1>, i32
  %is_clear = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
  llvm.cond_br %is_clear, ^wait, ^read
^read:
  llvm.call @consume() : () -> ()
  llvm.br ^done
^done:
  llvm.return
}

// RUN: run %s -e one_space --block 128 --input 0=1xi32=0
// EXIT: 1
// ERR: error[data-race]
llvm.func @one_space(%flag: !llvm.ptr<1>) attributes {rocdl.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %is_reader = llvm.call @publish(%flag) : (!llvm.ptr<1>) -> i1
  llvm.cond_br %is_reader, ^wait, ^done
^wait:
  %seen = llvm.load %flag atomic syncscope("agent-one-as") acquire {alignment = 4} : !llvm.ptr<1> -> i32
  %is_clear = llvm.icmp "eq" %seen, %zero : i32
  llvm.cond_br %is_clear, ^wait, ^read
^read:
  llvm.call @consume() : () -> ()
  llvm.br ^done
^done:
  llvm.return
}
