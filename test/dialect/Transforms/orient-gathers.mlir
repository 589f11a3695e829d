// RUN: winnow-opt %s --winnow-orient-gathers | FileCheck %s

!matrix = tensor<?x?xf32>
!labels = tensor<?xi32>
!masks = tensor<?x?xi1>

// CHECK-LABEL: @columns
// CHECK-SAME: (%[[T:.+]]: tensor<?x?xf32>, %[[Y:.+]]: tensor<?xi32>,
// CHECK-NEXT: %[[TRANSPOSED:.+]] = winnow.map copy "ji->ij"(%[[T]])
// CHECK-NEXT: %[[ROWS:.+]] = winnow.gather "Kj,i->ij"(%[[TRANSPOSED]], %[[Y]])
// CHECK-NEXT: return %[[ROWS]]
func.func @columns(%t: !matrix, %y: !labels, %n: i32, %k: i32) -> !matrix {
  %columns = winnow.gather "jK,i->ij"(%t, %y) over [%n, %k, %k] : (!matrix, !labels) -> !matrix
  return %columns : !matrix
}

// CHECK-LABEL: @rows
// CHECK-NEXT: winnow.gather "Kj,i->ij"
// CHECK-NEXT: return
func.func @rows(%t: !matrix, %y: !labels, %n: i32, %k: i32) -> !matrix {
  %rows = winnow.gather "Kj,i->ij"(%t, %y) over [%n, %k, %k] : (!matrix, !labels) -> !matrix
  return %rows : !matrix
}

// A formula is never in memory, so it has no layout.
// CHECK-LABEL: @formula
// CHECK: %[[T:.+]] = winnow.map lt
// CHECK-NEXT: winnow.gather "jK,i->ij"(%[[T]],
func.func @formula(%y: !labels, %n: i32, %k: i32) -> !masks {
  %classes = winnow.iota "->i"() over [%k] : () -> !labels
  %t = winnow.map lt "i,j->ij"(%classes, %classes) over [%k, %k] : (!labels, !labels) -> !masks
  %columns = winnow.gather "jK,i->ij"(%t, %y) over [%n, %k, %k] : (!masks, !labels) -> !masks
  return %columns : !masks
}
