// RUN: winnow-opt %s --split-input-file --winnow-insert-transfers | FileCheck %s

// CHECK-LABEL: @on_gpu
// CHECK: winnow.call "gpu_begin"
// CHECK: %[[READ:.+]] = winnow.call "read_vector"
// CHECK-NEXT: %[[UP:.+]] = winnow.call "gpu_upload"(%[[READ]])
// CHECK-NEXT: %[[SUM:.+]] = winnow.reduce sum "i->"(%[[UP]])
// CHECK-NEXT: %[[DOWN:.+]] = winnow.call "gpu_download"(%[[SUM]])
// CHECK-NEXT: tensor.extract %[[DOWN]]
// CHECK-NEXT: winnow.call "gpu_keep_fault_log"(%[[UP]])
// CHECK-NEXT: winnow.call "gpu_end"
module attributes {winnow.gpu = 1 : i32} {
  func.func @on_gpu(%n: i32) -> f32 {
    %x = winnow.call "read_vector"() : () -> tensor<?xf32>
    %sum = winnow.reduce sum "i->"(%x) over [%n] : (tensor<?xf32>) -> tensor<f32>
    %total = tensor.extract %sum[] : tensor<f32>
    winnow.call "gpu_keep_fault_log"(%x) : (tensor<?xf32>) -> ()
    return %total : f32
  }
}

// -----

// CHECK-LABEL: @on_cpu
// CHECK-NOT: gpu_
func.func @on_cpu(%sum: tensor<f32>) -> f32 {
  %total = tensor.extract %sum[] : tensor<f32>
  return %total : f32
}
