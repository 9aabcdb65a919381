// RUN: run %s -e two_entries --input 0=i1=1
// EXIT: 1
// ERR: a loop that changes nothing
// RUN: run %s -e two_entries --input 0=i1=0
func.func @two_entries(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.cond_br %c, ^a, ^end
^end:
  return
}

// RUN: run %s -e asserts --block 2
// EXIT: 1
// OUT: source.cu:7: inner: block: [0,0,0], thread: [1,0,0] Assertion `100% first` failed.
// ERR: assertion
func.func @asserts() {
  %t = gpu.thread_id x
  %c0 = arith.constant 0 : index
  %first = arith.cmpi eq, %t, %c0 : index
  cf.assert %first, "100% first" loc(callsite("inner"("source.cu":7:9) at "outer.cu":1:1))
  return
}

// RUN: run %s -e falls_off --input 0=i1=0
// OUT: ret0: i1=false
// RUN: run %s -e falls_off --input 0=i1=1
// EXIT: 1
// ERR: marked unreachable
func.func @falls_off(%c: i1) -> i1 {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return %c : i1
}

// The host prints the bare message, as under mlir-runner.
// RUN: run %s -e host_asserts --input 0=i1=0
// EXIT: 1
// OUT: on the host
func.func @host_asserts(%c: i1) {
  cf.assert %c, "on the host"
  return
}
