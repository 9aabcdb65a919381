// Every op, on numbers in three quadrants.
// RUN: run %s
// LINE: ( 1.25, 1 )
// LINE: ( -2.75, 2 )
// LINE: ( -0.75, 3.375 )
// LINE: ( -0.529412, 0.617647 )
// LINE: ( -6.10245, -4.82255 )
// LINE: ( -0.630799, 0.478977 )
// LINE: ( 0.75, -1.5 )
// LINE: ( -0.75, -1.5 )
// LINE: ( -0.447214, 0.894427 )
// LINE: ( 0.680827, 1.1016 )
// LINE: ( 0.691252, 0.085097 )
// LINE: ( 0.0334139, 0.471183 )
// LINE: ( 0.517037, 2.03444 )
// LINE: ( -1.60349, 1.55797 )
// LINE: ( 1.72123, 1.4514 )
// LINE: ( -0.0983878, 0.988112 )
// LINE: ( -1.56287, 0.103581 )
// LINE: ( 1e-09, 2e-09 )
// LINE: ( 1e-09, 2e-09 )
// LINE: ( 5e+300, 2.03444 )
// LINE: ( 1.5e-301, 3e-301 )
// LINE: 1
func.func @show(%z: complex<f64>) {
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  %both = vector.from_elements %re, %im : vector<2xf64>
  vector.print %both : vector<2xf64>
  return
}
func.func @main() {
  %z = complex.constant [-0.75, 1.5] : complex<f64>
  %w = complex.constant [2.0, -0.5] : complex<f64>
  %small = complex.constant [1.0e-9, 2.0e-9] : complex<f64>
  %huge = complex.constant [3.0e300, 4.0e300] : complex<f64>
  %add = complex.add %z, %w : complex<f64>
  call @show(%add) : (complex<f64>) -> ()
  %sub = complex.sub %z, %w : complex<f64>
  call @show(%sub) : (complex<f64>) -> ()
  %mul = complex.mul %z, %w : complex<f64>
  call @show(%mul) : (complex<f64>) -> ()
  %div = complex.div %z, %w : complex<f64>
  call @show(%div) : (complex<f64>) -> ()
  %pow = complex.pow %z, %w : complex<f64>
  call @show(%pow) : (complex<f64>) -> ()
  %atan2 = complex.atan2 %z, %w : complex<f64>
  call @show(%atan2) : (complex<f64>) -> ()
  %neg = complex.neg %z : complex<f64>
  call @show(%neg) : (complex<f64>) -> ()
  %conj = complex.conj %z : complex<f64>
  call @show(%conj) : (complex<f64>) -> ()
  %sign = complex.sign %z : complex<f64>
  call @show(%sign) : (complex<f64>) -> ()
  %sqrt = complex.sqrt %z : complex<f64>
  call @show(%sqrt) : (complex<f64>) -> ()
  %rsqrt = complex.rsqrt %w : complex<f64>
  call @show(%rsqrt) : (complex<f64>) -> ()
  %exp = complex.exp %z : complex<f64>
  call @show(%exp) : (complex<f64>) -> ()
  %log = complex.log %z : complex<f64>
  call @show(%log) : (complex<f64>) -> ()
  %sin = complex.sin %z : complex<f64>
  call @show(%sin) : (complex<f64>) -> ()
  %cos = complex.cos %z : complex<f64>
  call @show(%cos) : (complex<f64>) -> ()
  %tan = complex.tan %z : complex<f64>
  call @show(%tan) : (complex<f64>) -> ()
  %tanh = complex.tanh %z : complex<f64>
  call @show(%tanh) : (complex<f64>) -> ()
  %expm1 = complex.expm1 %small : complex<f64>
  call @show(%expm1) : (complex<f64>) -> ()
  %log1p = complex.log1p %small : complex<f64>
  call @show(%log1p) : (complex<f64>) -> ()
  %size = complex.abs %huge : complex<f64>
  %angle = complex.angle %z : complex<f64>
  %polar = complex.create %size, %angle : complex<f64>
  call @show(%polar) : (complex<f64>) -> ()
  %ratio = complex.div %z, %huge : complex<f64>
  call @show(%ratio) : (complex<f64>) -> ()
  %differ = complex.neq %z, %conj : complex<f64>
  vector.print %differ : i1
  return
}
