#ifndef WINNOW_ARRAY_OPS_TD
#define WINNOW_ARRAY_OPS_TD

include "dialect/IR/WinnowBase.td"

class Winnow_Enum<string name, string summary, list<string> cases>
    : I32EnumAttr<name, summary, !foreach(i, !range(cases),
        I32EnumAttrCase<!toupper(!substr(cases[i], 0, 1)) # !substr(cases[i], 1), i, cases[i]>)> {
  let cppNamespace = "::winnow::ir";
}

def Winnow_Fn : Winnow_Enum<"Fn", "a function of scalars", [
  "copy", "cast", "neg", "abs", "not", "exp", "log", "sqrt", "tanh", "sin", "cos", "floor",
  "high", "low", "popcount", "add", "sub", "mul", "div", "mod", "pow", "min", "max", "and", "or",
  "eq", "ne", "lt", "le", "mask", "shift", "scale", "hash", "surrogate", "select"]>;

def Winnow_Reduction : Winnow_Enum<"Reduction", "a reduction", ["sum", "min", "max"]>;

def Winnow_ArrayOpInterface : OpInterface<"ArrayOp"> {
  let cppNamespace = "::winnow::ir";
  let description = [{
    An op in index notation. Its axes are named `i`, `j`, `k`, ... and `extents` gives the size of
    each. `subscripts` says which axes index each input and the result, as in `"ij,i->ij"`. An input
    is constant along the axes that it lacks, so nothing is ever broadcast or transposed in memory.
    A capital letter marks an axis whose position is read from an index input.
  }];
  let methods = [
    InterfaceMethod<"", "::llvm::StringRef", "getSubscripts">,
    InterfaceMethod<"", "::mlir::OperandRange", "getInputs">,
    InterfaceMethod<"", "::mlir::OperandRange", "getExtents">,
  ];
  let verify = [{ return ::winnow::ir::verifySubscripts($_op); }];
}

class Winnow_ArrayOp<string mnemonic, dag attributes = (ins), string leadingFormat = "">
    : Winnow_Op<mnemonic, [Pure, AttrSizedOperandSegments, Winnow_ArrayOpInterface]> {
  let arguments = !con(attributes, (ins StrAttr:$subscripts,
      Variadic<AnyTypeOf<[Winnow_Scalar, Winnow_Tensor]>>:$inputs, Variadic<I32>:$extents));
  let results = (outs Winnow_Tensor:$result);
  let assemblyFormat = leadingFormat # [{
    $subscripts `(` $inputs `)` `over` `[` $extents `]` attr-dict
    `:` functional-type($inputs, $result)
  }];
  let hasVerifier = 1;
}

def Winnow_IotaOp : Winnow_ArrayOp<"iota"> {
  let summary = "The positions along an axis";
  let description = [{
    ```mlir
    %k = winnow.iota "->i"() over [%classes] : () -> tensor<?xi32>
    ```
  }];
}

def Winnow_MapOp : Winnow_ArrayOp<"map", (ins Winnow_Fn:$fn), "$fn"> {
  let summary = "Applies a function of scalars at every position";
  let description = [{
    On integers `div` and `mod` round down, `mask` is a bitwise and, and `shift` moves bits to the
    left by a count modulo 32. These functions have no counterpart in `arith`:

    - `scale(g, d)` is `g * d`, but 0 wherever `g` is 0. It is why a branch that was not taken has
      a zero gradient even when its own derivative is infinite.
    - `surrogate(a, b)` has the value of `a` and the derivative of `b`.
    - `hash(key, i)` mixes an integer into a key, for random draws.
    - `high(x)` and `low(x)` are the first and last 32 bits of a float.

    ```mlir
    %shifted = winnow.map sub "ij,i->ij"(%z, %peak) over [%n, %k]
        : (tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
    ```
  }];
}

def Winnow_ReduceOp : Winnow_ArrayOp<"reduce", (ins Winnow_Reduction:$kind), "$kind"> {
  let summary = "Combines the elements along the axes that the result lacks";
  let description = [{
    ```mlir
    %peak = winnow.reduce max "ij->i"(%z) over [%n, %k] : (tensor<?x?xf32>) -> tensor<?xf32>
    ```
  }];
}

def Winnow_GatherOp : Winnow_ArrayOp<"gather"> {
  let summary = "Reads the first input at the positions that the others give";
  let description = [{
    There is one index input for each capital axis, in the order of the axes. An index out of range
    reads some element: a `winnow.require` reports it.

    ```mlir
    %zy = winnow.gather "iJ,i->i"(%z, %y) over [%n, %k]
        : (tensor<?x?xf32>, tensor<?xi32>) -> tensor<?xf32>
    ```
  }];
}

def Winnow_ScatterOp : Winnow_ArrayOp<"scatter"> {
  let summary = "Adds up the first input at the positions that the others give";
  let description = [{
    The transpose of `winnow.gather`. Positions that nothing is sent to hold zero.

    ```mlir
    %totals = winnow.scatter "i,i->J"(%weights, %y) over [%n, %k]
        : (tensor<?xf32>, tensor<?xi32>) -> tensor<?xf32>
    ```
  }];
}

def Winnow_ScanOp : Winnow_ArrayOp<"scan", (ins UnitAttr:$reverse), "(`reverse` $reverse^)?"> {
  let summary = "Running sums along the last axis";
  let description = [{
    ```mlir
    %cdf = winnow.scan "ij->ij"(%p) over [%n, %k] : (tensor<?x?xf32>) -> tensor<?x?xf32>
    ```
  }];
}

def Winnow_RequireOp : Winnow_Op<"require", [AttrSizedOperandSegments, Winnow_ArrayOpInterface]> {
  let summary = "Stops with a message unless the first input holds everywhere";
  let description = [{
    The other inputs, read at the first position that fails, make up the message. A check of a host
    scalar happens where it stands, so later ops may rely on it. A check of a tensor may wait until
    just before the next op with an effect, so that it shares a kernel with the maths around it.
    With `of_call` the fault lies with the caller's arguments and not with the data.

    ```mlir
    winnow.require "i,,i->"(%valid, %text, %y) over [%n] : tensor<?xi1>, !winnow.text, tensor<?xi32>
    ```
  }];
  let arguments = (ins UnitAttr:$ofCall, StrAttr:$subscripts,
      Variadic<AnyTypeOf<[Winnow_Scalar, Winnow_Tensor, Winnow_Text]>>:$inputs,
      Variadic<I32>:$extents);
  let assemblyFormat = [{
    (`of_call` $ofCall^)? $subscripts `(` $inputs `)` `over` `[` $extents `]` attr-dict
    `:` type($inputs)
  }];
  let hasVerifier = 1;
}

def Winnow_VariableOp : Winnow_Op<"variable", [Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "A value that a gradient is taken with respect to";
  let description = [{
    It equals its operand, but rewrites cannot see through it, and `id` keeps two variables with
    one value apart.

    ```mlir
    %w = winnow.variable 0 %weights over [%d] : tensor<?xf32>
    ```
  }];
  let arguments = (ins I32Attr:$id, Winnow_FloatTensor:$value, Variadic<I32>:$extents);
  let results = (outs Winnow_FloatTensor:$result);
  let assemblyFormat = "$id $value `over` `[` $extents `]` attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Winnow_GradientOp : Winnow_Op<"gradient", [Pure, AllTypesMatch<["variables", "gradients"]>]> {
  let summary = "The gradient of a scalar with respect to some variables";
  let description = [{
    ```mlir
    %dw = winnow.gradient %loss : tensor<f32> by %w : tensor<?xf32>
    ```
  }];
  let arguments = (ins 0DTensorOf<[F32, F64]>:$objective, Variadic<Winnow_FloatTensor>:$variables);
  let results = (outs Variadic<Winnow_FloatTensor>:$gradients);
  let assemblyFormat = [{
    $objective `:` type($objective) `by` $variables attr-dict `:` type($variables)
  }];
  let hasVerifier = 1;
}

#endif
