// One bad input for each rule of the ops in ArrayOps.td.
// RUN: winnow-opt %s --split-input-file --verify-diagnostics

func.func @no_arrow(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{needs subscripts such as "ij,i->ij"}}
  %0 = winnow.map neg "i"(%x) over [%n] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @too_many_words(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{with one word for each input}}
  %0 = winnow.map neg "i,i->i"(%x) over [%n] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @not_an_axis(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{needs subscripts such as}}
  %0 = winnow.map neg "a->a"(%x) over [%n] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @input_rank(%x: tensor<?x?xf32>, %n: i32) {
  // expected-error @+1 {{has 1 subscripts for a value of rank 2}}
  %0 = winnow.map neg "i->i"(%x) over [%n] : (tensor<?x?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @result_rank(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{has 1 subscripts for a value of rank 2}}
  %0 = winnow.map neg "i->i"(%x) over [%n] : (tensor<?xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @missing_extent(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{has an axis with no extent}}
  %0 = winnow.map neg "j->i"(%x) over [%n] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @indexed_map(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{cannot have an indexed axis}}
  %0 = winnow.map neg "I->i"(%x) over [%n] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @float_iota(%n: i32) {
  // expected-error @+1 {{takes no input and gives i32 along one axis}}
  %0 = winnow.iota "->i"() over [%n] : () -> tensor<?xf32>
  return
}

// -----

func.func @map_arity(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{add takes 2 inputs, not 1}}
  %0 = winnow.map add "i->i"(%x) over [%n] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @map_transposes(%x: tensor<?x?xf32>, %n: i32) {
  // expected-error @+1 {{must give every axis, in order}}
  %0 = winnow.map neg "ij->ji"(%x) over [%n, %n] : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @map_condition(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{select needs an i1 condition}}
  %0 = winnow.map select "i,i,i->i"(%x, %x, %x) over [%n]
      : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @map_mixes(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{cannot mix 'f32' and 'i32'}}
  %0 = winnow.map add "i,->i"(%x, %n) over [%n] : (tensor<?xf32>, i32) -> tensor<?xf32>
  return
}

// -----

func.func @map_needs_floats(%x: tensor<?xi32>, %n: i32) {
  // expected-error @+1 {{exp is not defined on 'i32'}}
  %0 = winnow.map exp "i->i"(%x) over [%n] : (tensor<?xi32>) -> tensor<?xi32>
  return
}

// -----

func.func @map_needs_bools(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{not is not defined on 'f32'}}
  %0 = winnow.map not "i->i"(%x) over [%n] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @map_needs_integers(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{hash is not defined on 'f32'}}
  %0 = winnow.map hash "i,i->i"(%x, %x) over [%n] : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @map_needs_numbers(%x: tensor<?xi1>, %n: i32) {
  // expected-error @+1 {{neg is not defined on 'i1'}}
  %0 = winnow.map neg "i->i"(%x) over [%n] : (tensor<?xi1>) -> tensor<?xi1>
  return
}

// -----

func.func @map_result(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{must give 'i1'}}
  %0 = winnow.map lt "i,i->i"(%x, %x) over [%n] : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @reduce_drops_nothing(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{must drop an axis and keep the others in order}}
  %0 = winnow.reduce sum "i->i"(%x) over [%n] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @reduce_transposes(%x: tensor<?x?xf32>, %n: i32) {
  // expected-error @+1 {{must drop an axis and keep the others in order}}
  %0 = winnow.reduce sum "ij->ji"(%x) over [%n, %n, %n] : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @reduce_bools(%x: tensor<?xi1>, %n: i32) {
  // expected-error @+1 {{is not defined on i1}}
  %0 = winnow.reduce sum "i->"(%x) over [%n] : (tensor<?xi1>) -> tensor<i1>
  return
}

// -----

func.func @reduce_converts(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{must give the element type of its first input}}
  %0 = winnow.reduce sum "i->"(%x) over [%n] : (tensor<?xf32>) -> tensor<f64>
  return
}

// -----

func.func @gather_keeps_indexed_axis(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{cannot give an indexed axis}}
  %0 = winnow.gather "I,->I"(%x, %n) over [%n] : (tensor<?xf32>, i32) -> tensor<?xf32>
  return
}

// -----

func.func @gather_lacks_index(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{takes 2 inputs, not 1}}
  %0 = winnow.gather "I->"(%x) over [%n] : (tensor<?xf32>) -> tensor<f32>
  return
}

// -----

func.func @gather_float_index(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{takes i32 indices, not 'tensor<?xf32>'}}
  %0 = winnow.gather "J,i->i"(%x, %x) over [%n, %n]
      : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @scatter_reads_indexed_axis(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{cannot read along an indexed axis}}
  %0 = winnow.scatter "I,->I"(%x, %n) over [%n] : (tensor<?xf32>, i32) -> tensor<?xf32>
  return
}

// -----

func.func @scan_of_scalar(%x: tensor<f32>) {
  // expected-error @+1 {{must give every axis, in order, and at least one}}
  %0 = winnow.scan "->"(%x) over [] : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @require_number(%x: tensor<?xf32>, %n: i32) {
  // expected-error @+1 {{needs an i1 condition}}
  winnow.require "i->"(%x) over [%n] : tensor<?xf32>
  return
}

// -----

func.func @variable_extents(%x: tensor<?x?xf32>, %n: i32) {
  // expected-error @+1 {{needs one extent for each axis}}
  %0 = winnow.variable 0 %x over [%n] : tensor<?x?xf32>
  return
}

// -----

func.func @gradient_by_plain_value(%x: tensor<f32>) {
  // expected-error @+1 {{can only be taken by the result of a winnow.variable}}
  %0 = winnow.gradient %x : tensor<f32> by %x : tensor<f32>
  return
}
