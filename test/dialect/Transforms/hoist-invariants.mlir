// RUN: winnow-opt %s --winnow-hoist-invariants | FileCheck %s

!matrix = tensor<?x?xf32>

// CHECK-LABEL: @work_and_checks
// CHECK-NEXT: winnow.require
// CHECK-NEXT: winnow.call pure "invert"
// CHECK-NEXT: scf.for
// CHECK-NEXT: winnow.call "print_array"
func.func @work_and_checks(%t: !matrix, %isSquare: i1, %n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    winnow.require "->"(%isSquare) over [] : i1
    %inverse:2 = winnow.call pure "invert"(%t) : (!matrix) -> (!matrix, f64)
    winnow.call "print_array"(%inverse#0) : (!matrix) -> ()
  }
  return
}

// CHECK-LABEL: @varying_check
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.cmpi
// CHECK-NEXT: winnow.require
func.func @varying_check(%n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    %fits = arith.cmpi slt, %i, %n : i32
    winnow.require "->"(%fits) over [] : i1
  }
  return
}
