#ifndef WINNOW_HOST_OPS_TD
#define WINNOW_HOST_OPS_TD

include "dialect/IR/ArrayOps.td"
include "mlir/IR/SymbolInterfaces.td"

def Winnow_Stored : AnyTypeOf<[Winnow_Tensor, Winnow_Slot]>;

def Winnow_TextOp : Winnow_Op<"text", [Pure]> {
  let summary = "A constant piece of text";
  let arguments = (ins StrAttr:$value);
  let results = (outs Winnow_Text:$result);
  let assemblyFormat = "$value attr-dict";
}

def Winnow_CallOp : Winnow_Op<"call", [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Calls the runtime function `winnow_<callee>`";
  let description = [{
    If the function fails, so does the caller, at once. A `pure` call has no other effect. One that
    is `in_place` still works if its result is given the memory of its first argument. On a GPU, its
    tensors are on the host unless the callee starts with `gpu_`.

    ```mlir
    %rows = winnow.call pure "positions"(%mask) : (tensor<?xi1>) -> tensor<?xi32>
    ```
  }];
  let arguments = (ins UnitAttr:$pure, StrAttr:$callee, Variadic<AnyType>:$arguments,
                       UnitAttr:$in_place);
  let results = (outs Variadic<AnyTypeOf<[I32, F64, Winnow_Text, Winnow_Stored]>>:$results);
  let assemblyFormat = [{
    (`pure` $pure^)? (`in_place` $in_place^)? $callee `(` $arguments `)` attr-dict
    `:` functional-type($arguments, $results)
  }];
  let builders = [OpBuilder<(ins "::llvm::StringRef":$callee, "::mlir::ValueRange":$arguments), [{
    build($_builder, $_state, ::mlir::TypeRange(), false, callee, arguments);
  }]>];
  let hasVerifier = 1;
}

def Winnow_EndPartOp : Winnow_Op<"end_part"> {
  let summary = "Ends the work on one part of a stream";
  let description = [{
    The runtime forgets the texts that came after `mark`, which the call `begin_part` gave. Once the
    outermost loop around this op has ended, the tensors that were made inside it are freed.
  }];
  let arguments = (ins I32:$mark);
  let assemblyFormat = "$mark attr-dict";
}

def Winnow_ExtentOp : Winnow_Op<"extent", [Pure]> {
  let summary = "The size along one axis of a tensor that came from the runtime";
  let arguments = (ins Winnow_Stored:$source, I32Attr:$axis);
  let results = (outs I32:$result);
  let assemblyFormat = "$source `axis` $axis attr-dict `:` type($source)";
  let hasVerifier = 1;
}

def Winnow_InputOp : Winnow_Op<"input"> {
  let summary = "An array that the caller of an exported kernel passed in";
  let arguments = (ins StrAttr:$name, Winnow_Handle:$handle);
  let results = (outs Winnow_Tensor:$result);
  let assemblyFormat = "$name $handle attr-dict `:` type($result)";
}

def Winnow_OutputOp : Winnow_Op<"output"> {
  let summary = "Hands a tensor or a scalar to the caller, unless the handle is null";
  let arguments = (ins StrAttr:$name, AnyTypeOf<[Winnow_Scalar, Winnow_Tensor]>:$value,
                       Winnow_Handle:$handle);
  let assemblyFormat = "$name $value `to` $handle attr-dict `:` type($value)";
}

def Winnow_KernelKind : Winnow_Enum<"KernelKind", "how a kernel is cut into tiles",
                                    ["whole", "rows", "product"]>;

def Winnow_KernelOp : Winnow_Op<"kernel", [IsolatedFromAbove, Symbol]> {
  let summary = "Stages that run together, tile by tile";
  let description = [{
    The body takes scalars, then tensors, and yields the outputs, those made by `winnow.partials`
    last. A `rows` kernel can be cut along the first loop of every stage. A `product` kernel is a
    matrix product and elementwise stages on its result, and can be cut along both of that result's
    axes. A `whole` kernel is not cut.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Winnow_KernelKind:$kind);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$sym_name $kind attr-dict-with-keyword $body";
  let extraClassDeclaration = [{
    ::mlir::OperandRange getOutputs();
    unsigned getScalarCount();
    unsigned getPartialCount();
    /// The number of axes along which it is cut into tiles.
    unsigned getTiledAxes() { return static_cast<unsigned>(getKind()); }
  }];
  let hasRegionVerifier = 1;
}

def Winnow_PartialsOp : Winnow_Op<"partials", [Pure, AllElementTypesMatch<["source", "result"]>]> {
  let summary = "A reduction across rows, as one result for each tile";
  let description = [{
    A later stage merges the results in order, so the answer ignores the number of threads.
  }];
  let arguments = (ins Winnow_Tensor:$source);
  let results = (outs Winnow_Tensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
}

def Winnow_LaunchOp : Winnow_Op<"launch", [Pure, AttrSizedOperandSegments,
                                           DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Computes a kernel's outputs";
  let description = [{
    `grid` and `tile` give the extent and the tile size along each tiled axis, and `shapes` the
    sizes of all results, one after another.

    ```mlir
    %p = winnow.launch @kernel_0(%n, %z) grid [%n] tile [%c256] shapes [%n, %c10]
        : (i32, tensor<?x?xf32>) -> tensor<?x?xf32>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<AnyType>:$arguments,
                       Variadic<I32>:$grid, Variadic<I32>:$tile, Variadic<I32>:$shapes);
  let results = (outs Variadic<Winnow_Tensor>:$results);
  let assemblyFormat = [{
    $kernel `(` $arguments `)` `grid` `[` $grid `]` `tile` `[` $tile `]` `shapes` `[` $shapes `]`
    attr-dict `:` functional-type($arguments, $results)
  }];
}

def Winnow_SlotOp : Winnow_Op<"slot", [Pure]> {
  let summary = "One of a function's arrays, whose memory is kept from call to call";
  let arguments = (ins I32Attr:$number);
  let results = (outs Winnow_Slot:$result);
  let assemblyFormat = "$number attr-dict";
}

def Winnow_ResizeOp : Winnow_Op<"resize"> {
  let summary = "Gives a slot an element type and a shape";
  let arguments = (ins Winnow_Slot:$slot, Variadic<I32>:$extents, TypeAttr:$element);
  let assemblyFormat = "$slot `to` `[` $extents `]` `of` $element attr-dict";
}

def Winnow_ElementOp : Winnow_Op<"element", [MemoryEffects<[MemRead]>]> {
  let summary = "Reads one element of a slot on the host";
  let arguments = (ins Winnow_Slot:$slot, Variadic<I32>:$indices);
  let results = (outs Winnow_Scalar:$result);
  let assemblyFormat = "$slot `[` $indices `]` attr-dict `:` type($result)";
}

def Winnow_DispatchOp : Winnow_Op<"dispatch", [AttrSizedOperandSegments]> {
  let summary = "A `winnow.launch` on slots: the kernel's arguments, then its outputs";
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<AnyType>:$arguments,
                       Variadic<I32>:$grid, Variadic<I32>:$tile);
  let assemblyFormat = [{
    $kernel `(` $arguments `)` `grid` `[` $grid `]` `tile` `[` $tile `]` attr-dict
    `:` type($arguments)
  }];
}

#endif
