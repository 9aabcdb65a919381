// A launch runs the SPIR-V that was made of its kernel, and not the empty function that is left in the kernel's place.
// RUN: run %s -e with_arguments --input 0=2xi32=0 --expect 0=2xi32="0 7"
// RUN: run %s -e too_many_threads --input 0=2xi32=0
// EXIT: 1
// ERR: the launch has 2 threads where the kernel's `LocalSize` has 1
!out = !spirv.ptr<!spirv.array<2 x i32>, CrossWorkgroup>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    spirv.module @__spv__kernels Physical64 OpenCL {
      spirv.func @put(%out: !out, %at: i32) "None" {
        %c7 = spirv.Constant 7 : i32
        %place = spirv.AccessChain %out[%at] : !out, i32 -> !spirv.ptr<i32, CrossWorkgroup>
        spirv.Store "CrossWorkgroup" %place, %c7 : i32
        spirv.Return
      }
      spirv.ExecutionMode @put "LocalSize", 1, 1, 1
    }
    func.func @put(%out: memref<2xi32>, %at: index) attributes {gpu.kernel} {
      return
    }
  }
  func.func @with_arguments(%out: memref<2xi32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@put blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<2xi32>, %c1 : index)
    return
  }
  func.func @too_many_threads(%out: memref<2xi32>) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @kernels::@put blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1) args(%out : memref<2xi32>, %c1 : index)
    return
  }
}
