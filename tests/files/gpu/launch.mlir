// RUN: run %s --subgroup-size 16
// OUT: 47 of 4x2x1 in 1: lane 15 of subgroup 2 of 3
// OUT: 42 7
// RUN: run %s --subgroup-size 64
// OUT: lane 47 of subgroup 0 of 1
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<2xi32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @swap(%data: memref<2xi32>) private(%own: memref<1xi32, #gpu.address_space<private>>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %tid = gpu.thread_id x
      %other = arith.xori %tid, %c1 : index
      %value = memref.load %data[%tid] : memref<2xi32>
      memref.store %value, %own[%c0] : memref<1xi32, #gpu.address_space<private>>
      %kept = memref.load %own[%c0] : memref<1xi32, #gpu.address_space<private>>
      %first = gpu.dynamic_shared_memory : !bytes
      %written = memref.view %first[%c0][] : !bytes to !words
      memref.store %kept, %written[%tid] : !words
      gpu.barrier
      %second = gpu.dynamic_shared_memory : !bytes
      %read = memref.view %second[%c0][] : !bytes to !words
      %swapped = memref.load %read[%other] : !words
      memref.store %swapped, %data[%tid] : memref<2xi32>
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c48 = arith.constant 48 : index
    %c95 = arith.constant 95 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c2, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c48, %sy = %c1, %sz = %c1) {
      %global = gpu.global_id x
      %is_chosen = arith.cmpi eq, %global, %c95 : index
      scf.if %is_chosen {
        %lane = gpu.lane_id
        %subgroup = gpu.subgroup_id : index
        %count = gpu.num_subgroups : index
        gpu.printf "%d of %dx%dx%d in %d: lane %d of subgroup %d of %d\n", %tx, %gx, %gy, %gz, %bx, %lane, %subgroup, %count
          : index, index, index, index, index, index, index, index
      }
      gpu.terminator
    }

    %seven = arith.constant 7 : i32
    %answer = arith.constant 42 : i32
    %bytes = arith.constant 8 : i32
    %host = memref.alloc() : memref<2xi32>
    gpu.memset %host, %seven : memref<2xi32>, i32
    memref.store %answer, %host[%c1] : memref<2xi32>
    %start = gpu.wait async
    %device, %made = gpu.alloc async [%start] () : memref<2xi32>
    %sent = gpu.memcpy async [%made] %device, %host : memref<2xi32>, memref<2xi32>
    %ran = gpu.launch_func async [%sent] @kernels::@swap blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
      dynamic_shared_memory_size %bytes args(%device : memref<2xi32>)
    gpu.wait [%ran]
    %token, %future = async.execute -> !async.value<i32> {
      %first = memref.load %device[%c0] : memref<2xi32>
      async.yield %first : i32
    }
    %a = async.await %future : !async.value<i32>
    %b = memref.load %device[%c1] : memref<2xi32>
    gpu.printf "%d %d\n", %a, %b : i32, i32
    return
  }
}
