llvm.mlir.global external @shared() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>

llvm.func @through_shared(%map: !llvm.ptr, %out: !llvm.ptr) attributes {nvvm.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %bytes = llvm.mlir.constant(16 : i32) : i32
  %tile = llvm.mlir.addressof @shared : !llvm.ptr<3>
  %barrier = llvm.getelementptr %tile[16] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i8
  nvvm.mbarrier.init %barrier, %one : !llvm.ptr<3>, i32
  nvvm.mbarrier.arrive.expect_tx %barrier, %bytes : !llvm.ptr<3>, i32
  nvvm.cp.async.bulk.tensor.shared.cluster.global %tile, %map, %barrier, box[%zero] : !llvm.ptr<3>, !llvm.ptr
  nvvm.mbarrier.try_wait.parity %barrier, %zero, %one : !llvm.ptr<3>, i32, i32
  %values = llvm.load %tile : !llvm.ptr<3> -> vector<4xf32>
  llvm.store %values, %out : vector<4xf32>, !llvm.ptr
  llvm.return
}
