// RUN: winnow-opt %s --winnow-differentiate --verify-diagnostics

func.func @runtime_call(%x: tensor<f32>) -> tensor<f32> {
  %v = winnow.variable 0 %x over [] : tensor<f32>
  // expected-error @+1 {{this has no derivative; give it one with `with_derivative`}}
  %opaque = winnow.call pure "opaque"(%v) : (tensor<f32>) -> tensor<f32>
  %dv = winnow.gradient %opaque : tensor<f32> by %v : tensor<f32>
  return %dv : tensor<f32>
}
