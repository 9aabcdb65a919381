// Generic form, in which enumerations are numbers, and the typed pointers of LLVM 16.
// RUN: run %s
// LINE: 20
// LINE: 1
// LINE: 13
"llvm.mlir.global"() <{addr_space = 0 : i32, global_type = !llvm.array<2 x i32>, linkage = #llvm.linkage<internal>, sym_name = "pair",
  value = dense<[10, 20]> : tensor<2xi32>}> ({}) : () -> ()
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "main"}> ({
  %one = "llvm.mlir.constant"() <{value = 1 : i32}> : () -> i32
  %seven = "llvm.mlir.constant"() <{value = 7 : i32}> : () -> i32
  %pair = "llvm.mlir.addressof"() <{global_name = @pair}> : () -> !llvm.ptr
  %second = "llvm.getelementptr"(%pair, %one) <{elem_type = !llvm.array<2 x i32>, rawConstantIndices = array<i32: 0, -2147483648>}>
    : (!llvm.ptr, i32) -> !llvm.ptr
  %old = "llvm.atomicrmw"(%second, %seven) <{bin_op = 2 : i64, ordering = 2 : i64}> : (!llvm.ptr, i32) -> i32
  vector.print %old : i32
  %new = "llvm.load"(%second) <{ordering = 0 : i64}> : (!llvm.ptr) -> i32
  %less = "llvm.icmp"(%new, %old) <{predicate = 2 : i64}> : (i32, i32) -> i1
  vector.print %less : i1
  %typed = llvm.alloca %seven x i32 : (i32) -> !llvm.ptr<i32>
  %next = llvm.getelementptr %typed[%one] : (!llvm.ptr<i32>, i32) -> !llvm.ptr<i32>
  llvm.store %new, %next : !llvm.ptr<i32>
  %again = llvm.load %next : !llvm.ptr<i32>
  vector.print %again : i32
  "llvm.return"() : () -> ()
}) : () -> ()
