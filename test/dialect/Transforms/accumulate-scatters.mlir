// RUN: winnow-opt %s --winnow-accumulate-scatters | FileCheck %s

!matrix = tensor<?x?xf32>
!rows = tensor<?xi32>

// CHECK-LABEL: @three_lookups
// CHECK-SAME: (%[[G:.+]]: tensor<?x?xf32>, %[[A:.+]]: tensor<?xi32>, %[[B:.+]]: tensor<?xi32>,
// CHECK-NEXT: %[[ONE:.+]] = winnow.scatter "ij,i->Kj"(%[[G]], %[[A]])
// CHECK-NEXT: %[[TWO:.+]] = winnow.call in_place "add_rows"(%[[ONE]], %[[B]], %[[G]])
// CHECK-NEXT: %[[ALL:.+]] = winnow.call in_place "add_rows"(%[[TWO]], %[[A]], %[[G]])
// CHECK-NEXT: return %[[ALL]]
func.func @three_lookups(%g: !matrix, %a: !rows, %b: !rows, %n: i32) -> !matrix {
  %0 = winnow.scatter "ij,i->Kj"(%g, %a) over [%n, %n, %n] : (!matrix, !rows) -> !matrix
  %1 = winnow.scatter "ij,i->Kj"(%g, %b) over [%n, %n, %n] : (!matrix, !rows) -> !matrix
  %2 = winnow.scatter "ij,i->Kj"(%g, %a) over [%n, %n, %n] : (!matrix, !rows) -> !matrix
  %two = winnow.map add "ij,ij->ij"(%0, %1) over [%n, %n] : (!matrix, !matrix) -> !matrix
  %all = winnow.map add "ij,ij->ij"(%two, %2) over [%n, %n] : (!matrix, !matrix) -> !matrix
  return %all : !matrix
}

// CHECK-LABEL: @transposed
// CHECK-NOT: add_rows
func.func @transposed(%g: !matrix, %a: !rows, %b: !rows, %n: i32) -> !matrix {
  %0 = winnow.scatter "ij,i->Kj"(%g, %a) over [%n, %n, %n] : (!matrix, !rows) -> !matrix
  %1 = winnow.scatter "ij,i->Kj"(%g, %b) over [%n, %n, %n] : (!matrix, !rows) -> !matrix
  %sum = winnow.map add "ij,ji->ij"(%0, %1) over [%n, %n] : (!matrix, !matrix) -> !matrix
  return %sum : !matrix
}

// CHECK-LABEL: @needed_alone
// CHECK-NOT: add_rows
func.func @needed_alone(%g: !matrix, %a: !rows, %b: !rows, %n: i32) -> (!matrix, !matrix) {
  %0 = winnow.scatter "ij,i->Kj"(%g, %a) over [%n, %n, %n] : (!matrix, !rows) -> !matrix
  %1 = winnow.scatter "ij,i->Kj"(%g, %b) over [%n, %n, %n] : (!matrix, !rows) -> !matrix
  %sum = winnow.map add "ij,ij->ij"(%0, %1) over [%n, %n] : (!matrix, !matrix) -> !matrix
  return %sum, %1 : !matrix, !matrix
}
