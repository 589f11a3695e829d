// RUN: winnow-opt %s --winnow-share-exponentials | FileCheck %s

!rows = tensor<?xf32>
!matrix = tensor<?x?xf32>

// CHECK-LABEL: @mixture
// CHECK: %[[FIRST:.+]] = winnow.map exp
// CHECK-DAG: %[[SAME:.+]] = winnow.map eq "i,->i"(%arg1,
// CHECK-DAG: %[[SECOND:.+]] = winnow.map exp
// CHECK: %[[EITHER:.+]] = winnow.map select "i,ij,ij->ij"(%[[SAME]], %[[FIRST]], %[[SECOND]])
// CHECK: return %[[FIRST]], %[[EITHER]]
func.func @mixture(%z: !matrix, %further: !rows, %n: i32, %k: i32) -> (!matrix, !matrix) {
  %lowest = arith.constant -3.40282347E+38 : f32
  %highest = arith.constant 3.40282347E+38 : f32
  %limit = arith.constant 44.0 : f32
  %peak = winnow.reduce max "ij->i"(%z) over [%n, %k] : (!matrix) -> !rows
  %above = winnow.map max "i,->i"(%peak, %lowest) over [%n] : (!rows, f32) -> !rows
  %shift = winnow.map min "i,->i"(%above, %highest) over [%n] : (!rows, f32) -> !rows
  %shifted = winnow.map sub "ij,i->ij"(%z, %shift) over [%n, %k] : (!matrix, !rows) -> !matrix
  %first = winnow.map exp "ij->ij"(%shifted) over [%n, %k] : (!matrix) -> !matrix
  %moved = winnow.map sub "ij,i->ij"(%shifted, %further) over [%n, %k] : (!matrix, !rows) -> !matrix
  %limited = winnow.map min "ij,->ij"(%moved, %limit) over [%n, %k] : (!matrix, f32) -> !matrix
  %second = winnow.map exp "ij->ij"(%limited) over [%n, %k] : (!matrix) -> !matrix
  return %first, %second : !matrix, !matrix
}

// Nothing keeps these exponents under the limit.
// CHECK-LABEL: @not_shifted
// CHECK-NOT: select
func.func @not_shifted(%z: !matrix, %further: !rows, %n: i32, %k: i32) -> (!matrix, !matrix) {
  %limit = arith.constant 44.0 : f32
  %first = winnow.map exp "ij->ij"(%z) over [%n, %k] : (!matrix) -> !matrix
  %moved = winnow.map sub "ij,i->ij"(%z, %further) over [%n, %k] : (!matrix, !rows) -> !matrix
  %limited = winnow.map min "ij,->ij"(%moved, %limit) over [%n, %k] : (!matrix, f32) -> !matrix
  %second = winnow.map exp "ij->ij"(%limited) over [%n, %k] : (!matrix) -> !matrix
  return %first, %second : !matrix, !matrix
}
