// RUN: winnow-opt %s --winnow-lower-to-linalg --winnow-fuse | FileCheck %s

!matrix = tensor<?x?xf32>
!vector = tensor<?xf32>
!labels = tensor<?xi32>
!scalar = tensor<f32>
!cube = tensor<?x?x?xf32>

// The inputs are array ops, which are far shorter than the stages that they lower to.

// CHECK: winnow.kernel @[[KERNEL:.+]] rows
// CHECK-LABEL: func.func @row_by_row
// CHECK: winnow.launch
// CHECK-NOT: winnow.launch
func.func @row_by_row(%z: !matrix, %n: i32, %k: i32) -> !matrix {
  %sum = winnow.reduce sum "ij->i"(%z) over [%n, %k] : (!matrix) -> !vector
  %p = winnow.map div "ij,i->ij"(%z, %sum) over [%n, %k] : (!matrix, !vector) -> !matrix
  // CHECK: return
  return %p : !matrix
}

// CHECK-NOT: winnow.kernel
// CHECK-LABEL: func.func @twin
// CHECK: winnow.launch @[[KERNEL]](
func.func @twin(%z: !matrix, %n: i32, %k: i32) -> !matrix {
  %sum = winnow.reduce sum "ij->i"(%z) over [%n, %k] : (!matrix) -> !vector
  %p = winnow.map div "ij,i->ij"(%z, %sum) over [%n, %k] : (!matrix, !vector) -> !matrix
  return %p : !matrix
}

// Each tile gives a partial sum, and the quotient must wait until those are merged.
// CHECK: winnow.kernel @[[SUM:.+]] rows
// CHECK: winnow.partials
// CHECK: winnow.kernel @[[MERGE:.+]] whole
// CHECK: winnow.kernel @[[DIVIDE:.+]] rows
// CHECK: func.func @across_rows
// CHECK: %[[PARTS:.+]] = winnow.launch @[[SUM]](
// CHECK: %[[TOTAL:.+]] = winnow.launch @[[MERGE]]({{.*}}%[[PARTS]])
// CHECK: winnow.launch @[[DIVIDE]]({{.*}}%[[TOTAL]])
func.func @across_rows(%x: !vector, %n: i32) -> !vector {
  %sum = winnow.reduce sum "i->"(%x) over [%n] : (!vector) -> !scalar
  %p = winnow.map div "i,->i"(%x, %sum) over [%n] : (!vector, !scalar) -> !vector
  return %p : !vector
}

// CHECK: winnow.kernel @[[PRODUCT:.+]] product
// CHECK-NOT: winnow.yield
// CHECK: math.tanh
// CHECK: func.func @product_and_activation
// CHECK-SAME: %[[N:[^ ]+]]: i32, %[[H:[^ ]+]]: i32, %{{[^ ]+}}: i32)
// CHECK: winnow.launch @[[PRODUCT]]({{.*}}) grid[%[[N]], %[[H]]]
func.func @product_and_activation(%x: !matrix, %w: !matrix, %n: i32, %h: i32, %d: i32) -> !matrix {
  %terms = winnow.map mul "ik,kj->ijk"(%x, %w) over [%n, %h, %d] : (!matrix, !matrix) -> !cube
  %z = winnow.reduce sum "ijk->ij"(%terms) over [%n, %h, %d] : (!cube) -> !matrix
  %a = winnow.map tanh "ij->ij"(%z) over [%n, %h] : (!matrix) -> !matrix
  return %a : !matrix
}

// A row may read any other, which another tile computes.
// CHECK-LABEL: func.func @reads_other_rows
// CHECK: %[[SUMS:.+]] = winnow.launch
// CHECK: winnow.launch @{{.+}}({{.*}}%[[SUMS]]{{[,)]}}
func.func @reads_other_rows(%z: !matrix, %order: !labels, %n: i32, %k: i32) -> !vector {
  %sums = winnow.reduce sum "ij->i"(%z) over [%n, %k] : (!matrix) -> !vector
  %picked = winnow.gather "J,i->i"(%sums, %order) over [%n, %n] : (!vector, !labels) -> !vector
  return %picked : !vector
}

// An effect needs the sums, and the logs may not move above it.
// CHECK-LABEL: func.func @effect_between
// CHECK: winnow.launch
// CHECK: winnow.call "print_array"
// CHECK: winnow.launch
func.func @effect_between(%z: !matrix, %n: i32, %k: i32) -> !vector {
  %sums = winnow.reduce sum "ij->i"(%z) over [%n, %k] : (!matrix) -> !vector
  winnow.call "print_array"(%sums) : (!vector) -> ()
  %logs = winnow.map log "i->i"(%sums) over [%n] : (!vector) -> !vector
  return %logs : !vector
}
