// The values follow PyTorch's documentation. Its data type 3 is `int32`, and 4 is `int64`.
!floats = !torch.vtensor<[3],f32>
!ints = !torch.vtensor<[3],si32>
!longs = !torch.vtensor<[3],si64>
!none = !torch.none

// RUN: run %s -e filled
// LINE: ret0: 3xf32=0 0 0
// LINE: ret1: 3xi32=1 1 1
// LINE: ret2: 3xi32=0 0 0
// LINE: ret3: 3xf32=1 1 1
// LINE: ret4: 3xi32=2 2 2
func.func @filled() -> (!floats, !ints, !ints, !floats, !ints) {
  %none = torch.constant.none
  %cpu = torch.constant.device "cpu"
  %int3 = torch.constant.int 3
  %fraction = torch.constant.float 2.75
  %sizes = torch.prim.ListConstruct %int3 : (!torch.int) -> !torch.list<int>
  %0 = torch.aten.zeros %sizes, %none, %none, %cpu, %none
    : !torch.list<int>, !none, !none, !torch.Device, !none -> !floats
  %1 = torch.aten.ones %sizes, %int3, %none, %none, %none : !torch.list<int>, !torch.int, !none, !none, !none -> !ints
  %2 = torch.aten.zeros_like %1, %none, %none, %none, %none, %none : !ints, !none, !none, !none, !none, !none -> !ints
  %3 = torch.aten.ones_like %0, %none, %none, %none, %none, %none
    : !floats, !none, !none, !none, !none, !none -> !floats
  %4 = torch.aten.full_like %1, %fraction, %none, %none, %none, %none, %none
    : !ints, !torch.float, !none, !none, !none, !none, !none -> !ints
  return %0, %1, %2, %3, %4 : !floats, !ints, !ints, !floats, !ints
}

// RUN: run %s -e ranges
// LINE: ret0: 3xi64=2 3 4
// LINE: ret1: 3xi64=5 2 -1
func.func @ranges() -> (!longs, !longs) {
  %none = torch.constant.none
  %int2 = torch.constant.int 2
  %int5 = torch.constant.int 5
  %int-3 = torch.constant.int -3
  %0 = torch.aten.arange.start %int2, %int5, %none, %none, %none, %none
    : !torch.int, !torch.int, !none, !none, !none, !none -> !longs
  %1 = torch.aten.arange.start_step %int5, %int-3, %int-3, %none, %none, %none, %none
    : !torch.int, !torch.int, !torch.int, !none, !none, !none, !none -> !longs
  return %0, %1 : !longs, !longs
}

// RUN: run %s -e casts
// LINE: ret0: 3xi64=1 -2 300
func.func @casts() -> !longs {
  %none = torch.constant.none
  %false = torch.constant.bool false
  %int4 = torch.constant.int 4
  %0 = torch.tensor.literal(dense<[1.9, -2.9, 300.5]> : tensor<3xf32>) : !torch.tensor<[3],f32>
  %1 = torch.copy.to_vtensor %0 : !floats
  %2 = torch.copy.to_tensor %1 : !torch.tensor<[3],f32>
  %3 = torch.tensor_static_info_cast %2 : !torch.tensor<[3],f32> to !torch.tensor
  %format = torch.derefine %none : !none to !torch.optional<int>
  %4 = torch.aten.clone %3, %format : !torch.tensor, !torch.optional<int> -> !floats
  %5 = torch.aten.to.dtype %4, %int4, %false, %false, %none
    : !floats, !torch.int, !torch.bool, !torch.bool, !none -> !longs
  return %5 : !longs
}
