// One bad input for each rule of the ops in LearningOps.td.
// RUN: winnow-opt %s --split-input-file --verify-diagnostics

func.func @noise_vector(%t: tensor<?xf32>) {
  // expected-error @+1 {{must be 2D tensor}}
  %0 = winnow.noise %t : tensor<?xf32>
  return
}

// -----

func.func @opaque_noise(%noise: !winnow.noise) {
  // expected-error @+1 {{needs the result of a winnow.noise}}
  %0 = winnow.transition %noise : tensor<?x?xf32>
  return
}

// -----

func.func @transition_converts(%t: tensor<?x?xf32>) {
  %noise = winnow.noise %t : tensor<?x?xf32>
  // expected-error @+1 {{must give its noise model's 'tensor<?x?xf32>'}}
  %0 = winnow.transition %noise : tensor<?x?xf64>
  return
}

// -----

func.func @opaque_selection(%x: tensor<?xf32>, %n: i32, %kept: !winnow.selection) {
  // expected-error @+1 {{needs the result of a winnow.select}}
  %0 = winnow.loss %x over %n keep %kept : tensor<?xf32> -> tensor<f32>
  return
}

// -----

func.func @step_arguments(%w: tensor<f32>, %n: i32) {
  // expected-error @+1 {{needs its step region to take}}
  %0 = winnow.train "m" stream 0 rows %n batch %n epochs %n seed %n state(%w : tensor<f32>) step {
  ^bb0(%epoch: i32, %step: i32, %old: tensor<f32>):
    winnow.yield %old : tensor<f32>
  } after_epoch {
  ^bb0(%epoch: i32, %step: i32, %old: tensor<f32>):
    winnow.yield %old : tensor<f32>
  }
  return
}

// -----

func.func @step_result(%w: tensor<f32>, %n: i32) {
  // expected-error @+1 {{needs its step region to yield the state}}
  %0 = winnow.train "m" stream 0 rows %n batch %n epochs %n seed %n state(%w : tensor<f32>) step {
  ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: tensor<?xi32>, %old: tensor<f32>):
    winnow.yield
  } after_epoch {
  ^bb0(%epoch: i32, %step: i32, %old: tensor<f32>):
    winnow.yield %old : tensor<f32>
  }
  return
}

// -----

func.func @after_epoch_arguments(%w: tensor<f32>, %n: i32) {
  // expected-error @+1 {{needs its after_epoch region to take}}
  %0 = winnow.train "m" stream 0 rows %n batch %n epochs %n seed %n state(%w : tensor<f32>) step {
  ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: tensor<?xi32>, %old: tensor<f32>):
    winnow.yield %old : tensor<f32>
  } after_epoch {
  ^bb0(%old: tensor<f32>):
    winnow.yield %old : tensor<f32>
  }
  return
}

// -----

func.func @after_epoch_result(%w: tensor<f32>, %n: i32) {
  // expected-error @+1 {{needs its after_epoch region to yield the state}}
  %0 = winnow.train "m" stream 0 rows %n batch %n epochs %n seed %n state(%w : tensor<f32>) step {
  ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: tensor<?xi32>, %old: tensor<f32>):
    winnow.yield %old : tensor<f32>
  } after_epoch {
  ^bb0(%epoch: i32, %step: i32, %old: tensor<f32>):
    winnow.yield
  }
  return
}

// -----

func.func @stray_yield() {
  // expected-error @+1 {{expects parent op to be one of}}
  winnow.yield
}

// -----

func.func @stops_without_a_flag(%w: tensor<f32>, %n: i32) {
  // expected-error @+1 {{can only stop if its state ends in a 'tensor<i32>'}}
  %0 = winnow.train "m" stream 0 rows %n batch %n epochs %n seed %n state(%w : tensor<f32>) stoppable step {
  ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: tensor<?xi32>, %old: tensor<f32>):
    winnow.yield %old : tensor<f32>
  } after_epoch {
  ^bb0(%epoch: i32, %step: i32, %old: tensor<f32>):
    winnow.yield %old : tensor<f32>
  }
  return
}
