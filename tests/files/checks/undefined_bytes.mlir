// A word is undefined byte by byte, through bit casts and shuffles.
// RUN: run %s -e written_half --block 1,1,1
// OUT: 1xi16=7
// RUN: run %s -e unwritten_half --block 1,1,1
// EXIT: 1
// ERR: uninitialized
// ERR: read here, where nothing had been written
gpu.module @kernels {
  gpu.func @written_half(%out: memref<1xi16>) kernel {
    %c0 = arith.constant 0 : index
    %seven = arith.constant 7 : i16
    %pair = memref.alloca() : memref<2xi16>
    memref.store %seven, %pair[%c0] : memref<2xi16>
    %both = vector.load %pair[%c0] : memref<2xi16>, vector<2xi16>
    %word = vector.bitcast %both : vector<2xi16> to vector<1xi32>
    %scalar = vector.extract %word[0] : i32 from vector<1xi32>
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %moved, %valid = gpu.shuffle idx %scalar, %c0_i32, %c1_i32 : i32
    %again = vector.broadcast %moved : i32 to vector<1xi32>
    %halves = vector.bitcast %again : vector<1xi32> to vector<2xi16>
    %half = vector.extract %halves[0] : i16 from vector<2xi16>
    memref.store %half, %out[%c0] : memref<1xi16>
    gpu.return
  }
  gpu.func @unwritten_half(%out: memref<1xi16>) kernel {
    %c0 = arith.constant 0 : index
    %seven = arith.constant 7 : i16
    %pair = memref.alloca() : memref<2xi16>
    memref.store %seven, %pair[%c0] : memref<2xi16>
    %both = vector.load %pair[%c0] : memref<2xi16>, vector<2xi16>
    %word = vector.bitcast %both : vector<2xi16> to vector<1xi32>
    %scalar = vector.extract %word[0] : i32 from vector<1xi32>
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %moved, %valid = gpu.shuffle idx %scalar, %c0_i32, %c1_i32 : i32
    %again = vector.broadcast %moved : i32 to vector<1xi32>
    %halves = vector.bitcast %again : vector<1xi32> to vector<2xi16>
    %half = vector.extract %halves[1] : i16 from vector<2xi16>
    memref.store %half, %out[%c0] : memref<1xi16>
    gpu.return
  }
}
