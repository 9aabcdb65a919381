// The values follow PyTorch's documentation.
!floats = !torch.vtensor<[3],f32>
!flags = !torch.vtensor<[3],i1>
!longs = !torch.vtensor<[3],si64>

// RUN: run %s -e arithmetic --input '0=3xf32=-2 0.25 9' --input '1=3xf32=1 0.25 -4'
// LINE: ret0: 3xf32=-5 -0.5 21
// LINE: ret1: 3xf32=11 4.25 -22
// LINE: ret2: 3xf32=1 0.25 9
// LINE: ret3: 3xf32=-2 0.25 -4
// LINE: ret4: 3xf32=2 -0.25 -9
// LINE: ret5: 3xf32=2 0.25 9
// LINE: ret6: 3xf32=0 0.5 3
func.func @arithmetic(%x: !floats, %y: !floats) -> (!floats, !floats, !floats, !floats, !floats, !floats, !floats) {
  %int3 = torch.constant.int 3
  %int5 = torch.constant.int 5
  // x - 3 * y, and 5 - 3 * x.
  %0 = torch.aten.sub.Tensor %x, %y, %int3 : !floats, !floats, !torch.int -> !floats
  %1 = torch.aten.rsub.Scalar %x, %int5, %int3 : !floats, !torch.int, !torch.int -> !floats
  %2 = torch.aten.maximum %x, %y : !floats, !floats -> !floats
  %3 = torch.aten.minimum %x, %y : !floats, !floats -> !floats
  %4 = torch.aten.neg %x : !floats -> !floats
  %5 = torch.aten.abs %x : !floats -> !floats
  %rectified = torch.aten.relu %x : !floats -> !floats
  %6 = torch.aten.sqrt %rectified : !floats -> !floats
  return %0, %1, %2, %3, %4, %5, %6 : !floats, !floats, !floats, !floats, !floats, !floats, !floats
}

// Integers are promoted to `f32`.
// RUN: run %s -e functions --input '0=3xi64=1 2 3' --rtol 1e-6 --expect 'ret0=3xf32=2.718282 7.389056 20.08554'
// RUN: run %s -e functions --input '0=3xi64=1 2 3' --rtol 1e-6 --expect 'ret1=3xf32=0 0.6931472 1.098612'
// RUN: run %s -e functions --input '0=3xi64=1 2 3' --rtol 1e-6 --expect 'ret2=3xf32=0.7615942 0.9640276 0.9950548'
func.func @functions(%x: !longs) -> (!floats, !floats, !floats) {
  %0 = torch.aten.exp %x : !longs -> !floats
  %1 = torch.aten.log %x : !longs -> !floats
  %2 = torch.aten.tanh %x : !longs -> !floats
  return %0, %1, %2 : !floats, !floats, !floats
}

// RUN: run %s -e comparisons --input '0=3xf32=nan 0.25 9' --input '1=3xf32=1 0.25 -4'
// LINE: ret0: 3xi1=false true false
// LINE: ret1: 3xi1=true false true
// LINE: ret2: 3xi1=false false true
// LINE: ret3: 3xi1=false true true
func.func @comparisons(%x: !floats, %y: !floats) -> (!flags, !flags, !flags, !flags) {
  %0 = torch.aten.eq.Tensor %x, %y : !floats, !floats -> !flags
  %1 = torch.aten.ne.Tensor %x, %y : !floats, !floats -> !flags
  %2 = torch.aten.gt.Tensor %x, %y : !floats, !floats -> !flags
  %3 = torch.aten.ge.Tensor %x, %y : !floats, !floats -> !flags
  return %0, %1, %2, %3 : !flags, !flags, !flags, !flags
}

// RUN: run %s -e numbers --input '0=3xf32=1 2 3' --expect ret0=i64=-3 --expect ret1=i64=-2 --expect ret2=i1=0
func.func @numbers(%x: !floats) -> (!torch.int, !torch.int, !torch.bool) {
  %last = torch.constant.int -1
  %size = torch.aten.size.int %x, %last : !floats, !torch.int -> !torch.int
  %negated = torch.aten.neg.int %size : !torch.int -> !torch.int
  %boxed = torch.prim.NumToTensor.Scalar %negated : !torch.int -> !torch.vtensor<[],si64>
  %0 = torch.aten.item %boxed : !torch.vtensor<[],si64> -> !torch.int
  %fraction = torch.constant.float -2.75
  %1 = torch.aten.Int.float %fraction : !torch.float -> !torch.int
  %true = torch.constant.bool true
  %2 = torch.aten.__not__ %true : !torch.bool -> !torch.bool
  return %0, %1, %2 : !torch.int, !torch.int, !torch.bool
}
