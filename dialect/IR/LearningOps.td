#ifndef WINNOW_LEARNING_OPS_TD
#define WINNOW_LEARNING_OPS_TD

include "dialect/IR/WinnowBase.td"

def Winnow_NoiseOp : Winnow_Op<"noise", [Pure]> {
  let summary = "Declares that a matrix holds P(observed j | true i)";
  let description = [{
    The matrix is square, and each row is a distribution. Knowing so lets a sum against it be split
    into its constant part and its few exceptions, which could cancel badly for any other matrix.

    ```mlir
    %flips = winnow.noise %t : tensor<?x?xf32>
    ```
  }];
  let arguments = (ins 2DTensorOf<[F32, F64]>:$matrix);
  let results = (outs Winnow_Noise:$result);
  let assemblyFormat = "$matrix attr-dict `:` type($matrix)";
}

def Winnow_TransitionOp : Winnow_Op<"transition", [Pure]> {
  let summary = "The matrix of a noise model";
  let description = [{
    ```mlir
    %t = winnow.transition %flips : tensor<?x?xf32>
    ```
  }];
  let arguments = (ins Winnow_Noise:$noise);
  let results = (outs 2DTensorOf<[F32, F64]>:$result);
  let assemblyFormat = "$noise attr-dict `:` type($result)";
  let extraClassDeclaration = [{
    ::mlir::Value getMatrix();
  }];
  let hasVerifier = 1;
}

def Winnow_ScheduleOp : Winnow_Op<"schedule", [Pure]> {
  let summary = "The current value of a named schedule";
  let description = [{
    It equals its operand, which must be finite. Training records it at the start of each epoch.

    ```mlir
    %keep = winnow.schedule "keep" %rate
    ```
  }];
  let arguments = (ins StrAttr:$name, F64:$value);
  let results = (outs F64:$result);
  let assemblyFormat = "$name $value attr-dict";
}

def Winnow_SelectOp : Winnow_Op<"select", [Pure]> {
  let summary = "The rows of a batch at which a mask holds";
  let description = [{
    ```mlir
    %kept = winnow.select %mask over %n : tensor<?xi1>
    ```
  }];
  let arguments = (ins 1DTensorOf<[I1]>:$mask, I32:$rows);
  let results = (outs Winnow_Selection:$result);
  let assemblyFormat = "$mask `over` $rows attr-dict `:` type($mask)";
}

def Winnow_LossOp : Winnow_Op<"loss", [Pure, AllElementTypesMatch<["losses", "result"]>]> {
  let summary = "The mean of the losses of the selected rows";
  let description = [{
    It is 0 when no row is selected. A dropped row has no effect, even if its loss is not finite.

    ```mlir
    %mean = winnow.loss %losses over %n keep %kept : tensor<?xf32> -> tensor<f32>
    ```
  }];
  let arguments = (ins 1DTensorOf<[F32, F64]>:$losses, I32:$rows,
                       Optional<Winnow_Selection>:$selection);
  let results = (outs 0DTensorOf<[F32, F64]>:$result);
  let assemblyFormat = [{
    $losses `over` $rows (`keep` $selection^)? attr-dict `:` type($losses) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Winnow_TrainOp : Winnow_Op<"train", [AllTypesMatch<["state", "results"]>]> {
  let summary = "Updates a state on shuffled batches, epoch after epoch";
  let description = [{
    `step` takes the epoch and the step (both from 0), the number of rows in the batch, their
    positions in the data, and the state. `after_epoch` takes the epoch, the next step and the
    state. Both yield the new state. The order of the rows depends only on `seed`, `stream` and the
    epoch, and the last batch of an epoch may be short. With `stoppable`, the last of the state is
    a `tensor<i32>`, and no further epoch starts once it is not zero.

    ```mlir
    %trained = winnow.train "m" stream 0 rows %n batch %b epochs %e seed %s
        state(%w : tensor<?xf32>) step {
    ^bb0(%epoch: i32, %step: i32, %count: i32, %rows: tensor<?xi32>, %old: tensor<?xf32>):
      winnow.yield %new : tensor<?xf32>
    } after_epoch {
    ^bb0(%epoch: i32, %step: i32, %old: tensor<?xf32>):
      winnow.yield %old : tensor<?xf32>
    }
    ```
  }];
  let arguments = (ins StrAttr:$title, I32Attr:$stream, I32:$rows, I32:$batch, I32:$epochs,
                       I32:$seed, Variadic<Winnow_Tensor>:$state, UnitAttr:$stoppable);
  let results = (outs Variadic<Winnow_Tensor>:$results);
  let regions = (region SizedRegion<1>:$step, SizedRegion<1>:$afterEpoch);
  let assemblyFormat = [{
    $title `stream` $stream `rows` $rows `batch` $batch `epochs` $epochs `seed` $seed
    `state` `(` $state `:` type($state) `)` (`stoppable` $stoppable^)?
    `step` $step `after_epoch` $afterEpoch attr-dict
  }];
  let extraClassDeclaration = [{
    /// The arguments that each region takes before the state.
    static ::llvm::SmallVector<::mlir::Type> getStepTypes(::mlir::MLIRContext *context);
    static ::llvm::SmallVector<::mlir::Type> getAfterEpochTypes(::mlir::MLIRContext *context);
  }];
  let hasRegionVerifier = 1;
}

def Winnow_NextPartOp : Winnow_Op<"next_part", [HasParent<"TrainOp">]> {
  let summary = "The part of a stream that a step takes its batch from";
  let description = [{
    It starts the `step` of a training whose data come in parts, of which `rows` has the sizes. The
    ops from here to `winnow.part_loaded` run once for each part, and may not use the arguments of
    the step. The positions of a batch then count within the part.

    ```mlir
    %part = winnow.next_part %rows : tensor<?xi32>
    %x = winnow.call "read"(%part) : (i32) -> tensor<?x?xf32>
    winnow.part_loaded
    ```
  }];
  let arguments = (ins 1DTensorOf<[I32]>:$rows);
  let results = (outs I32:$position);
  let assemblyFormat = "$rows attr-dict `:` type($rows)";
}

def Winnow_PartLoadedOp : Winnow_Op<"part_loaded", [HasParent<"TrainOp">]> {
  let summary = "Ends what `winnow.next_part` starts";
  let assemblyFormat = "attr-dict";
}

def Winnow_YieldOp : Winnow_Op<"yield", [Pure, Terminator, ParentOneOf<["TrainOp", "KernelOp"]>]> {
  let summary = "Gives the results of a region";
  let arguments = (ins Variadic<Winnow_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif
