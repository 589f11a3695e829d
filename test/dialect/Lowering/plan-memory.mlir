// RUN: winnow-opt %s --winnow-plan-memory | FileCheck %s

!matrix = tensor<?x?xf32>
!vector = tensor<?xf32>

#same = affine_map<(i) -> (i)>

winnow.kernel @negate rows {
^bb0(%n: i32, %x: !vector):
  %size = arith.index_cast %n : i32 to index
  %empty = tensor.empty(%size) : !vector
  %result = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%x : !vector) outs(%empty : !vector) {
  ^bb0(%in: f32, %out: f32):
    %negated = arith.negf %in : f32
    linalg.yield %negated : f32
  } -> !vector
  winnow.yield %result : !vector
}

winnow.kernel @accumulate whole {
^bb0(%n: i32, %x: !vector):
  %result = winnow.scan "i->i"(%x) over [%n] : (!vector) -> !vector
  winnow.yield %result : !vector
}

// CHECK-LABEL: @in_place
// CHECK: winnow.call "load"(%[[X:.+]]) :
// CHECK-NEXT: winnow.dispatch @negate(%{{.+}}, %[[X]], %[[X]])
func.func @in_place(%n: i32) {
  %x = winnow.call "load"() : () -> !vector
  %y = winnow.launch @negate(%n, %x) grid [%n] tile [%n] shapes [%n] : (i32, !vector) -> !vector
  return
}

// CHECK-LABEL: @needed_later
// CHECK: winnow.call "load"(%[[X:.+]]) :
// CHECK-NEXT: winnow.resize %[[Y:.+]] to
// CHECK-NEXT: winnow.dispatch @negate(%{{.+}}, %[[X]], %[[Y]])
func.func @needed_later(%n: i32) {
  %x = winnow.call "load"() : () -> !vector
  %y = winnow.launch @negate(%n, %x) grid [%n] tile [%n] shapes [%n] : (i32, !vector) -> !vector
  winnow.call "print_array"(%x) : (!vector) -> ()
  return
}

// CHECK-LABEL: @callers_memory
// CHECK: winnow.call "bind_input"({{.*}}, %[[X:[0-9]+]]) :
// CHECK: winnow.call "bind_output"({{.*}}, %[[Y:[0-9]+]]) :
// CHECK-NEXT: winnow.resize %[[Y]] to
// CHECK-NEXT: winnow.dispatch @negate(%{{.+}}, %[[X]], %[[Y]])
// CHECK-NEXT: winnow.call "deliver"(%[[Y]])
func.func @callers_memory(%in: !winnow.handle, %out: !winnow.handle, %n: i32) {
  %x = winnow.input "x" %in : !vector
  %y = winnow.launch @negate(%n, %x) grid [%n] tile [%n] shapes [%n] : (i32, !vector) -> !vector
  winnow.output "y" %y to %out : !vector
  return
}

// CHECK-LABEL: @state_in_place
// CHECK: winnow.call "load"(%[[W:.+]]) :
// CHECK-NEXT: scf.for
// CHECK-NEXT: winnow.dispatch @negate(%{{.+}}, %[[W]], %[[W]])
// CHECK-NEXT: }
func.func @state_in_place(%n: i32) {
  %w = winnow.call "load"() : () -> !vector
  %last = scf.for %i = %n to %n step %n iter_args(%x = %w) -> !vector : i32 {
    %y = winnow.launch @negate(%n, %x) grid [%n] tile [%n] shapes [%n] : (i32, !vector) -> !vector
    scf.yield %y : !vector
  }
  return
}

// A scan is not elementwise, so two slots take turns.
// CHECK-LABEL: @state_swapped
// CHECK: winnow.call "load"(%[[OLD:.+]]) :
// CHECK-NEXT: scf.for
// CHECK-NEXT: winnow.resize %[[NEW:.+]] to
// CHECK-NEXT: winnow.dispatch @accumulate(%{{.+}}, %[[OLD]], %[[NEW]])
// CHECK-NEXT: winnow.call "swap"(%[[NEW]], %[[OLD]])
func.func @state_swapped(%n: i32) {
  %w = winnow.call "load"() : () -> !vector
  %last = scf.for %i = %n to %n step %n iter_args(%x = %w) -> !vector : i32 {
    %y = winnow.launch @accumulate(%n, %x) grid [] tile [] shapes [%n] : (i32, !vector) -> !vector
    scf.yield %y : !vector
  }
  return
}

// CHECK-LABEL: @released_after_last_use
// CHECK: winnow.call "print_array"(%[[X:.+]]) :
// CHECK-NEXT: winnow.call "release"(%[[X]])
// CHECK-NEXT: winnow.call "print_end"
func.func @released_after_last_use() {
  %x = winnow.call "load"() : () -> !matrix
  winnow.call "print_array"(%x) : (!matrix) -> ()
  winnow.call "print_end"() : () -> ()
  return
}

// CHECK-LABEL: @rows_replaced_in_place
// CHECK: winnow.call "load"(%[[MEMORY:.+]]) :
// CHECK-NEXT: scf.for
// CHECK: winnow.call "replace_rows"(%[[MEMORY]], %{{.+}}, %{{.+}}, %[[MEMORY]])
// CHECK-NEXT: }
func.func @rows_replaced_in_place(%n: i32) {
  %first = winnow.call "load"() : () -> !vector
  %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> !vector : i32 {
    %at, %rows = winnow.call "batch"() : () -> (tensor<?xi32>, !vector)
    %new = winnow.call in_place "replace_rows"(%old, %at, %rows)
        : (!vector, tensor<?xi32>, !vector) -> !vector
    scf.yield %new : !vector
  }
  return
}

// CHECK-LABEL: @other_calls_keep_their_arguments
// CHECK: winnow.call "load"(%[[X:.+]]) :
// CHECK-NEXT: winnow.call "reverse"(%[[X]],
// CHECK-NOT: %[[X]]
// CHECK: return
func.func @other_calls_keep_their_arguments() {
  %x = winnow.call "load"() : () -> !vector
  %y = winnow.call "reverse"(%x) : (!vector) -> !vector
  return
}

// CHECK-LABEL: @parts_released_after_the_pass
// CHECK: winnow.call "load"(%[[PART:.+]]) :
// CHECK-NEXT: winnow.call "end_part"
// CHECK-NEXT: }
// CHECK-NEXT: winnow.call "release"(%[[PART]])
func.func @parts_released_after_the_pass(%n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    %part = winnow.call "load"() : () -> !vector
    winnow.end_part %n
  }
  return
}
