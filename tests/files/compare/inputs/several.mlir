func.func @sum(%x: i32, %y: i32) -> i32 {
  %z = arith.addi %x, %y : i32
  return %z : i32
}

func.func @product(%x: i32, %y: i32) -> i32 {
  %z = arith.muli %x, %y : i32
  return %z : i32
}
