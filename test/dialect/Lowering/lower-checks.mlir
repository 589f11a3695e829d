// RUN: winnow-opt %s --winnow-lower-checks --canonicalize | FileCheck %s

!vector = tensor<?xf32>
!labels = tensor<?xi32>
!mask = tensor<?xi1>

// CHECK-LABEL: @scalar
// CHECK: %[[TEXT:.+]] = winnow.text "too large"
// CHECK: scf.if
// CHECK-NEXT: %[[PLACE:.+]] = winnow.text "spec.wn:3:7: error: "
// CHECK-NEXT: winnow.call "say_text"(%[[PLACE]])
// CHECK-NEXT: winnow.call "say_text"(%[[TEXT]])
// CHECK-NEXT: winnow.call "raise"(%c2_i32)
func.func @scalar(%fits: i1) {
  %text = winnow.text "too large"
  winnow.require of_call ",->"(%fits, %text) over [] : i1, !winnow.text loc("spec.wn":3:7)
  return
}

// The message quotes the first element that fails.
// CHECK-LABEL: @tensor
// CHECK-SAME: (%[[VALID:.+]]: tensor<?xi1>, %[[Y:.+]]: tensor<?xi32>,
// CHECK: %[[ROWS:.+]] = winnow.iota
// CHECK: %[[FAILING:.+]] = winnow.map select "i,,i->i"(%[[VALID]], %c2147483647_i32, %[[ROWS]])
// CHECK: winnow.reduce min "i->"(%[[FAILING]])
// CHECK: scf.if
// CHECK: tensor.extract %[[Y]][
// CHECK: winnow.call "say_number"
// CHECK: winnow.call "raise"(%c1_i32)
func.func @tensor(%valid: !mask, %y: !labels, %n: i32) {
  winnow.require "i,i->"(%valid, %y) over [%n] : !mask, !labels
  return
}

// The branch lets pure work pass, so that the search can share its kernel, but not an effect.
// CHECK-LABEL: @waits_for_an_effect
// CHECK: winnow.reduce min
// CHECK: winnow.map exp
// CHECK: winnow.call "raise"
// CHECK: winnow.call "print_array"
func.func @waits_for_an_effect(%valid: !mask, %x: !vector, %n: i32) {
  winnow.require "i->"(%valid) over [%n] : !mask
  %e = winnow.map exp "i->i"(%x) over [%n] : (!vector) -> !vector
  winnow.call "print_array"(%e) : (!vector) -> ()
  return
}

// CHECK-LABEL: @repeated
// CHECK: winnow.call "raise"
// CHECK-NOT: winnow.call "raise"
func.func @repeated(%fits: i1) {
  winnow.require "->"(%fits) over [] : i1
  winnow.require "->"(%fits) over [] : i1
  return
}

// The first check may not run, so it cannot stand for the second.
// CHECK-LABEL: @repeated_after_branch
// CHECK-COUNT-2: winnow.call "raise"
func.func @repeated_after_branch(%fits: i1, %taken: i1) {
  scf.if %taken {
    winnow.require "->"(%fits) over [] : i1
  }
  winnow.require "->"(%fits) over [] : i1
  return
}
