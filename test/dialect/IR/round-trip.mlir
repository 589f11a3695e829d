// Every op and type parses, prints, and survives the generic form.
// RUN: winnow-opt %s | winnow-opt | FileCheck %s
// RUN: winnow-opt %s --mlir-print-op-generic | winnow-opt | FileCheck %s

!matrix = tensor<?x?xf32>
!vector = tensor<?xf32>
!labels = tensor<?xi32>
!mask = tensor<?xi1>

// CHECK: @types(!winnow.noise, !winnow.selection, !winnow.text, !winnow.handle, !winnow.slot)
func.func private @types(!winnow.noise, !winnow.selection, !winnow.text, !winnow.handle, !winnow.slot)

// CHECK-LABEL: @arrays
// CHECK-SAME: (%[[Z:.+]]: tensor<?x?xf32>, %[[Y:.+]]: tensor<?xi32>, %[[N:.+]]: i32, %[[K:.+]]: i32)
func.func @arrays(%z: !matrix, %y: !labels, %n: i32, %k: i32) {
  // CHECK: winnow.iota "->i"() over[%[[K]]] : () -> tensor<?xi32>
  %classes = winnow.iota "->i"() over [%k] : () -> !labels
  // CHECK: %[[PEAK:.+]] = winnow.reduce max "ij->i"(%[[Z]]) over[%[[N]], %[[K]]]
  %peak = winnow.reduce max "ij->i"(%z) over [%n, %k] : (!matrix) -> !vector
  // CHECK: winnow.map sub "ij,i->ij"(%[[Z]], %[[PEAK]]) over[%[[N]], %[[K]]]
  %shifted = winnow.map sub "ij,i->ij"(%z, %peak) over [%n, %k] : (!matrix, !vector) -> !matrix
  // CHECK: winnow.gather "iJ,i->i"(%[[Z]], %[[Y]]) over[%[[N]], %[[K]]]
  %picked = winnow.gather "iJ,i->i"(%z, %y) over [%n, %k] : (!matrix, !labels) -> !vector
  // CHECK: winnow.scatter "i,i->J"(%[[PEAK]], %[[Y]]) over[%[[N]], %[[K]]]
  %totals = winnow.scatter "i,i->J"(%peak, %y) over [%n, %k] : (!vector, !labels) -> !vector
  // CHECK: winnow.scan "ij->ij"(%[[Z]])
  %forwards = winnow.scan "ij->ij"(%z) over [%n, %k] : (!matrix) -> !matrix
  // CHECK: winnow.scan reverse "ij->ij"(%[[Z]])
  %backwards = winnow.scan reverse "ij->ij"(%z) over [%n, %k] : (!matrix) -> !matrix
  return
}

// CHECK-LABEL: @checks
// CHECK-SAME: (%[[VALID:.+]]: tensor<?xi1>, %[[FITS:.+]]: i1, %[[N:.+]]: i32)
func.func @checks(%valid: !mask, %fits: i1, %n: i32) {
  // CHECK: %[[TEXT:.+]] = winnow.text "not valid"
  %text = winnow.text "not valid"
  // CHECK: winnow.require "i,->"(%[[VALID]], %[[TEXT]]) over[%[[N]]] : tensor<?xi1>, !winnow.text
  winnow.require "i,->"(%valid, %text) over [%n] : !mask, !winnow.text
  // CHECK: winnow.require of_call "->"(%[[FITS]]) over[] : i1
  winnow.require of_call "->"(%fits) over [] : i1
  return
}

// CHECK-LABEL: @learning
// CHECK-SAME: (%[[T:.+]]: tensor<?x?xf32>, %[[W:.+]]: tensor<?xf32>, %[[MASK:.+]]: tensor<?xi1>, %[[RATE:.+]]: f64, %[[N:.+]]: i32)
func.func @learning(%t: !matrix, %w: !vector, %mask: !mask, %rate: f64, %n: i32) {
  // CHECK: %[[NOISE:.+]] = winnow.noise %[[T]] : tensor<?x?xf32>
  %noise = winnow.noise %t : !matrix
  // CHECK: winnow.transition %[[NOISE]] : tensor<?x?xf32>
  %matrix = winnow.transition %noise : !matrix
  // CHECK: winnow.schedule "keep" %[[RATE]]
  %keep = winnow.schedule "keep" %rate
  // CHECK: %[[V:.+]] = winnow.variable 3 %[[W]] over[%[[N]]] : tensor<?xf32>
  %v = winnow.variable 3 %w over [%n] : !vector
  // CHECK: %[[KEPT:.+]] = winnow.select %[[MASK]] over %[[N]] : tensor<?xi1>
  %kept = winnow.select %mask over %n : !mask
  // CHECK: winnow.loss %[[V]] over %[[N]] : tensor<?xf32> -> tensor<f32>
  %all = winnow.loss %v over %n : !vector -> tensor<f32>
  // CHECK: %[[LOSS:.+]] = winnow.loss %[[V]] over %[[N]] keep %[[KEPT]] :
  %loss = winnow.loss %v over %n keep %kept : !vector -> tensor<f32>
  // CHECK: winnow.gradient %[[LOSS]] : tensor<f32> by %[[V]] : tensor<?xf32>
  %dv = winnow.gradient %loss : tensor<f32> by %v : !vector
  return
}

// CHECK-LABEL: @training
// CHECK-SAME: (%[[W:.+]]: tensor<?xf32>, %[[N:.+]]: i32, %[[B:.+]]: i32, %[[E:.+]]: i32, %[[S:.+]]: i32)
func.func @training(%w: !vector, %n: i32, %b: i32, %e: i32, %s: i32) {
  //      CHECK: winnow.train "m" stream 2 rows %[[N]] batch %[[B]] epochs %[[E]] seed %[[S]]
  // CHECK-SAME:   state(%[[W]] : tensor<?xf32>) step {
  //      CHECK:   winnow.yield %{{.+}} : tensor<?xf32>
  // CHECK-NEXT: } after_epoch {
  %trained = winnow.train "m" stream 2 rows %n batch %b epochs %e seed %s state(%w : !vector) step {
  ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: !labels, %old: !vector):
    winnow.yield %old : !vector
  } after_epoch {
  ^bb0(%epoch: i32, %step: i32, %old: !vector):
    winnow.yield %old : !vector
  }
  return
}

// CHECK-LABEL: winnow.kernel @spread rows {
winnow.kernel @spread rows {
^bb0(%n: i32, %total: tensor<f32>):
  // CHECK: %[[PARTS:.+]] = winnow.partials %{{.+}} : tensor<f32> -> tensor<?xf32>
  %parts = winnow.partials %total : tensor<f32> -> !vector
  // CHECK: winnow.yield %[[PARTS]] : tensor<?xf32>
  winnow.yield %parts : !vector
}

// CHECK-LABEL: @host
// CHECK-SAME: (%[[IN:.+]]: !winnow.handle, %[[OUT:.+]]: !winnow.handle, %[[TOTAL:.+]]: tensor<f32>, %[[TILE:.+]]: i32)
func.func @host(%in: !winnow.handle, %out: !winnow.handle, %total: tensor<f32>, %tile: i32) {
  // CHECK: %[[MASK:.+]] = winnow.input "mask" %[[IN]] : tensor<?xi1>
  %mask = winnow.input "mask" %in : !mask
  // CHECK: %[[ROWS:.+]] = winnow.call pure "positions"(%[[MASK]]) : (tensor<?xi1>) -> tensor<?xi32>
  %rows = winnow.call pure "positions"(%mask) : (!mask) -> !labels
  // CHECK: winnow.call "end_step"() : () -> ()
  winnow.call "end_step"() : () -> ()
  // CHECK: %[[N:.+]] = winnow.extent %[[ROWS]] axis 0 : tensor<?xi32>
  %n = winnow.extent %rows axis 0 : !labels
  // CHECK: %[[PARTS:.+]] = winnow.launch @spread(%[[N]], %[[TOTAL]]) grid[%[[N]]] tile[%[[TILE]]] shapes[%[[N]]]
  %parts = winnow.launch @spread(%n, %total) grid [%n] tile [%tile] shapes [%n]
      : (i32, tensor<f32>) -> !vector
  // CHECK: winnow.output "parts" %[[PARTS]] to %[[OUT]] : tensor<?xf32>
  winnow.output "parts" %parts to %out : !vector
  return
}

// CHECK-LABEL: @slots
// CHECK-SAME: (%[[N:.+]]: i32, %[[I:.+]]: i32)
func.func @slots(%n: i32, %i: i32) {
  // CHECK: %[[SLOT:.+]] = winnow.slot 0
  %slot = winnow.slot 0
  // CHECK: winnow.resize %[[SLOT]] to[%[[N]]] of f32
  winnow.resize %slot to [%n] of f32
  // CHECK: winnow.dispatch @spread(%[[N]], %[[SLOT]], %[[SLOT]]) grid[%[[N]]] tile[%[[I]]]
  winnow.dispatch @spread(%n, %slot, %slot) grid [%n] tile [%i] : i32, !winnow.slot, !winnow.slot
  // CHECK: winnow.element %[[SLOT]][%[[I]]] : f32
  %x = winnow.element %slot[%i] : f32
  return
}
