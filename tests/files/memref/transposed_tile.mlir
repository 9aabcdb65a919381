// Lanes that go down the columns of a tile get its transpose, whatever the size of an element.
// RUN: run %s -e halves --block 16 --input '0=4x5xi16=[0 1 2 3 4][10 11 12 13 14][20 21 22 23 24][30 31 32 33 34]'
// OUT: 16xi16=0 10 20 30 1 11 21 31 2 12 22 32 3 13 23 33
// RUN: run %s -e words --block 16 --input '0=4x5xi32=[0 1 2 3 4][10 11 12 13 14][20 21 22 23 24][30 31 32 33 34]'
// OUT: 16xi32=0 10 20 30 1 11 21 31 2 12 22 32 3 13 23 33
gpu.module @kernels {
  gpu.func @halves(%tile: memref<4x5xi16>, %out: memref<16xi16>) kernel {
    %t = gpu.thread_id x
    %x = affine.load %tile[symbol(%t) mod 4, symbol(%t) floordiv 4] : memref<4x5xi16>
    memref.store %x, %out[%t] : memref<16xi16>
    gpu.return
  }
  gpu.func @words(%tile: memref<4x5xi32>, %out: memref<16xi32>) kernel {
    %t = gpu.thread_id x
    %x = affine.load %tile[symbol(%t) mod 4, symbol(%t) floordiv 4] : memref<4x5xi32>
    memref.store %x, %out[%t] : memref<16xi32>
    gpu.return
  }
}
