// A binding's offset counts once, whether or not the memref's type repeats it.
// RUN: run %s --input 0=4xi32=0 --expect "0=4xi32=0 7 7 7"
#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>
func.func @offsets() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c12 = arith.constant 12 : index
  %seven = arith.constant 7 : i32
  %plain = hal.interface.binding.subspan layout(#layout) binding(0) alignment(4) offset(%c4) flags(Indirect) : memref<1xi32>
  %stated = hal.interface.binding.subspan layout(#layout) binding(0) offset(%c8) : memref<1xi32, strided<[1], offset: 2>>
  %older = hal.interface.binding.subspan set(0) binding(0) type(storage_buffer) offset(%c12) : memref<1xi32, strided<[1], offset: ?>>
  memref.store %seven, %plain[%c0] : memref<1xi32>
  memref.store %seven, %stated[%c0] : memref<1xi32, strided<[1], offset: 2>>
  memref.store %seven, %older[%c0] : memref<1xi32, strided<[1], offset: ?>>
  return
}
