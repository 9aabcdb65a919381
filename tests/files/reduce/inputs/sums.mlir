gpu.module @kernels {
  gpu.func @sums(%in: memref<4x8xi32>, %sums: memref<8xi32>, %squares: memref<8xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %rows = arith.constant 4 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    %first = memref.load %in[%c0, %t] : memref<4x8xi32>
    %square = arith.muli %first, %first : i32
    memref.store %square, %squares[%t] : memref<8xi32>
    cf.br ^head(%c0, %zero : index, i32)
  ^head(%row: index, %sum: i32):
    %goes_on = arith.cmpi ult, %row, %rows : index
    cf.cond_br %goes_on, ^body, ^end
  ^body:
    %term = memref.load %in[%row, %t] : memref<4x8xi32>
    %more = arith.addi %sum, %term : i32
    %next = arith.addi %row, %c1 : index
    cf.br ^head(%next, %more : index, i32)
  ^end:
    memref.store %sum, %sums[%t] : memref<8xi32>
    gpu.return
  }
}
