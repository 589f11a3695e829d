// RUN: winnow-opt %s --winnow-differentiate --canonicalize | FileCheck %s

!matrix = tensor<?x?xf32>
!vector = tensor<?xf32>
!labels = tensor<?xi32>
!mask = tensor<?xi1>
!scalar = tensor<f32>

// CHECK-LABEL: @chain_rule
// CHECK-SAME: (%[[X:.+]]: tensor<?xf32>,
// CHECK: %[[EXP:.+]] = winnow.map exp
// CHECK: %[[COS:.+]] = winnow.map cos "i->i"(%[[X]])
// CHECK: %[[DX:.+]] = winnow.map scale "i,i->i"(%[[EXP]], %[[COS]])
// CHECK-NEXT: return %[[DX]]
func.func @chain_rule(%x: !vector, %n: i32) -> !vector {
  %v = winnow.variable 0 %x over [%n] : !vector
  %sin = winnow.map sin "i->i"(%v) over [%n] : (!vector) -> !vector
  %exp = winnow.map exp "i->i"(%sin) over [%n] : (!vector) -> !vector
  %total = winnow.reduce sum "i->"(%exp) over [%n] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// CHECK-LABEL: @two_uses
// CHECK-SAME: (%[[X:.+]]: tensor<?xf32>,
// CHECK-NEXT: %[[DX:.+]] = winnow.map add "i,i->i"(%[[X]], %[[X]])
// CHECK-NEXT: return %[[DX]]
func.func @two_uses(%x: !vector, %n: i32) -> !vector {
  %v = winnow.variable 0 %x over [%n] : !vector
  %square = winnow.map mul "i,i->i"(%v, %v) over [%n] : (!vector, !vector) -> !vector
  %total = winnow.reduce sum "i->"(%square) over [%n] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// CHECK-LABEL: @broadcast_becomes_sum
// CHECK-SAME: %[[Z:[^ ]+]]: tensor<?x?xf32>
// CHECK-NEXT: %[[DX:.+]] = winnow.reduce sum "ij->j"(%[[Z]])
// CHECK-NEXT: return %[[DX]]
func.func @broadcast_becomes_sum(%x: !vector, %z: !matrix, %n: i32, %k: i32) -> !vector {
  %v = winnow.variable 0 %x over [%k] : !vector
  %p = winnow.map mul "ij,j->ij"(%z, %v) over [%n, %k] : (!matrix, !vector) -> !matrix
  %total = winnow.reduce sum "ij->"(%p) over [%n, %k] : (!matrix) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// CHECK-LABEL: @gather_becomes_scatter
// CHECK-SAME: %[[Y:[^ ]+]]: tensor<?xi32>
// CHECK-NEXT: %[[ONE:.+]] = arith.constant 1.0
// CHECK-NEXT: %[[DX:.+]] = winnow.scatter ",i->J"(%[[ONE]], %[[Y]])
// CHECK-NEXT: return %[[DX]]
func.func @gather_becomes_scatter(%x: !vector, %y: !labels, %n: i32, %k: i32) -> !vector {
  %v = winnow.variable 0 %x over [%k] : !vector
  %picked = winnow.gather "J,i->i"(%v, %y) over [%n, %k] : (!vector, !labels) -> !vector
  %total = winnow.reduce sum "i->"(%picked) over [%n] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// CHECK-LABEL: @scatter_becomes_gather
// CHECK-SAME: %[[Y:[^ ]+]]: tensor<?xi32>
// CHECK: %[[EXP:.+]] = winnow.map exp
// CHECK-NEXT: %[[DX:.+]] = winnow.gather "J,i->i"(%[[EXP]], %[[Y]])
// CHECK-NEXT: return %[[DX]]
func.func @scatter_becomes_gather(%x: !vector, %y: !labels, %n: i32, %k: i32) -> !vector {
  %v = winnow.variable 0 %x over [%n] : !vector
  %sums = winnow.scatter "i,i->J"(%v, %y) over [%n, %k] : (!vector, !labels) -> !vector
  %exp = winnow.map exp "i->i"(%sums) over [%k] : (!vector) -> !vector
  %total = winnow.reduce sum "i->"(%exp) over [%k] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// CHECK-LABEL: @scan_is_reversed
// CHECK: %[[EXP:.+]] = winnow.map exp
// CHECK-NEXT: %[[DX:.+]] = winnow.scan reverse "i->i"(%[[EXP]])
// CHECK-NEXT: return %[[DX]]
func.func @scan_is_reversed(%x: !vector, %n: i32) -> !vector {
  %v = winnow.variable 0 %x over [%n] : !vector
  %running = winnow.scan "i->i"(%v) over [%n] : (!vector) -> !vector
  %exp = winnow.map exp "i->i"(%running) over [%n] : (!vector) -> !vector
  %total = winnow.reduce sum "i->"(%exp) over [%n] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// CHECK-LABEL: @ties_share_a_maximum
// CHECK: %[[WINS:.+]] = winnow.map eq
// CHECK: %[[WINNERS:.+]] = winnow.reduce sum
// CHECK: %[[COUNT:.+]] = winnow.map cast "->"(%[[WINNERS]])
// CHECK: %[[SHARE:.+]] = winnow.map div ",->"(%{{.+}}, %[[COUNT]])
// CHECK: %[[DX:.+]] = winnow.map select "i,,->i"(%[[WINS]], %[[SHARE]],
// CHECK-NEXT: return %[[DX]]
func.func @ties_share_a_maximum(%x: !vector, %n: i32) -> !vector {
  %v = winnow.variable 0 %x over [%n] : !vector
  %total = winnow.reduce max "i->"(%v) over [%n] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// Where the mask is false the result is 0, even if 1 / x is infinite.
// CHECK-LABEL: @branch_not_taken
// CHECK: %[[ROUTED:.+]] = winnow.map select
// CHECK-NEXT: %[[SLOPE:.+]] = winnow.map div
// CHECK-NEXT: %[[DX:.+]] = winnow.map scale "i,i->i"(%[[ROUTED]], %[[SLOPE]])
// CHECK-NEXT: return %[[DX]]
func.func @branch_not_taken(%x: !vector, %mask: !mask, %other: f32, %n: i32) -> !vector {
  %v = winnow.variable 0 %x over [%n] : !vector
  %log = winnow.map log "i->i"(%v) over [%n] : (!vector) -> !vector
  %chosen = winnow.map select "i,i,->i"(%mask, %log, %other) over [%n]
      : (!mask, !vector, f32) -> !vector
  %total = winnow.reduce sum "i->"(%chosen) over [%n] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// CHECK-LABEL: @surrogate
// CHECK-NEXT: %[[DX:.+]] = winnow.map cos
// CHECK-NEXT: return %[[DX]]
func.func @surrogate(%x: !vector, %n: i32) -> !vector {
  %v = winnow.variable 0 %x over [%n] : !vector
  %exp = winnow.map exp "i->i"(%v) over [%n] : (!vector) -> !vector
  %sin = winnow.map sin "i->i"(%v) over [%n] : (!vector) -> !vector
  %both = winnow.map surrogate "i,i->i"(%exp, %sin) over [%n] : (!vector, !vector) -> !vector
  %total = winnow.reduce sum "i->"(%both) over [%n] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}

// Only uses of the variable count, not uses of its operand.
// CHECK-LABEL: @unused_variable
// CHECK-NEXT: %[[ZERO:.+]] = arith.constant 0.0
// CHECK-NEXT: %[[DX:.+]] = winnow.map copy "->i"(%[[ZERO]])
// CHECK-NEXT: return %[[DX]]
func.func @unused_variable(%x: !vector, %n: i32) -> !vector {
  %v = winnow.variable 0 %x over [%n] : !vector
  %total = winnow.reduce sum "i->"(%x) over [%n] : (!vector) -> !scalar
  %dv = winnow.gradient %total : !scalar by %v : !vector
  return %dv : !vector
}
