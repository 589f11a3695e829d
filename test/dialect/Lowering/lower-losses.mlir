// RUN: winnow-opt %s --winnow-lower-losses --canonicalize | FileCheck %s

!vector = tensor<?xf32>
!mask = tensor<?xi1>
!scalar = tensor<f32>

// CHECK-LABEL: @selected_rows
// CHECK-SAME: (%[[LOSSES:.+]]: tensor<?xf32>, %[[MASK:.+]]: tensor<?xi1>,
// CHECK: %[[ONES:.+]] = winnow.map cast "i->i"(%[[MASK]])
// CHECK: %[[COUNT:.+]] = winnow.reduce sum "i->"(%[[ONES]])
// CHECK: winnow.map max ",->"(%[[COUNT]], %c1_i32)
// CHECK: %[[SHARE:.+]] = winnow.map div
// CHECK: %[[KEPT:.+]] = winnow.map select "i,i,->i"(%[[MASK]], %[[LOSSES]],
// CHECK: %[[SHARES:.+]] = winnow.map mul "i,->i"(%[[KEPT]], %[[SHARE]])
// CHECK: %[[MEAN:.+]] = winnow.reduce sum "i->"(%[[SHARES]])
// CHECK-NEXT: return %[[MEAN]]
func.func @selected_rows(%losses: !vector, %mask: !mask, %n: i32) -> !scalar {
  %kept = winnow.select %mask over %n : !mask
  %mean = winnow.loss %losses over %n keep %kept : !vector -> !scalar
  return %mean : !scalar
}

// CHECK-LABEL: @all_rows
// CHECK-SAME: (%[[LOSSES:.+]]: tensor<?xf32>, %[[N:.+]]: i32)
// CHECK: arith.maxsi %[[N]], %c1_i32
// CHECK: %[[SHARE:.+]] = arith.divf
// CHECK-NEXT: %[[SHARES:.+]] = winnow.map mul "i,->i"(%[[LOSSES]], %[[SHARE]])
// CHECK-NEXT: winnow.reduce sum "i->"(%[[SHARES]])
func.func @all_rows(%losses: !vector, %n: i32) -> !scalar {
  %mean = winnow.loss %losses over %n : !vector -> !scalar
  return %mean : !scalar
}
