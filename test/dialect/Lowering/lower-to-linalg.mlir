// RUN: winnow-opt %s --winnow-lower-to-linalg | FileCheck %s

!matrix = tensor<?x?xf32>
!vector = tensor<?xf32>
!labels = tensor<?xi32>

// CHECK-LABEL: @maps_join_their_reduction
// CHECK-NOT: winnow.
// CHECK: %[[SUM:.+]] = linalg.generic {{.*}} iterator_types = ["parallel", "reduction"]
// CHECK: %[[NEG:.+]] = arith.negf
// CHECK-NEXT: %[[EXP:.+]] = math.exp %[[NEG]]
// CHECK-NEXT: arith.addf %out, %[[EXP]]
// CHECK: return %[[SUM]]
func.func @maps_join_their_reduction(%z: !matrix, %n: i32, %k: i32) -> !vector {
  %neg = winnow.map neg "ij->ij"(%z) over [%n, %k] : (!matrix) -> !matrix
  %exp = winnow.map exp "ij->ij"(%neg) over [%n, %k] : (!matrix) -> !matrix
  %sum = winnow.reduce sum "ij->i"(%exp) over [%n, %k] : (!matrix) -> !vector
  return %sum : !vector
}

// CHECK-LABEL: @costly_map_is_stored
// CHECK: %[[EXP:.+]] = linalg.generic
// CHECK: math.exp
// CHECK-COUNT-2: linalg.generic {{.*}} ins(%{{.+}}, %[[EXP]] :
func.func @costly_map_is_stored(%z: !matrix, %n: i32, %k: i32) -> (!vector, !vector) {
  %exp = winnow.map exp "ij->ij"(%z) over [%n, %k] : (!matrix) -> !matrix
  %sum = winnow.reduce sum "ij->i"(%exp) over [%n, %k] : (!matrix) -> !vector
  %max = winnow.reduce max "ij->i"(%exp) over [%n, %k] : (!matrix) -> !vector
  return %sum, %max : !vector, !vector
}

// CHECK-LABEL: @cheap_map_is_repeated
// CHECK: arith.negf
// CHECK-NEXT: arith.addf
// CHECK: arith.negf
// CHECK-NEXT: arith.maxnumf
func.func @cheap_map_is_repeated(%z: !matrix, %n: i32, %k: i32) -> (!vector, !vector) {
  %neg = winnow.map neg "ij->ij"(%z) over [%n, %k] : (!matrix) -> !matrix
  %sum = winnow.reduce sum "ij->i"(%neg) over [%n, %k] : (!matrix) -> !vector
  %max = winnow.reduce max "ij->i"(%neg) over [%n, %k] : (!matrix) -> !vector
  return %sum, %max : !vector, !vector
}

// CHECK-LABEL: @gather
// CHECK-SAME: (%[[Z:.+]]: tensor<?x?xf32>, %[[Y:.+]]: tensor<?xi32>,
// CHECK: linalg.generic {{.*}} ins(%[[Y]] :
// CHECK: %[[ROW:.+]] = linalg.index 0
// CHECK: %[[LABEL:.+]] = arith.index_cast %in
// CHECK: tensor.extract %[[Z]][%[[ROW]], %[[LABEL]]]
func.func @gather(%z: !matrix, %y: !labels, %n: i32, %k: i32) -> !vector {
  %picked = winnow.gather "iJ,i->i"(%z, %y) over [%n, %k] : (!matrix, !labels) -> !vector
  return %picked : !vector
}

// CHECK-LABEL: @scatter_and_scan_stay
// CHECK-NEXT: winnow.scatter
// CHECK-NEXT: winnow.scan
func.func @scatter_and_scan_stay(%x: !vector, %y: !labels, %n: i32, %k: i32) -> !vector {
  %sums = winnow.scatter "i,i->J"(%x, %y) over [%n, %k] : (!vector, !labels) -> !vector
  %running = winnow.scan "i->i"(%sums) over [%k] : (!vector) -> !vector
  return %running : !vector
}
