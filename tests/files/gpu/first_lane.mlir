// The region sees the lanes' pairs as one vector. It gives back their sum, and the vector in reverse.
// RUN: run %s --block 4 --subgroup-size 4 --input 0=8xi32="1 2 3 4 5 6 7 8" --expect 0=8xi32="44 43 42 41 40 39 38 37"
gpu.func @reverse(%data: memref<8xi32>) kernel {
  %lane = gpu.lane_id
  %own = affine.apply affine_map<(lane) -> (lane * 2)>(%lane)
  %pair = vector.load %data[%own] : memref<8xi32>, vector<2xi32>
  %sum, %mirrored = gpu.warp_execute_on_lane_0(%lane)[4] args(%pair : vector<2xi32>) -> (i32, vector<2xi32>) {
  ^bb0(%all: vector<8xi32>):
    %total = vector.reduction <add>, %all : vector<8xi32> into i32
    %reversed = vector.shuffle %all, %all [7, 6, 5, 4, 3, 2, 1, 0] : vector<8xi32>, vector<8xi32>
    gpu.yield %total, %reversed : i32, vector<8xi32>
  }
  %sums = vector.broadcast %sum : i32 to vector<2xi32>
  %result = arith.addi %mirrored, %sums : vector<2xi32>
  vector.store %result, %data[%own] : memref<8xi32>, vector<2xi32>
  gpu.return
}
