// The first stage of a Fourier transform of 8 complex numbers.
func.func @fft(%real: tensor<8xf32>, %imaginary: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %stage = arith.constant 1 : index
  %cosines = arith.constant dense<1.0> : tensor<1xf32>
  %sines = arith.constant dense<0.0> : tensor<1xf32>
  %next:2 = iree_linalg_ext.fft ins(%stage, %cosines, %sines : index, tensor<1xf32>, tensor<1xf32>)
      outs(%real, %imaginary : tensor<8xf32>, tensor<8xf32>) : tensor<8xf32>, tensor<8xf32>
  return %next#0, %next#1 : tensor<8xf32>, tensor<8xf32>
}
