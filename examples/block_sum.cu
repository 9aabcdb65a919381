// Sums 128 floats. The last steps leave out their barrier, as was common before Volta, and so they race.
//
//   clang -x cuda --cuda-device-only --offload-arch=sm_80 --cuda-feature=+ptx80 -nocudainc -nocudalib -O2 \
//     -gline-tables-only -fdebug-compilation-dir=. -S -emit-llvm examples/block_sum.cu -o examples/block_sum.ll
//
// It declares what it needs of CUDA, so that clang alone compiles it.
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

__global__ void block_sum(const float *in, float *out) {
  __shared__ float partial[128];
  unsigned t = threadIdx.x;
  partial[t] = in[t];
  __syncthreads();
#pragma nounroll
  for (unsigned stride = 64; stride > 0; stride /= 2) {
    if (t < stride)
      partial[t] += partial[t + stride];
    if (stride > 32)
      __syncthreads();
  }
  if (t == 0)
    *out = partial[0];
}
