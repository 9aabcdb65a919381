// Tensors with many elements in each thread. Each op is checked against a loop that loads what it needs from memory.
// RUN: run %s --input 0=64x64xi32=random --seed 1
// RUN: run %s --input 0=64x64xi32=random --seed 2 --subgroup-size 64
!matrix = tensor<64x64xi32>
!pointers = tensor<64x64x!tt.ptr<i32>>

tt.func @main(%data: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c64 = arith.constant 64 : i32
  %zeros = arith.constant dense<0> : !matrix
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %rows = tt.call @down(%range) : (tensor<64xi32>) -> !matrix
  %columns = tt.call @across(%range) : (tensor<64xi32>) -> !matrix
  %x = tt.call @at(%data, %rows, %columns) : (!tt.ptr<i32>, !matrix, !matrix) -> !matrix

  %want:4 = scf.for %k = %c0 to %c64 step %c1 iter_args(%products = %zeros, %row_sums = %zeros, %column_sums = %zeros, %prefixes = %zeros) -> (!matrix, !matrix, !matrix, !matrix) : i32 {
    %ks = tt.splat %k : i32 -> !matrix
    %left = tt.call @at(%data, %rows, %ks) : (!tt.ptr<i32>, !matrix, !matrix) -> !matrix
    %right = tt.call @at(%data, %ks, %columns) : (!tt.ptr<i32>, !matrix, !matrix) -> !matrix
    %term = arith.muli %left, %right : !matrix
    %is_earlier = arith.cmpi sle, %ks, %columns : !matrix
    %earlier = arith.select %is_earlier, %left, %zeros : tensor<64x64xi1>, !matrix
    %0 = arith.addi %products, %term : !matrix
    %1 = arith.addi %row_sums, %left : !matrix
    %2 = arith.addi %column_sums, %right : !matrix
    %3 = arith.addi %prefixes, %earlier : !matrix
    scf.yield %0, %1, %2, %3 : !matrix, !matrix, !matrix, !matrix
  }

  %transposed = tt.trans %x {order = array<i32: 1, 0>} : !matrix -> !matrix
  %mirrored = tt.call @at(%data, %columns, %rows) : (!tt.ptr<i32>, !matrix, !matrix) -> !matrix
  tt.call @same(%transposed, %mirrored) : (!matrix, !matrix) -> ()

  %floats = arith.sitofp %x : !matrix to tensor<64x64xf16>
  %start = arith.constant dense<0.0> : tensor<64x64xf32>
  %square = tt.dot %floats, %floats, %start : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
  %rounded = arith.fptosi %square : tensor<64x64xf32> to !matrix
  tt.call @same(%rounded, %want#0) : (!matrix, !matrix) -> ()
  %bytes = arith.trunci %x : !matrix to tensor<64x64xi8>
  %whole = tt.dot %bytes, %bytes, %zeros : tensor<64x64xi8> * tensor<64x64xi8> -> !matrix
  tt.call @same(%whole, %want#0) : (!matrix, !matrix) -> ()

  %by_row = "tt.reduce"(%x) <{axis = 1 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tt.reduce.return %sum : i32
  }) : (!matrix) -> tensor<64xi32>
  %by_rows = tt.call @down(%by_row) : (tensor<64xi32>) -> !matrix
  tt.call @same(%by_rows, %want#1) : (!matrix, !matrix) -> ()

  %by_column = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tt.reduce.return %sum : i32
  }) : (!matrix) -> tensor<64xi32>
  %by_columns = tt.call @across(%by_column) : (tensor<64xi32>) -> !matrix
  tt.call @same(%by_columns, %want#2) : (!matrix, !matrix) -> ()

  %scanned = "tt.scan"(%x) <{axis = 1 : i32, reverse = false}> ({
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tt.scan.return %sum : i32
  }) : (!matrix) -> !matrix
  tt.call @same(%scanned, %want#3) : (!matrix, !matrix) -> ()
  tt.return
}

tt.func private @down(%values: tensor<64xi32>) -> !matrix {
  %column = tt.expand_dims %values {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %all = tt.broadcast %column : tensor<64x1xi32> -> !matrix
  tt.return %all : !matrix
}

tt.func private @across(%values: tensor<64xi32>) -> !matrix {
  %row = tt.expand_dims %values {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %all = tt.broadcast %row : tensor<1x64xi32> -> !matrix
  tt.return %all : !matrix
}

// The elements at these indices, cut to 4 bits so that sums of their products are exact.
tt.func private @at(%data: !tt.ptr<i32>, %rows: !matrix, %columns: !matrix) -> !matrix {
  %width = arith.constant dense<64> : !matrix
  %low_bits = arith.constant dense<15> : !matrix
  %starts = arith.muli %rows, %width : !matrix
  %offsets = arith.addi %starts, %columns : !matrix
  %bases = tt.splat %data : !tt.ptr<i32> -> !pointers
  %pointers = tt.addptr %bases, %offsets : !pointers, !matrix
  %x = tt.load %pointers : !pointers
  %small = arith.andi %x, %low_bits : !matrix
  tt.return %small : !matrix
}

tt.func private @same(%got: !matrix, %want: !matrix) {
  %holds = arith.cmpi eq, %got, %want : !matrix
  tt.assert %holds, "the op and the loop differ" : tensor<64x64xi1>
  tt.return
}
