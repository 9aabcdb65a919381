module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  // RUN: run %s --input 0=i64=65536 --input 1=i64=-2 --expect ret0=i64=0 --expect ret1=i64=2147483647 --expect ret2=i64=4294967294 --expect ret3=i64=32 --expect ret4=i64=-1073741824 --expect ret5=i64=15
  func.func @main(%x: index, %y: index) -> (index, index, i64, index, index, index) {
    %c2 = arith.constant 2 : index
    %square = arith.muli %x, %x : index
    %half = index.divu %y, %c2
    %extended = arith.index_castui %y : index to i64
    %bits = index.sizeof
    %wrapped = affine.apply affine_map<(d0) -> ((d0 * 32768 + 1) floordiv 2)>(%x)
    %zeros = math.ctlz %x : index
    return %square, %half, %extended, %bits, %wrapped, %zeros : index, index, i64, index, index, index
  }
}
