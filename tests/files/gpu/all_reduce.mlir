// A region need not commute: this one keeps its right operand, so the result is the last thread's. The op runs twice.
// RUN: run %s -e last --block 7,5,2 --expect 0=2xi64="69 70"
// RUN: run %s -e last --block 1 --expect 0=2xi64="0 1"
// RUN: run %s -e missed --block 64
// EXIT: 1
// ERR: barrier-divergence
// RUN: run %s -e not_uniform --block 64
// EXIT: 1
// ERR: barrier-divergence
// RUN: run %s -e mistyped --block 64
// EXIT: 2
// ERR: cannot reduce f32 by `xor`
gpu.module @kernels {
  gpu.func @last(%out: memref<2xi64>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    scf.for %turn = %c0 to %c2 step %c1 {
      %number = affine.apply affine_map<(x, y, z, turn) -> (x + 7 * y + 35 * z + turn)>(%x, %y, %z, %turn)
      %value = arith.index_cast %number : index to i64
      %last = gpu.all_reduce %value uniform {
      ^bb0(%left: i64, %right: i64):
        gpu.yield %right : i64
      } : (i64) -> i64
      memref.store %last, %out[%turn] : memref<2xi64>
    }
    gpu.return
  }

  gpu.func @missed(%value: f32) kernel {
    %c40 = arith.constant 40 : index
    %x = gpu.thread_id x
    %early = arith.cmpi ult, %x, %c40 : index
    scf.if %early {
      %sum = gpu.all_reduce add %value {} : (f32) -> f32
    }
    gpu.return
  }

  gpu.func @not_uniform(%value: f32) kernel {
    %c40 = arith.constant 40 : index
    %x = gpu.thread_id x
    %early = arith.cmpi ult, %x, %c40 : index
    scf.if %early {
      %sum = gpu.subgroup_reduce add %value uniform : (f32) -> f32
    }
    gpu.return
  }

  gpu.func @mistyped(%value: f32) kernel {
    %sum = gpu.all_reduce xor %value {} : (f32) -> f32
    gpu.return
  }
}
