// The launch of each kind of executable comes from its export. Each kernel stores what its workgroup ids say.

// RUN: run %s -e of_flow --block 1 --expect '0=3x2xi32=3 1 13 1 23 1'
flow.executable private @flow {
  flow.executable.export public @of_flow workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    flow.return %c1, %c3, %c1 : index, index, index
  }
  builtin.module {
    func.func @of_flow(%out: memref<3x2xi32>) {
      %c0 = arith.constant 0 : index
      %id = flow.dispatch.workgroup.id[1] : index
      %count = flow.dispatch.workgroup.count[1] : index
      %size = flow.dispatch.workgroup.size[2] : index
      %both = affine.apply affine_map<(id, count) -> (id * 10 + count)>(%id, %count)
      %indices = vector.from_elements %both, %size : vector<2xindex>
      %row = arith.index_cast %indices : vector<2xindex> to vector<2xi32>
      vector.store %row, %out[%id, %c0] : memref<3x2xi32>, vector<2xi32>
      return
    }
  }
}

// RUN: run %s -e of_stream --block 5 --expect '0=2xi32=25 25'
stream.executable private @stream {
  stream.executable.export public @of_stream workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    stream.return %c1, %c1, %c2 : index, index, index
  }
  builtin.module {
    func.func @of_stream(%binding: !stream.binding) {
      %c0 = arith.constant 0 : index
      %out = stream.binding.subspan %binding[%c0] : !stream.binding -> memref<2xi32>
      %id = stream.dispatch.workgroup.id[2] : index
      %count = stream.dispatch.workgroup.count[2] : index
      %size = stream.dispatch.workgroup.size[0] : index
      %both = affine.apply affine_map<(count, size) -> (count * 10 + size)>(%count, %size)
      %value = arith.index_cast %both : index to i32
      memref.store %value, %out[%id] : memref<2xi32>
      return
    }
  }
}

// RUN: run %s -e of_hal --expect '0=2xi32=24 24'
#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>
hal.executable.source private @hal {
  hal.executable.export public @of_hal layout(#layout) count(%device: !hal.device) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    hal.return %c2, %c1, %c1 : index, index, index
  } <workgroup_size = [1 : index, 4 : index, 1 : index]>
  builtin.module {
    func.func @of_hal() {
      %out = hal.interface.binding.subspan layout(#layout) binding(0) : memref<2xi32>
      %id = hal.interface.workgroup.id[0] : index
      %count = hal.interface.workgroup.count[0] : index
      %size = hal.interface.workgroup.size[1] : index
      %both = affine.apply affine_map<(count, size) -> (count * 10 + size)>(%count, %size)
      %value = arith.index_cast %both : index to i32
      memref.store %value, %out[%id] : memref<2xi32>
      return
    }
  }
}
