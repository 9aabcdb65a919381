// A long vector is updated in place only at its last use. Other uses, also in loops and branches, see the old elements.
// RUN: run %s --block 1 --input 0=i1=1 --expect "1=6xi32=0 1 1 2 2 1"
gpu.func @inserts(%c: i1, %out: memref<6xi32>) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %zeros = arith.constant dense<0> : vector<100xi32>
  %alias = vector.shape_cast %zeros : vector<100xi32> to vector<10x10xi32>
  %a = vector.insert %one, %zeros[7] : i32 into vector<100xi32>
  %b = vector.insert %two, %a[7] : i32 into vector<100xi32>
  %r0 = vector.extract %alias[0, 7] : i32 from vector<10x10xi32>
  %r1 = vector.extract %a[7] : i32 from vector<100xi32>
  %r2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%last = %two) -> i32 {
    %old = vector.extract %a[8] : i32 from vector<100xi32>
    %sum = arith.addi %old, %one : i32
    %new = vector.insert %sum, %a[8] : i32 into vector<100xi32>
    %read = vector.extract %new[8] : i32 from vector<100xi32>
    scf.yield %read : i32
  }
  %d = scf.if %c -> vector<100xi32> {
    %new = vector.insert %one, %b[9] : i32 into vector<100xi32>
    scf.yield %new : vector<100xi32>
  } else {
    %new = vector.insert %two, %b[9] : i32 into vector<100xi32>
    scf.yield %new : vector<100xi32>
  }
  %e = vector.insert %two, %d[0] : i32 into vector<100xi32>
  %r3 = vector.extract %e[0] : i32 from vector<100xi32>
  %r4 = vector.extract %e[7] : i32 from vector<100xi32>
  %r5 = vector.extract %e[9] : i32 from vector<100xi32>
  %all = vector.from_elements %r0, %r1, %r2, %r3, %r4, %r5 : vector<6xi32>
  vector.store %all, %out[%c0] : memref<6xi32>, vector<6xi32>
  gpu.return
}
