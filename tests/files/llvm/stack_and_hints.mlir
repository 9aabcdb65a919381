// Pointers, the stack, and the declarations and hints that change no value. The values are mlir-runner's.
// RUN: run %s
#file = #llvm.di_file<"kernel.c" in "/">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true,
                              emissionKind = Full>
#function = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "main", file = #file,
                                subprogramFlags = Definition>
#variable = #llvm.di_local_variable<scope = #function, name = "x">
#scope = #llvm.alias_scope<id = distinct[2]<>, domain = <id = distinct[3]<>>>
!bytes = vector<8xi8>

llvm.module_flags [#llvm.mlir.module_flag<warning, "wchar_size", 4 : i32>]
llvm.comdat @groups {
  llvm.comdat_selector @table any
}
llvm.mlir.global linkonce_odr constant @table("\01\02\03\04") comdat(@groups::@table)

llvm.func @main() {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c3 = llvm.mlir.constant(3 : i64) : i64
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %seven = llvm.mlir.constant(7 : i8) : i8
  %nine = llvm.mlir.constant(9 : i8) : i8
  %stack = llvm.intr.stacksave : !llvm.ptr
  %memory = llvm.alloca %c1 x !bytes : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %memory : !llvm.ptr
  llvm.intr.dbg.declare #variable = %memory : !llvm.ptr
  llvm.intr.experimental.noalias.scope.decl #scope

  "llvm.intr.memset"(%memory, %seven, %c8) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memset.inline"(%memory, %nine) <{isVolatile = false, len = 2 : i64}> : (!llvm.ptr, i8) -> ()
  %0 = llvm.load %memory : !llvm.ptr -> !bytes
  vector.print %0 : !bytes
  // LINE: ( 9, 9, 7, 7, 7, 7, 7, 7 )

  %start = llvm.ptrtoint %memory : !llvm.ptr to i64
  %moved = llvm.add %start, %c3 : i64
  %inner = llvm.inttoptr %moved : i64 to !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr
  "llvm.intr.memcpy.inline"(%inner, %table) <{isVolatile = false, len = 3 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
  %1 = llvm.load %memory : !llvm.ptr -> !bytes
  vector.print %1 : !bytes
  // LINE: ( 9, 9, 7, 1, 2, 3, 7, 7 )
  %address = llvm.ptrtoint %inner : !llvm.ptr to i64
  %distance = llvm.sub %address, %start : i64
  vector.print %distance : i64
  // LINE: 3

  // A prefetch of an address outside the buffer is no fault.
  %beyond = llvm.getelementptr %memory[4096] : (!llvm.ptr) -> !llvm.ptr, i8
  "llvm.intr.prefetch"(%beyond) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  %holds = llvm.icmp "eq" %distance, %c3 : i64
  llvm.intr.assume %holds : i1
  llvm.intr.dbg.value #variable = %distance : i64
  %2 = llvm.intr.expect %distance, %c8 : i64
  vector.print %2 : i64
  // LINE: 3

  llvm.intr.lifetime.end %memory : !llvm.ptr
  llvm.intr.stackrestore %stack : !llvm.ptr
  llvm.return
}
