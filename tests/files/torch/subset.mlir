// Adds 2 * i to each row for i below %turns, and halves that unless the last element is under 10.
// RUN: run %s -e counted --input 0=2x3xf32="1 2 3 4 5 6" --input 1=i64=2 --expect ret0=2x3xf32="3 4 5 6 7 8"
// RUN: run %s -e counted --input 0=1x3xf32="1 2 3" --input 1=i64=4 --expect ret0=1x3xf32="6.5 7 7.5"
// RUN: run %s -e until_large --expect ret0=3xi64="0 128 256" --expect ret1=i64=7
// RUN: run %s -e promoted --expect ret0=2x3xf32="0 2.5 2.5 0.5 1 2.5" --expect ret1=2x3xi1="1 0 0 1 1 0"
// RUN: run %s -e beyond
// EXIT: 3
// ERR: `torch.aten.mm`
// ERR: lower it with torch-mlir first
!rows = !torch.vtensor<[?,3],f32>

func.func @counted(%x: !rows, %turns: !torch.int) -> !rows {
  %true = torch.constant.bool true
  %int-1 = torch.constant.int -1
  %int2 = torch.constant.int 2
  %float10 = torch.constant.float 1.000000e+01
  %sum = torch.prim.Loop %turns, %true, init(%x) {
  ^bb0(%i: !torch.int, %partial: !rows):
    %next = torch.aten.add.Scalar %partial, %i, %int2 : !rows, !torch.int, !torch.int -> !rows
    torch.prim.Loop.condition %true, iter(%next : !rows)
  } : (!torch.int, !torch.bool, !rows) -> !rows
  %column = torch.aten.select.int %sum, %int-1, %int-1 : !rows, !torch.int, !torch.int -> !torch.vtensor
  %last = torch.aten.select.int %column, %int-1, %int-1 : !torch.vtensor, !torch.int, !torch.int -> !torch.vtensor
  %number = torch.aten.Float.Tensor %last : !torch.vtensor -> !torch.float
  %small = torch.aten.lt.float %number, %float10 : !torch.float, !torch.float -> !torch.bool
  %result = torch.prim.If %small -> (!rows) {
    torch.prim.If.yield %sum : !rows
  } else {
    %half = torch.aten.div.Scalar %sum, %int2 : !rows, !torch.int -> !rows
    torch.prim.If.yield %half : !rows
  }
  return %result : !rows
}

func.func @until_large() -> (!torch.tensor, !torch.int) {
  %none = torch.constant.none
  %true = torch.constant.bool true
  %int0 = torch.constant.int 0
  %int1 = torch.constant.int 1
  %int3 = torch.constant.int 3
  %int100 = torch.constant.int 100
  %start = torch.aten.arange %int3, %none, %none, %none, %none
    : !torch.int, !torch.none, !torch.none, !torch.none, !torch.none -> !torch.tensor
  %end:2 = torch.prim.Loop %int100, %true, init(%start, %int0) {
  ^bb0(%i: !torch.int, %x: !torch.tensor, %count: !torch.int):
    %twice = torch.aten.add.Tensor %x, %x, %int1 : !torch.tensor, !torch.tensor, !torch.int -> !torch.tensor
    %middle = torch.aten.select.int %twice, %int0, %int1 : !torch.tensor, !torch.int, !torch.int -> !torch.tensor
    %small = torch.aten.le.Scalar %middle, %int100 : !torch.tensor, !torch.int -> !torch.tensor
    %going = torch.aten.Bool.Tensor %small : !torch.tensor -> !torch.bool
    %more = torch.aten.add.int %count, %int1 : !torch.int, !torch.int -> !torch.int
    torch.prim.Loop.condition %going, iter(%twice, %more : !torch.tensor, !torch.int)
  } : (!torch.int, !torch.bool, !torch.tensor, !torch.int) -> (!torch.tensor, !torch.int)
  return %end#0, %end#1 : !torch.tensor, !torch.int
}

func.func @promoted() -> (!torch.vtensor, !torch.vtensor) {
  %none = torch.constant.none
  %half = torch.constant.float 5.000000e-01
  %fill = torch.constant.float 2.500000e+00
  %row = torch.vtensor.literal(dense<[0, 1, 2]> : tensor<3xsi64>) : !torch.vtensor<[3],si64>
  %column = torch.vtensor.literal(dense<[[0], [1]]> : tensor<2x1xsi32>) : !torch.vtensor<[2,1],si32>
  %int1 = torch.constant.int 1
  %sum = torch.aten.add.Tensor %row, %column, %int1 : !torch.vtensor<[3],si64>, !torch.vtensor<[2,1],si32>, !torch.int -> !torch.vtensor
  %halved = torch.aten.mul.Scalar %sum, %half : !torch.vtensor, !torch.float -> !torch.vtensor
  %low = torch.aten.le.Tensor %row, %column : !torch.vtensor<[3],si64>, !torch.vtensor<[2,1],si32> -> !torch.vtensor
  %sizes = torch.prim.ListConstruct : () -> !torch.list<int>
  %other = torch.aten.full %sizes, %fill, %none, %none, %none, %none
    : !torch.list<int>, !torch.float, !torch.none, !torch.none, !torch.none, !torch.none -> !torch.vtensor
  %chosen = torch.aten.where.self %low, %halved, %other : !torch.vtensor, !torch.vtensor, !torch.vtensor -> !torch.vtensor
  return %chosen, %low : !torch.vtensor, !torch.vtensor
}

func.func @beyond(%x: !torch.vtensor<[2,2],f32>) -> !torch.vtensor {
  %square = torch.aten.mm %x, %x : !torch.vtensor<[2,2],f32>, !torch.vtensor<[2,2],f32> -> !torch.vtensor
  return %square : !torch.vtensor
}
