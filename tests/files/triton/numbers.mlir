// SIM-ONLY: it prints
// RUN: run %s -e compute --grid 1
// LINE: pid (0, 0, 0) idx (0) clamped: 2.000000
// LINE: pid (0, 0, 0) idx (1) clamped: 9.000000
// LINE: pid (0, 0, 0) idx (0) quotient: 1.000000
// LINE: pid (0, 0, 0) idx (1) quotient: 31.638584
// LINE: pid (0, 0, 0) idx (0) saturated: 0x38
// LINE: pid (0, 0, 0) idx (1) saturated: 0x7e
// LINE: pid (0, 0, 0) idx (0) truncated: 1.000000
// LINE: pid (0, 0, 0) idx (1) truncated: 896.000000
// LINE: pid (0, 0, 0) idx (0) library: 1.000000
// LINE: pid (0, 0, 0) idx (1) library: 9.000000
// LINE: pid (0, 0, 0) idx (0) bits: 3
// LINE: pid (0, 0, 0) idx (1) bits: 6
// LINE: pid (0, 0, 0) idx () high: 4294967294
// LINE: pid (0, 0, 0) idx (0) mapped: 1.000000
// LINE: pid (0, 0, 0) idx (1) mapped: -1001.000000
// RUN: run %s -e check --input 0=i32=3
// EXIT: 1
// ERR: index too large
// RUN: run %s -e check --input 0=i32=4
// RUN: run %s -e divide --input 1=i32=0 --input 2=i1=0 --input 0=1xi32=3 --expect 0=1xi32=3
// RUN: run %s -e divide --input 1=i32=0 --input 2=i1=1 --input 0=1xi32=3 --expect 0=1xi32=3
// EXIT: 1
// ERR: the result of a division by zero
tt.func @divide(%data: !tt.ptr<i32>, %divisor: i32, %mask: i1) {
  %x = tt.load %data : !tt.ptr<i32>
  %quotient = arith.divsi %x, %divisor : i32
  tt.store %data, %quotient, %mask : !tt.ptr<i32>
  tt.return
}

tt.func @compute() {
  %x = arith.constant dense<[1.0, 1001.0]> : tensor<2xf32>
  %two = arith.constant dense<2.0> : tensor<2xf32>
  %nine = arith.constant dense<9.0> : tensor<2xf32>
  %clamped = tt.clampf %x, %two, %nine, propagateNan = none : tensor<2xf32>
  tt.print " clamped: " {hex = false, isSigned = array<i32: 1>} : %clamped : tensor<2xf32>
  %root = tt.precise_sqrt %x : tensor<2xf32>
  %quotient = tt.precise_divf %x, %root : tensor<2xf32>
  tt.print " quotient: " {hex = false, isSigned = array<i32: 1>} : %quotient : tensor<2xf32>
  %e4m3 = tt.fp_to_fp %x, rounding = rtne : tensor<2xf32> -> tensor<2xf8E4M3FN>
  %bits = tt.bitcast %e4m3 : tensor<2xf8E4M3FN> -> tensor<2xi8>
  tt.print " saturated: " {hex = true, isSigned = array<i32: 0>} : %bits : tensor<2xi8>
  %e5m2 = tt.fp_to_fp %x, rounding = rtz : tensor<2xf32> -> tensor<2xf8E5M2>
  %wide = tt.fp_to_fp %e5m2 : tensor<2xf8E5M2> -> tensor<2xf32>
  tt.print " truncated: " {hex = false, isSigned = array<i32: 1>} : %wide : tensor<2xf32>
  %least = tt.extern_elementwise %x, %nine {libname = "", libpath = "", pure = true, symbol = "__nv_fminf"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  tt.print " library: " {hex = false, isSigned = array<i32: 1>} : %least : tensor<2xf32>
  %counts = arith.constant dense<[7, 126]> : tensor<2xi32>
  %set = tt.extern_elementwise %counts {libname = "", libpath = "", pure = true, symbol = "__nv_popc"} : (tensor<2xi32>) -> tensor<2xi32>
  tt.print " bits: " {hex = false, isSigned = array<i32: 1>} : %set : tensor<2xi32>
  %all = arith.constant -1 : i32
  %high = tt.mulhiui %all, %all : i32
  tt.print " high: " {hex = false, isSigned = array<i32: 0>} : %high : i32
  %mapped = "tt.map_elementwise"(%x) <{pack = 1 : i32}> ({
  ^bb0(%element: f32):
    %limit = arith.constant 5.0 : f32
    %is_large = arith.cmpf ogt, %element, %limit : f32
    %result = scf.if %is_large -> f32 {
      %negated = arith.negf %element : f32
      scf.yield %negated : f32
    } else {
      scf.yield %element : f32
    }
    tt.map_elementwise.return %result : f32
  }) : (tensor<2xf32>) -> tensor<2xf32>
  tt.print " mapped: " {hex = false, isSigned = array<i32: 1>} : %mapped : tensor<2xf32>
  tt.return
}

tt.func @check(%end: i32) {
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %ends = tt.splat %end : i32 -> tensor<4xi32>
  %holds = arith.cmpi slt, %range, %ends : tensor<4xi32>
  tt.assert %holds, "index too large" : tensor<4xi1>
  tt.return
}

// The least subnormal f8E5M2FNUZ is 7.6e-6. Below it lies zero, and not 0x80, which is that format's NaN.
// RUN: run %s -e toward_zero --grid 1
// LINE: pid (0, 0, 0) idx (0) bits: 0x00
// LINE: pid (0, 0, 0) idx (1) bits: 0x81
tt.func @toward_zero() {
  %x = arith.constant dense<[-6.0e-06, -1.4e-05]> : tensor<2xf32>
  %small = tt.fp_to_fp %x, rounding = rtz : tensor<2xf32> -> tensor<2xf8E5M2FNUZ>
  %bits = tt.bitcast %small : tensor<2xf8E5M2FNUZ> -> tensor<2xi8>
  tt.print " bits: " {hex = true, isSigned = array<i32: 0>} : %bits : tensor<2xi8>
  tt.return
}
