// The grid comes from the function's configuration, or from a hint in it.
// RUN: run %s -e configured --expect '0=3xi32=0 1 2'
// RUN: run %s -e hinted --expect '0=3xi32=0 1 2'
func.func private @mark(%out: memref<3xi32>, %id: index) {
  %value = arith.index_cast %id : index to i32
  memref.store %value, %out[%id] : memref<3xi32>
  return
}
func.func @configured(%out: memref<3xi32>) {
  %id = hal.interface.workgroup.id[0] : index
  call @mark(%out, %id) : (memref<3xi32>, index) -> ()
  return
}
iree_codegen.dispatch_config @configured workgroup_size = [1, 1, 1] {
^bb0(%device: !hal.device):
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  iree_codegen.yield %c3, %c1, %c1 : index, index, index
}
func.func @hinted(%out: memref<3xi32>) {
  %id = hal.interface.workgroup.id[0] : index
  call @mark(%out, %id) : (memref<3xi32>, index) -> ()
  iree_codegen.workgroup_count_hint(3)
  return
}
