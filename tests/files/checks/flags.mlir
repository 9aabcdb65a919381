// Any number of workgroups may set a flag. Stores of one constant still race where they overlap in part, or with a load.
// RUN: run %s -e all_set --grid 300 --block 32 --input 0=8xi8=0
// OUT: 8xi8=1 2 0 0 0 0 0 0
// RUN: run %s -e shifted --grid 2 --block 1 --input 0=8xi8=0
// EXIT: 1
// ERR: data-race
// RUN: run %s -e peeked --grid 2 --block 1 --input 0=2xi32=0
// EXIT: 1
// ERR: data-race
gpu.module @kernels {
  gpu.func @all_set(%bytes: memref<8xi8>) kernel {
    %c0 = arith.constant 0 : index
    %set = arith.constant 0x0201 : i16
    %flag = memref.view %bytes[%c0][] : memref<8xi8> to memref<i16>
    memref.store %set, %flag[] : memref<i16>
    gpu.return
  }

  gpu.func @shifted(%bytes: memref<8xi8>) kernel {
    %group = gpu.block_id x
    %set = arith.constant 0x0201 : i16
    %flag = memref.view %bytes[%group][] : memref<8xi8> to memref<i16>
    memref.store %set, %flag[] : memref<i16>
    gpu.return
  }

  gpu.func @peeked(%flags: memref<2xi32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %group = gpu.block_id x
    %first = memref.load %flags[%c0] : memref<2xi32>
    %is_clear = arith.cmpi ne, %first, %one : i32
    scf.if %is_clear {
      memref.store %one, %flags[%group] : memref<2xi32>
    }
    gpu.return
  }
}
