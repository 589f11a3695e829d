// RUN: winnow-opt %s --winnow-skip-dropped-rows --canonicalize | FileCheck %s

!matrix = tensor<?x?xf32>
!vector = tensor<?xf32>
!mask = tensor<?xi1>
!cube = tensor<?x?x?xf32>

// CHECK-LABEL: @product
// CHECK-SAME: (%[[MASK:.+]]: tensor<?xi1>, %[[DZ:.+]]: tensor<?x?xf32>, %[[X:.+]]: tensor<?x?xf32>,
// CHECK: %[[ROWS:.+]] = winnow.call pure "positions"(%[[MASK]])
// CHECK: %[[COUNT:.+]] = winnow.extent %[[ROWS]] axis 0
// CHECK: winnow.gather "Kj,i->ij"(%[[DZ]], %[[ROWS]])
// CHECK: winnow.gather "Kj,i->ij"(%[[X]], %[[ROWS]])
// CHECK: %[[DW:.+]] = winnow.reduce sum "ijk->jk"(%{{.+}}) over[%[[COUNT]],
// CHECK-NEXT: return %[[DW]]
func.func @product(%mask: !mask, %dz: !matrix, %x: !matrix, %n: i32, %k: i32) -> !matrix {
  %zero = arith.constant 0.0 : f32
  %share = arith.constant 0.5 : f32
  %g = winnow.map select "i,,->i"(%mask, %share, %zero) over [%n] : (!mask, f32, f32) -> !vector
  %gz = winnow.map scale "i,ij->ij"(%g, %dz) over [%n, %k] : (!vector, !matrix) -> !matrix
  %p = winnow.map scale "ij,ik->ijk"(%gz, %x) over [%n, %k, %k] : (!matrix, !matrix) -> !cube
  %dw = winnow.reduce sum "ijk->jk"(%p) over [%n, %k, %k] : (!cube) -> !matrix
  return %dw : !matrix
}

// The other rows are weighted down, but not dropped.
// CHECK-LABEL: @not_zero
// CHECK-NOT: positions
// CHECK: return
func.func @not_zero(%mask: !mask, %dz: !matrix, %x: !matrix, %n: i32, %k: i32) -> !matrix {
  %small = arith.constant 0.1 : f32
  %share = arith.constant 0.5 : f32
  %g = winnow.map select "i,,->i"(%mask, %share, %small) over [%n] : (!mask, f32, f32) -> !vector
  %gz = winnow.map scale "i,ij->ij"(%g, %dz) over [%n, %k] : (!vector, !matrix) -> !matrix
  %p = winnow.map scale "ij,ik->ijk"(%gz, %x) over [%n, %k, %k] : (!matrix, !matrix) -> !cube
  %dw = winnow.reduce sum "ijk->jk"(%p) over [%n, %k, %k] : (!cube) -> !matrix
  return %dw : !matrix
}

// A plain sum is cheaper than finding the positions.
// CHECK-LABEL: @no_product
// CHECK-NOT: positions
// CHECK: return
func.func @no_product(%mask: !mask, %dz: !matrix, %n: i32, %k: i32) -> !vector {
  %zero = arith.constant 0.0 : f32
  %share = arith.constant 0.5 : f32
  %g = winnow.map select "i,,->i"(%mask, %share, %zero) over [%n] : (!mask, f32, f32) -> !vector
  %gz = winnow.map scale "i,ij->ij"(%g, %dz) over [%n, %k] : (!vector, !matrix) -> !matrix
  %db = winnow.reduce sum "ij->j"(%gz) over [%n, %k] : (!matrix) -> !vector
  return %db : !vector
}
