#ifndef WINNOW_BASE_TD
#define WINNOW_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Winnow_Dialect : Dialect {
  let name = "winnow";
  let cppNamespace = "::winnow::ir";
  let summary = "Array maths, learning from noisy labels, and the program around them";
  let description = [{
    A tensor's type gives its rank and element. Its sizes are `i32` operands of the op that makes
    it, so one form serves sizes that a spec states and sizes that come from the data, and two
    sizes are known to agree when they are the same value. A plain scalar lives on the host; a
    tensor of rank 0 lives where kernels run. A module whose kernels run on a GPU has the attribute
    `winnow.gpu`, with its `WinnowDevice`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
                           "::mlir::tensor::TensorDialect"];
  let useDefaultTypePrinterParser = 1;
}

class Winnow_Op<string mnemonic, list<Trait> traits = []> : Op<Winnow_Dialect, mnemonic, traits>;

class Winnow_Type<string name, string typeMnemonic, string typeSummary>
    : TypeDef<Winnow_Dialect, name> {
  let mnemonic = typeMnemonic;
  let summary = typeSummary;
}

def Winnow_Noise : Winnow_Type<"Noise", "noise", "a noise model">;
def Winnow_Selection : Winnow_Type<"Selection", "selection", "a selection of rows">;
def Winnow_Text : Winnow_Type<"Text", "text", "text">;
def Winnow_Handle : Winnow_Type<"Handle", "handle", "a pointer from the caller">;
def Winnow_Slot : Winnow_Type<"Slot", "slot", "the memory of an array">;

def Winnow_Scalar : AnyTypeOf<[I1, I32, F16, BF16, F32, F64]>;
def Winnow_Tensor : RankedTensorOf<[Winnow_Scalar]>;
def Winnow_FloatTensor : RankedTensorOf<[F32, F64]>;

#endif
