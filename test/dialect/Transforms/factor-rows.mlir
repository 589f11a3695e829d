// RUN: winnow-opt %s --winnow-factor-rows --canonicalize --cse | FileCheck %s

!rows = tensor<?xf32>
!matrix = tensor<?x?xf32>
!mask = tensor<?x?xi1>

// CHECK-LABEL: @two_values
// CHECK: %[[YES:.+]] = winnow.map div "i,i->i"(%arg1, %arg3)
// CHECK: %[[NO:.+]] = winnow.map div "i,i->i"(%arg2, %arg3)
// CHECK: %[[CHOICE:.+]] = winnow.map select "ij,i,i->ij"(%arg0, %[[YES]], %[[NO]])
// CHECK: return %[[CHOICE]]
func.func @two_values(%mask: !mask, %a: !rows, %b: !rows, %c: !rows, %n: i32, %k: i32) -> !matrix {
  %x = winnow.map select "ij,i,i->ij"(%mask, %a, %b) over [%n, %k] : (!mask, !rows, !rows) -> !matrix
  %y = winnow.map div "ij,i->ij"(%x, %c) over [%n, %k] : (!matrix, !rows) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @sum_already_taken
// CHECK: %[[TOTAL:.+]] = winnow.reduce sum "ij->i"(%arg0)
// CHECK-NOT: winnow.reduce
// CHECK: winnow.map scale "i,i->i"(%{{.+}}, %[[TOTAL]])
func.func @sum_already_taken(%x: !matrix, %g: !rows, %n: i32, %k: i32) -> (!rows, !rows) {
  %total = winnow.reduce sum "ij->i"(%x) over [%n, %k] : (!matrix) -> !rows
  %scaled = winnow.map scale "i,ij->ij"(%g, %x) over [%n, %k] : (!rows, !matrix) -> !matrix
  %negated = winnow.map neg "ij->ij"(%scaled) over [%n, %k] : (!matrix) -> !matrix
  %again = winnow.reduce sum "ij->i"(%negated) over [%n, %k] : (!matrix) -> !rows
  return %total, %again : !rows, !rows
}

// CHECK-LABEL: @one_hot
// CHECK-NOT: winnow.reduce
// CHECK: winnow.gather "iJ,i->i"(%arg0, %arg1)
// CHECK-NOT: winnow.reduce
func.func @one_hot(%x: !matrix, %y: tensor<?xi32>, %g: !rows, %n: i32, %k: i32) -> !rows {
  %zero = arith.constant 0.0 : f32
  %class = winnow.iota "->i"() over [%k] : () -> tensor<?xi32>
  %hot = winnow.map eq "j,i->ij"(%class, %y) over [%n, %k] : (tensor<?xi32>, tensor<?xi32>) -> !mask
  %picked = winnow.map select "ij,i,->ij"(%hot, %g, %zero) over [%n, %k] : (!mask, !rows, f32) -> !matrix
  %scaled = winnow.map scale "ij,ij->ij"(%picked, %x) over [%n, %k] : (!matrix, !matrix) -> !matrix
  %total = winnow.reduce sum "ij->i"(%scaled) over [%n, %k] : (!matrix) -> !rows
  return %total : !rows
}

// Summed in parts, a difference would lose its digits.
// CHECK-LABEL: @difference
// CHECK: %[[SHIFTED:.+]] = winnow.map sub
// CHECK: winnow.reduce sum "ij->i"(%[[SHIFTED]])
func.func @difference(%z: !matrix, %peak: !rows, %n: i32, %k: i32) -> !rows {
  %shifted = winnow.map sub "ij,i->ij"(%z, %peak) over [%n, %k] : (!matrix, !rows) -> !matrix
  %total = winnow.reduce sum "ij->i"(%shifted) over [%n, %k] : (!matrix) -> !rows
  return %total : !rows
}
