// RUN: winnow-opt %s --winnow-lower-training | FileCheck %s

!vector = tensor<?xf32>
!labels = tensor<?xi32>

// CHECK-LABEL: @loops
// CHECK-SAME: (%[[W:.+]]: tensor<?xf32>, %[[N:.+]]: i32, %[[BATCH:.+]]: i32, %[[EPOCHS:.+]]: i32, %[[SEED:.+]]: i32)
// CHECK: winnow.call "begin_training"(%{{.+}}, %[[EPOCHS]], %[[STEPS:.+]]) :
// CHECK: %[[DONE:.+]] = winnow.call "resume_training"()
// CHECK: %[[RESUMED:.+]] = scf.for {{.*}}(%[[FIRST:.+]] = %[[W]])
// CHECK:   winnow.call "restore_state"(%{{.+}}, %[[FIRST]])
// CHECK: %[[TRAINED:.+]] = scf.for %[[EPOCH:.+]] = %[[DONE]] to %[[EPOCHS]] {{.*}}(%[[START:.+]] = %[[RESUMED]])
// CHECK:   %[[ORDER:.+]] = winnow.call pure "shuffle"(%[[N]], %[[SEED]], %c7_i32, %[[EPOCH]])
// CHECK:   %[[END:.+]] = scf.for %{{.+}} to %[[STEPS]] {{.*}}(%[[OLD:.+]] = %[[START]])
// CHECK:     %[[COUNT:.+]] = arith.minsi %[[BATCH]],
// CHECK:     %[[ROWS:.+]] = winnow.gather "J,i->i"(%[[ORDER]], %{{.+}}) over[%[[COUNT]],
// CHECK:     %[[NEW:.+]] = winnow.call "learn"(%[[OLD]], %[[ROWS]], %[[KEEP:.+]]) :
// CHECK:     scf.if
// CHECK:       winnow.call "report_number"(%{{.+}}, %[[KEEP]])
// CHECK:     winnow.call "end_step"
// CHECK:     scf.yield %[[NEW]]
// CHECK:   winnow.call "evaluate"(%[[END]])
// CHECK:   winnow.call "end_epoch"
// CHECK:   winnow.call "checkpoint_is_due"
// CHECK:   scf.if
// CHECK-NEXT: winnow.call "keep_state"(%[[END]])
// CHECK-NEXT: winnow.call "save_checkpoint"
// CHECK: winnow.call "end_training"
// CHECK: return %[[TRAINED]]
func.func @loops(%w: !vector, %n: i32, %batch: i32, %epochs: i32, %seed: i32) -> !vector {
  %trained = winnow.train "m" stream 7 rows %n batch %batch epochs %epochs seed %seed
      state(%w : !vector) step {
  ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: !labels, %old: !vector):
    %rate = arith.sitofp %epoch : i32 to f64
    %keep = winnow.schedule "keep" %rate
    %new = winnow.call "learn"(%old, %rows, %keep) : (!vector, !labels, f64) -> !vector
    winnow.yield %new : !vector
  } after_epoch {
  ^bb0(%epoch: i32, %step: i32, %old: !vector):
    winnow.call "evaluate"(%old) : (!vector) -> ()
    winnow.yield %old : !vector
  }
  return %trained : !vector
}

// CHECK-LABEL: @stops
// CHECK: winnow.call "restore_state"
// CHECK: scf.for %[[EPOCH:.+]] = {{.*}} iter_args(%[[FLAG:.+]] =
// CHECK:   tensor.extract %[[FLAG]][]
// CHECK:   %[[END:.+]] = arith.addi %[[EPOCH]],
// CHECK:   scf.for %[[SAME:.+]] = %[[EPOCH]] to %[[END]]
// CHECK:     winnow.call "validate"(%[[SAME]])
func.func @stops(%flag: tensor<i32>, %n: i32) {
  %last = winnow.train "m" stream 0 rows %n batch %n epochs %n seed %n
      state(%flag : tensor<i32>) stoppable step {
  ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: !labels, %old: tensor<i32>):
    winnow.yield %old : tensor<i32>
  } after_epoch {
  ^bb0(%epoch: i32, %step: i32, %old: tensor<i32>):
    %new = winnow.call "validate"(%epoch) : (i32) -> tensor<i32>
    winnow.yield %new : tensor<i32>
  }
  return
}

// CHECK-LABEL: @schedule_must_be_finite
// CHECK-SAME: (%[[RATE:.+]]: f64)
// CHECK: %[[TEXT:.+]] = winnow.text "the schedule `keep` gave "
// CHECK: %[[FINITE:.+]] = arith.cmpf olt
// CHECK: winnow.require ",,->"(%[[FINITE]], %[[TEXT]], %[[RATE]])
// CHECK-NEXT: return %[[RATE]]
func.func @schedule_must_be_finite(%rate: f64) -> f64 {
  %keep = winnow.schedule "keep" %rate
  return %keep : f64
}

// CHECK-LABEL: @streams
// CHECK: winnow.call "count_steps"
// CHECK: winnow.call "plan_rounds"
// CHECK: scf.for
// CHECK:   %[[MARK:.+]] = winnow.call "begin_part"
// CHECK:   %[[X:.+]] = winnow.call "read"
// CHECK:   scf.for
// CHECK:     winnow.call "learn"(%[[X]],
// CHECK:     scf.yield
// CHECK:   winnow.end_part %[[MARK]]
func.func @streams(%w: !vector, %sizes: !labels, %n: i32) -> !vector {
  %trained = winnow.train "m" stream 0 rows %n batch %n epochs %n seed %n
      state(%w : !vector) step {
  ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: !labels, %old: !vector):
    %part = winnow.next_part %sizes : !labels
    %x = winnow.call "read"(%part) : (i32) -> !vector
    winnow.part_loaded
    %new = winnow.call "learn"(%x, %rows) : (!vector, !labels) -> !vector
    winnow.yield %new : !vector
  } after_epoch {
  ^bb0(%epoch: i32, %step: i32, %old: !vector):
    winnow.yield %old : !vector
  }
  return %trained : !vector
}
