// Ops under the names that earlier releases of IREE gave them.

// A transposition that pads.
// RUN: run %s -e map_gather --input '0=2x2xi32=1 2 3 4' --expect 'ret0=2x3xi32=1 3 -1 2 4 -1'
func.func @map_gather(%source: tensor<2x2xi32>) -> tensor<2x3xi32> {
  %empty = tensor.empty() : tensor<2x3xi32>
  %0 = iree_linalg_ext.map_gather %source into %empty {
  ^bb0(%i: index, %j: index):
    %padding = arith.constant -1 : i32
    iree_linalg_ext.yield %j, %i, %padding : index, index, i32
  } : tensor<2x2xi32> into tensor<2x3xi32> -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// A reversal that skips element 1.
// RUN: run %s -e map_scatter --input '0=3xi32=1 2 3' --input 1=4xi32=-1 --expect 'ret0=4xi32=-1 3 -1 1'
func.func @map_scatter(%values: tensor<3xi32>, %old: tensor<4xi32>) -> tensor<4xi32> {
  %0 = iree_linalg_ext.map_scatter %values into %old {
  ^bb0(%i: index):
    %c1 = arith.constant 1 : index
    %mirror = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %stores = arith.cmpi ne, %i, %c1 : index
    iree_linalg_ext.yield %mirror, %stores : index, i1
  } : tensor<3xi32> into tensor<4xi32> -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// RUN: run %s -e memrefs --input '0=2xi32=3 4' --expect '1=2xi32=9 16'
func.func @memrefs(%in: memref<2xi32>, %out: memref<2xi32>) {
  %x = iree_codegen.load_from_memref %in : memref<2xi32> -> tensor<2xi32>
  %squares = arith.muli %x, %x : tensor<2xi32>
  iree_codegen.store_to_memref %squares, %out : tensor<2xi32> into memref<2xi32>
  return
}

// Copies the middle two of four elements, one place up.
// RUN: run %s -e flow --constants 4 --input '0=4xi32=1 2 3 4' --input 1=4xi32=0 --expect '1=4xi32=0 0 2 3'
#layout = #hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>,
                                                          #hal.pipeline.binding<storage_buffer>]>
!in = !flow.dispatch.tensor<readonly:tensor<?xi32>>
!out = !flow.dispatch.tensor<readwrite:tensor<4xi32>>
func.func @flow() {
  %constant = hal.interface.constant.load layout(#layout) ordinal(0) : i32
  %index = arith.index_castui %constant : i32 to index
  %size = flow.dispatch.workload.ordinal %index, 0 : index
  %in = hal.interface.binding.subspan layout(#layout) binding(0) : !in{%size}
  %out = hal.interface.binding.subspan layout(#layout) binding(1) : !out
  %x = flow.dispatch.tensor.load %in, offsets = [1], sizes = [2], strides = [1] : !in{%size} -> tensor<2xi32>
  flow.dispatch.tensor.store %x, %out, offsets = [2], sizes = [2], strides = [1] : tensor<2xi32> -> !out
  return
}
