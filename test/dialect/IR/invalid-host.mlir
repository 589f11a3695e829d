// One bad input for each rule of the ops in HostOps.td.
// RUN: winnow-opt %s --split-input-file --verify-diagnostics

func.func @in_place_type(%x: tensor<?xf32>) {
  // expected-error @+1 {{must have one result, of its first argument's type}}
  %0 = winnow.call in_place "widen"(%x) : (tensor<?xf32>) -> tensor<?xf64>
  return
}

// -----

func.func @extent_axis(%x: tensor<?xf32>) {
  // expected-error @+1 {{asks for axis 1 of 'tensor<?xf32>'}}
  %0 = winnow.extent %x axis 1 : tensor<?xf32>
  return
}

// -----

func.func @partials_rank(%x: tensor<?xf32>) {
  // expected-error @+1 {{must add one axis}}
  %0 = winnow.partials %x : tensor<?xf32> -> tensor<?xf32>
  return
}

// -----

// expected-error @+1 {{must take its scalars first}}
winnow.kernel @scalar_last rows {
^bb0(%x: tensor<?xf32>, %n: i32):
  winnow.yield %x : tensor<?xf32>
}

// -----

// expected-error @+1 {{must end in a winnow.yield}}
winnow.kernel @other_terminator whole {
^bb0(%n: i32):
  llvm.unreachable
}

// -----

// expected-error @+1 {{must yield its partial results last}}
winnow.kernel @partials_first rows {
^bb0(%x: tensor<f32>):
  %parts = winnow.partials %x : tensor<f32> -> tensor<?xf32>
  winnow.yield %parts, %x : tensor<?xf32>, tensor<f32>
}

// -----

func.func @launch_unknown(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{finds no kernel @missing}}
  %0 = winnow.launch @missing(%x) grid [%n] tile [%n] shapes [%n]
      : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

winnow.kernel @same rows {
^bb0(%x: tensor<?xf32>):
  winnow.yield %x : tensor<?xf32>
}
func.func @launch_arguments(%n: i32) {
  // expected-error @+1 {{does not match its kernel's arguments and outputs}}
  %0 = winnow.launch @same(%n) grid [%n] tile [%n] shapes [%n]
      : (i32) -> tensor<?xf32>
  return
}

// -----

winnow.kernel @same rows {
^bb0(%x: tensor<?xf32>):
  winnow.yield %x : tensor<?xf32>
}
func.func @launch_grid(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{needs a grid and a tile of 1 axes}}
  %0 = winnow.launch @same(%x) grid [] tile [] shapes [%n]
      : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

winnow.kernel @same rows {
^bb0(%x: tensor<?xf32>):
  winnow.yield %x : tensor<?xf32>
}
func.func @launch_shapes(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{needs one size for each axis of its results}}
  %0 = winnow.launch @same(%x) grid [%n] tile [%n] shapes []
      : (tensor<?xf32>) -> tensor<?xf32>
  return
}
