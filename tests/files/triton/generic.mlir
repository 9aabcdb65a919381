// RUN: run %s --expect 0=1xi32=5
"tt.func"() <{sym_name = "partitions", function_type = (!tt.ptr<i32>) -> ()}> ({
^bb0(%out: !tt.ptr<i32>):
  "ttg.warp_specialize"() <{partitionNumWarps = array<i32: 2>}> ({
    "ttg.warp_yield"() : () -> ()
  }, {
    "ttg.warp_specialize.partitions"(%out) ({
    ^bb0(%captured: !tt.ptr<i32>):
      %c5 = "arith.constant"() <{value = 5 : i32}> : () -> i32
      "tt.store"(%captured, %c5) <{cache = 1 : i32, evict = 1 : i32}> : (!tt.ptr<i32>, i32) -> ()
      "ttg.warp_return"() : () -> ()
    }) : (!tt.ptr<i32>) -> ()
  }) : () -> ()
  "tt.return"() : () -> ()
}) : () -> ()
