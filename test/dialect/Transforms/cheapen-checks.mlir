// RUN: winnow-opt %s --winnow-cheapen-checks --canonicalize | FileCheck %s

!rows = tensor<?xf32>
!matrix = tensor<?x?xf32>
!mask = tensor<?x?xi1>

// CHECK-LABEL: @softmax
// CHECK: %[[TOTAL:.+]] = winnow.reduce sum
// CHECK-NEXT: %[[SIZE:.+]] = winnow.map abs "i->i"(%[[TOTAL]])
// CHECK-NEXT: %[[LOGITS:.+]] = winnow.map lt "i,->i"(%[[SIZE]],
// CHECK-NEXT: winnow.require "i->"(%[[LOGITS]])
// CHECK: %[[FACTOR:.+]] = winnow.map abs "i->i"(%arg1)
// CHECK-NEXT: %[[GRADIENT:.+]] = winnow.map lt "i,->i"(%[[FACTOR]],
// CHECK-NEXT: winnow.require "i->"(%[[GRADIENT]])
// Nothing bounds the logits themselves, so a multiple of them is checked in full.
// CHECK: winnow.require "ij->"
func.func @softmax(%z: !matrix, %g: !rows, %n: i32, %k: i32) -> !rows {
  %inf = arith.constant 0x7F800000 : f32
  %lowest = arith.constant -3.40282347E+38 : f32
  %highest = arith.constant 3.40282347E+38 : f32
  %legal = winnow.map lt "ij,->ij"(%z, %inf) over [%n, %k] : (!matrix, f32) -> !mask
  winnow.require "ij->"(%legal) over [%n, %k] : !mask

  %peak = winnow.reduce max "ij->i"(%z) over [%n, %k] : (!matrix) -> !rows
  %above = winnow.map max "i,->i"(%peak, %lowest) over [%n] : (!rows, f32) -> !rows
  %shift = winnow.map min "i,->i"(%above, %highest) over [%n] : (!rows, f32) -> !rows
  %shifted = winnow.map sub "ij,i->ij"(%z, %shift) over [%n, %k] : (!matrix, !rows) -> !matrix
  %e = winnow.map exp "ij->ij"(%shifted) over [%n, %k] : (!matrix) -> !matrix
  %total = winnow.reduce sum "ij->i"(%e) over [%n, %k] : (!matrix) -> !rows

  %dz = winnow.map scale "i,ij->ij"(%g, %e) over [%n, %k] : (!rows, !matrix) -> !matrix
  %size = winnow.map abs "ij->ij"(%dz) over [%n, %k] : (!matrix) -> !matrix
  %finite = winnow.map lt "ij,->ij"(%size, %inf) over [%n, %k] : (!matrix, f32) -> !mask
  winnow.require "ij->"(%finite) over [%n, %k] : !mask

  %other = winnow.map scale "i,ij->ij"(%g, %z) over [%n, %k] : (!rows, !matrix) -> !matrix
  %otherSize = winnow.map abs "ij->ij"(%other) over [%n, %k] : (!matrix) -> !matrix
  %bounded = winnow.map lt "ij,->ij"(%otherSize, %inf) over [%n, %k] : (!matrix, f32) -> !mask
  winnow.require "ij->"(%bounded) over [%n, %k] : !mask
  return %total : !rows
}

// With no shift, the sum may overflow although every logit is legal.
// CHECK-LABEL: @unshifted
// CHECK: winnow.require "ij->"
func.func @unshifted(%z: !matrix, %n: i32, %k: i32) -> !rows {
  %inf = arith.constant 0x7F800000 : f32
  %legal = winnow.map lt "ij,->ij"(%z, %inf) over [%n, %k] : (!matrix, f32) -> !mask
  winnow.require "ij->"(%legal) over [%n, %k] : !mask
  %e = winnow.map exp "ij->ij"(%z) over [%n, %k] : (!matrix) -> !matrix
  %total = winnow.reduce sum "ij->i"(%e) over [%n, %k] : (!matrix) -> !rows
  return %total : !rows
}

// A value that its mask never picks may be infinite, so the rows count their masks.
// CHECK-LABEL: @masked
// CHECK: winnow.reduce sum "ij->i"
// CHECK: winnow.require "i->"
func.func @masked(%mask: !mask, %a: !rows, %b: !rows, %n: i32, %k: i32) {
  %inf = arith.constant 0x7F800000 : f32
  %x = winnow.map select "ij,i,i->ij"(%mask, %a, %b) over [%n, %k] : (!mask, !rows, !rows) -> !matrix
  %size = winnow.map abs "ij->ij"(%x) over [%n, %k] : (!matrix) -> !matrix
  %finite = winnow.map lt "ij,->ij"(%size, %inf) over [%n, %k] : (!matrix, f32) -> !mask
  winnow.require "ij->"(%finite) over [%n, %k] : !mask
  return
}
