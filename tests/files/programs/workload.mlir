// A kernel that is run by itself gets its workload from the argument that the host also passes it as.
// RUN: run %s --input 0=3xi32 --input 1=index=10 --input 2=index=3 --expect '0=3xi32=10 11 12'
// RUN: run %s -e count --input 0=index=2 --expect 'ret0=2xi32=7 8'
stream.executable private @kernels {
  stream.executable.export public @number workgroups(%n: index) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %n, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @number(%out: !stream.binding, %first: index, %n: index) {
      %c0 = arith.constant 0 : index
      %numbers = stream.binding.subspan %out[%c0] : !stream.binding -> memref<?xi32>{%n}
      %id = stream.dispatch.workgroup.id[0] : index
      %number = arith.addi %first, %id : index
      %value = arith.index_cast %number : index to i32
      memref.store %value, %numbers[%id] : memref<?xi32>
      return
    }
  }
}
func.func @count(%n: index) -> tensor<?xi32> {
  %c7 = arith.constant 7 : index
  %numbers = flow.dispatch @kernels::@number[%n](%c7, %n) : (index, index) -> tensor<?xi32>{%n}
  return %numbers : tensor<?xi32>
}
