// RUN: winnow-opt %s --winnow-lower-to-llvm | FileCheck %s

!vector = tensor<?xf32>

winnow.kernel @same rows attributes {variants = ["same_baseline", "", "same_avx512", ""]} {
^bb0(%n: i32, %x: !vector):
  winnow.yield %x : !vector
}

// CHECK-LABEL: llvm.func @failure_returns_at_once
// CHECK-SAME: (%[[GIVEN:.+]]: !llvm.ptr) -> i32
// CHECK: llvm.call @winnow_enter(%[[GIVEN]],
// CHECK: %[[STATUS:.+]] = llvm.call @winnow_end_step(
// CHECK: %[[FAILED:.+]] = llvm.icmp "ne" %[[STATUS]],
// CHECK: llvm.cond_br %[[FAILED]], ^[[EXIT:.+]](%[[STATUS]] : i32),
// CHECK: ^[[EXIT]](%[[RESULT:.+]]: i32):
// CHECK-NEXT: llvm.return %[[RESULT]]
func.func @failure_returns_at_once() {
  winnow.call "end_step"() : () -> ()
  return
}

// CHECK-LABEL: llvm.func @dispatch
// CHECK: llvm.call @winnow_resize(
// CHECK: %[[KERNEL:.+]] = llvm.mlir.addressof @same
// CHECK: llvm.call @winnow_launch(%{{.+}}, %[[KERNEL]],
// CHECK: %[[PLACE:.+]] = llvm.call @winnow_element(
// CHECK: %[[FIRST:.+]] = llvm.load %[[PLACE]] : !llvm.ptr -> f32
// CHECK: %[[TARGET:.+]] = llvm.select
// CHECK: llvm.store %[[FIRST]], %[[TARGET]]
func.func @dispatch(%n: i32, %out: !winnow.handle) {
  %x = winnow.slot 0
  winnow.resize %x to [%n] of f32
  winnow.dispatch @same(%n, %x, %x) grid [%n] tile [%n] : i32, !winnow.slot, !winnow.slot
  %first = winnow.element %x[%n] : f32
  winnow.output "first" %first to %out : f32
  return
}

// The descriptor has a place for each instruction set, which stays null if that was not compiled.
// CHECK-LABEL: llvm.mlir.global private constant @same()
// CHECK: %[[BASELINE:.+]] = llvm.mlir.addressof @same_baseline
// CHECK-NEXT: llvm.insertvalue %[[BASELINE]], %{{.+}}[0]
// CHECK-NEXT: %[[AVX512:.+]] = llvm.mlir.addressof @same_avx512
// CHECK-NEXT: llvm.insertvalue %[[AVX512]], %{{.+}}[2]
