// The text is that of mlir-runner, but for the address.
// RUN: run %s
// OUT: Unranked Memref base@ =
// OUT: rank = 3 offset = 1 sizes = [2, 2, 2] strides = [6, 3, 1] data =
// LINE: [[[0.5,    0.5],
// LINE: [0.5,    0.5]],
// LINE: [[0.5,    0.5],
// LINE: [0.5,    1e+10]]]
// OUT: rank = 0 offset = 0 sizes = [] strides = [] data =
// LINE: [-7]
// LINE: ( 18446744073709551615, 1e+10 )
// SIM-ONLY: it launches nothing
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %half = arith.constant 0.5 : f32
  %large = arith.constant 1.0e10 : f32
  %cube = memref.alloc() : memref<2x2x3xf32>
  %dynamic = memref.cast %cube : memref<2x2x3xf32> to memref<?x?x?xf32>
  call @fillResource3DFloat(%dynamic, %half) : (memref<?x?x?xf32>, f32) -> ()
  memref.store %large, %cube[%c1, %c1, %c2] : memref<2x2x3xf32>
  %part = memref.subview %cube[0, 0, 1] [2, 2, 2] [1, 1, 1]
    : memref<2x2x3xf32> to memref<2x2x2xf32, strided<[6, 3, 1], offset: 1>>
  %floats = memref.cast %part : memref<2x2x2xf32, strided<[6, 3, 1], offset: 1>> to memref<*xf32>
  call @printMemrefF32(%floats) : (memref<*xf32>) -> ()

  %number = arith.constant dense<-7> : tensor<i32>
  %integers = tensor.cast %number : tensor<i32> to tensor<*xi32>
  call @printMemrefI32(%integers) : (tensor<*xi32>) -> ()

  %all = arith.constant -1 : i64
  call @printOpen() : () -> ()
  call @printU64(%all) : (i64) -> ()
  call @printComma() : () -> ()
  call @printF32(%large) : (f32) -> ()
  call @printClose() : () -> ()
  return
}

func.func private @fillResource3DFloat(memref<?x?x?xf32>, f32)
func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI32(tensor<*xi32>)
func.func private @printOpen()
func.func private @printU64(i64)
func.func private @printComma()
func.func private @printF32(f32)
func.func private @printClose()
