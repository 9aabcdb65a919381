// A fault counts only in the function that is run.
// RUN: run %s -e sound
// OUT: ret0: 2xi16=258 -1
// OUT: ret1: 2xf16=1 -2
func.func @sound() -> (vector<2xi16>, vector<2xf16>) {
  %blob = arith.constant dense_resource<blob> : vector<2xi16>
  %hex = arith.constant dense<"0x003C00C0"> : vector<2xf16>
  return %blob, %hex : vector<2xi16>, vector<2xf16>
}

// RUN: run %s -e unknown
// EXIT: 3
// ERR: cannot run the op `arith.adi`
// ERR: did you mean `arith.addi`?
func.func @unknown(%x: i32) {
  %y = arith.adi %x,
    %x { "a }" = [{}] } : i32
  return
}

// RUN: run %s -e misspelt
// EXIT: 2
// ERR: `%vlaue` is not defined
// ERR: did you mean `%value`?
func.func @misspelt(%value: i32) {
  %y = arith.addi %value, %vlaue : i32
  return
}

// RUN: run %s -e mistyped
// EXIT: 2
// ERR: `%x` has the type `i64`, and is used as `i32`
func.func @mistyped(%x: i64) {
  %y = arith.addi %x, %x : i32
  return
}

// RUN: run %s -e wrong_class
// EXIT: 2
// ERR: `arith.addi` needs integers, and `%x` is `f32`
func.func @wrong_class(%x: f32) {
  %y = "arith.addi"(%x, %x) : (f32, f32) -> f32
  return
}

// RUN: run %s -e malformed
// EXIT: 2
// ERR: expected `,`, found `%x`
func.func @malformed(%x: i32) {
  %y = arith.addi %x %x : i32
  return
}

// RUN: run %s -e too_large
// EXIT: 2
// ERR: not a value of type `i8`
func.func @too_large() {
  %y = arith.constant 256 : i8
  return
}

// RUN: run %s -e elided
// EXIT: 2
// ERR: were elided when the IR was printed
func.func @elided() {
  %y = arith.constant dense_resource<__elided__> : vector<8xf32>
  return
}

// RUN: run %s -e huge_vector
// EXIT: 3
// ERR: --max-vector-size
func.func @huge_vector() {
  %t = gpu.thread_id x
  %y = ub.poison : vector<65536x65536xf32>
  return
}

{-#
  dialect_resources: { builtin: { blob: "0x020000000201FFFF" } }
#-}
