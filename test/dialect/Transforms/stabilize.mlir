// RUN: winnow-opt %s --winnow-stabilize --canonicalize | FileCheck %s

!vector = tensor<?xf32>
!scalar = tensor<f32>

// CHECK-LABEL: @log_of_sum
// CHECK-SAME: (%[[Z:.+]]: tensor<?xf32>,
// CHECK: %[[PEAK:.+]] = winnow.reduce max "i->"(%[[Z]])
// CHECK-NEXT: %[[ABOVE:.+]] = winnow.map max ",->"(%[[PEAK]],
// CHECK-NEXT: %[[FINITE:.+]] = winnow.map min ",->"(%[[ABOVE]],
// CHECK-NEXT: %[[SHIFT:.+]] = winnow.map surrogate ",->"(%[[FINITE]],
// CHECK-NEXT: %[[SHIFTED:.+]] = winnow.map sub "i,->i"(%[[Z]], %[[SHIFT]])
// CHECK-NEXT: %[[EXP:.+]] = winnow.map exp "i->i"(%[[SHIFTED]])
// CHECK-NEXT: %[[SUM:.+]] = winnow.reduce sum "i->"(%[[EXP]])
// CHECK-NEXT: %[[LOG:.+]] = winnow.map log "->"(%[[SUM]])
// CHECK-NEXT: %[[RESULT:.+]] = winnow.map add ",->"(%[[LOG]], %[[SHIFT]])
// CHECK-NEXT: return %[[RESULT]]
func.func @log_of_sum(%z: !vector, %k: i32) -> !scalar {
  %e = winnow.map exp "i->i"(%z) over [%k] : (!vector) -> !vector
  %sum = winnow.reduce sum "i->"(%e) over [%k] : (!vector) -> !scalar
  %log = winnow.map log "->"(%sum) over [] : (!scalar) -> !scalar
  return %log : !scalar
}

// The exponents are subtracted before either can overflow.
// CHECK-LABEL: @quotient
// CHECK-SAME: (%[[A:.+]]: tensor<?xf32>, %[[B:.+]]: tensor<?xf32>,
// CHECK-NEXT: %[[GAP:.+]] = winnow.map sub "i,i->i"(%[[A]], %[[B]])
// CHECK-NEXT: %[[EXP:.+]] = winnow.map exp "i->i"(%[[GAP]])
// CHECK-NEXT: return %[[EXP]]
func.func @quotient(%a: !vector, %b: !vector, %k: i32) -> !vector {
  %ea = winnow.map exp "i->i"(%a) over [%k] : (!vector) -> !vector
  %eb = winnow.map exp "i->i"(%b) over [%k] : (!vector) -> !vector
  %q = winnow.map div "i,i->i"(%ea, %eb) over [%k] : (!vector, !vector) -> !vector
  return %q : !vector
}

// CHECK-LABEL: @power
// CHECK-SAME: (%[[A:.+]]: tensor<?xf32>, %[[Q:.+]]: f32,
// CHECK: %[[SCALED:.+]] = winnow.map scale ",i->i"(%[[Q]], %[[A]])
// CHECK: winnow.map exp "i->i"(%[[SCALED]])
// CHECK-NOT: winnow.map pow
func.func @power(%a: !vector, %q: f32, %k: i32) -> !vector {
  %e = winnow.map exp "i->i"(%a) over [%k] : (!vector) -> !vector
  %p = winnow.map pow "i,->i"(%e, %q) over [%k] : (!vector, f32) -> !vector
  return %p : !vector
}

// Nothing brings this sum back into range, so a shift would gain nothing.
// CHECK-LABEL: @bare_sum
// CHECK-NEXT: winnow.map exp
// CHECK-NEXT: winnow.reduce sum
// CHECK-NEXT: return
func.func @bare_sum(%z: !vector, %k: i32) -> !scalar {
  %e = winnow.map exp "i->i"(%z) over [%k] : (!vector) -> !vector
  %sum = winnow.reduce sum "i->"(%e) over [%k] : (!vector) -> !scalar
  return %sum : !scalar
}

// CHECK-LABEL: @no_exponential
// CHECK-NEXT: winnow.reduce sum
// CHECK-NEXT: winnow.map log
// CHECK-NEXT: return
func.func @no_exponential(%p: !vector, %k: i32) -> !scalar {
  %sum = winnow.reduce sum "i->"(%p) over [%k] : (!vector) -> !scalar
  %log = winnow.map log "->"(%sum) over [] : (!scalar) -> !scalar
  return %log : !scalar
}
