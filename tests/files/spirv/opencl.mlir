// An OpenCL kernel takes bare pointers. Beside it stands the empty function that its conversion left.
// RUN: run %s --input 0=4xi32="1 2 3 4" --input 1=i32=10 --expect 0=4xi32="1 14 3 4"
// OUT: [4]
!global = !spirv.ptr<i32, CrossWorkgroup>
!generic = !spirv.ptr<i32, Generic>
!text = !spirv.array<5 x i8>
gpu.module @kernels {
  spirv.module @__spv__kernels Physical64 OpenCL {
    spirv.SpecConstant @open = 91 : i8
    spirv.SpecConstant @percent = 37 : i8
    spirv.SpecConstant @d = 100 : i8
    spirv.SpecConstant @close = 93 : i8
    spirv.SpecConstant @end = 0 : i8
    spirv.SpecConstantComposite @letters (@open, @percent, @d, @close, @end) : !text
    spirv.GlobalVariable @format initializer(@letters) {Constant} : !spirv.ptr<!text, UniformConstant>
    spirv.func @add(%data: !global, %addend: i32) "None" {
      %c3 = spirv.Constant 3 : i64
      %c4 = spirv.Constant 4 : i64
      %generic = spirv.PtrCastToGeneric %data : !global to !generic
      %last = spirv.InBoundsPtrAccessChain %generic[%c3] : !generic, i64 -> !generic
      %value = spirv.Load "Generic" %last : i32
      %back = spirv.Constant -3 : i32
      %first = spirv.PtrAccessChain %last[%back] : !generic, i32 -> !generic
      %start = spirv.GenericCastToPtr %first : !generic to !global
      %address = spirv.ConvertPtrToU %start : !global to i64
      %next_address = spirv.IAdd %address, %c4 : i64
      %second = spirv.ConvertUToPtr %next_address : i64 to !global
      %sum = spirv.IAdd %value, %addend : i32
      spirv.Store "CrossWorkgroup" %second, %sum : i32
      %format = spirv.mlir.addressof @format : !spirv.ptr<!text, UniformConstant>
      %bytes = spirv.Bitcast %format : !spirv.ptr<!text, UniformConstant> to !spirv.ptr<i8, UniformConstant>
      %status = spirv.CL.printf %bytes %value : !spirv.ptr<i8, UniformConstant>, i32 -> i32
      spirv.Return
    }
  }
  func.func @add(%data: memref<4xi32>, %addend: i32) attributes {gpu.kernel} {
    return
  }
}
