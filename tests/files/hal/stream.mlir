// A kernel as the Wave DSL writes it, beside host code that is passed over. Its second binding starts at an offset.
// RUN: run %s --input "0=2x2xi32=1 2 3 4" --input 1=5xi32=0 --expect "1=5xi32=0 1 3 2 4"
#translation = #iree_codegen.translation_info<pipeline = None workgroup_size = [2, 1, 1] subgroup_size = 64>
module attributes {transform.with_named_sequence} {
  stream.executable private @transpose {
    stream.executable.export public @transpose workgroups() -> (index, index, index) {
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      stream.return %c1, %c2, %c1 : index, index, index
    }
    builtin.module {
      func.func @transpose(%arg0: !stream.binding, %arg1: !stream.binding) attributes {translation_info = #translation} {
        %c0 = arith.constant 0 : index
        %c4 = arith.constant 4 : index
        %row = stream.dispatch.workgroup.id[1] : index
        %column = gpu.thread_id x upper_bound 2
        %in = stream.binding.subspan %arg0[%c0] : !stream.binding -> memref<2x2xi32, strided<[2, 1], offset: ?>>
        %out = stream.binding.subspan %arg1[%c4] : !stream.binding -> memref<2x2xi32, strided<[2, 1], offset: ?>>
        %x = memref.load %in[%row, %column] : memref<2x2xi32, strided<[2, 1], offset: ?>>
        memref.store %x, %out[%column, %row] : memref<2x2xi32, strided<[2, 1], offset: ?>>
        return
      }
    }
  }
  func.func @isolated_benchmark(%arg0: tensor<2x2xi32>, %arg1: tensor<5xi32>) -> tensor<5xi32> {
    %0 = flow.dispatch @transpose::@transpose(%arg0, %arg1) : (tensor<2x2xi32>, tensor<5xi32>) -> %arg1
    return %0 : tensor<5xi32>
  }
}
