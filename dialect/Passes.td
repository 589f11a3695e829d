include "mlir/Pass/PassBase.td"

class Winnow_FunctionPass<string flag> : Pass<"winnow-" # flag, "::mlir::func::FuncOp">;
class Winnow_ModulePass<string flag> : Pass<"winnow-" # flag, "::mlir::ModuleOp">;

def ExploitStructure : Winnow_FunctionPass<"exploit-structure"> {
  let summary = "Skips the parts of sums and matrices that cannot matter";
  let description = [{
    - A gather that picks one element per row moves into the sum or map that it reads, so a hard
      label reads one column of a noise matrix.
    - A sum against a factor that is zero at all but a few positions, such as a one-hot vector or a
      pair flip, becomes those few terms.
    - A sum against a noise matrix that is constant at all but a few positions, such as symmetric
      noise, becomes those terms plus one plain sum. The plain sum of a softmax is 1.

    Noise models are then replaced by their matrices.
  }];
}

def Stabilize : Winnow_FunctionPass<"stabilize"> {
  let summary = "Keeps exponentials from overflowing or vanishing before a log, quotient or power";
  let description = [{
    Products, quotients and sums of exponentials are carried as `mantissa * exp(exponent)`, and a
    sum takes its largest exponent out first. That turns a naive softmax, log-sum-exp, sigmoid,
    softplus or log of a mixture into its stable form without recognising any of them.
  }];
}

def LowerLosses : Winnow_FunctionPass<"lower-losses"> {
  let summary = "Turns losses and selections into masked sums";
}

def Differentiate : Winnow_FunctionPass<"differentiate"> {
  let summary = "Reverse-mode automatic differentiation";
  let description = [{
    Replaces each `winnow.gradient` with array ops, then removes variables and surrogates. Losses
    and noise models must already be lowered.
  }];
}

def SkipDroppedRows : Winnow_FunctionPass<"skip-dropped-rows"> {
  let summary = "Runs the backward pass on the kept rows only";
  let description = [{
    When a matrix product sums over rows that a mask has made zero, every sum over those rows runs
    on the mask's positions, and so does the work that feeds it. On a GPU it does nothing, since the
    host would have to wait for the count.
  }];
}

def FactorRows : Winnow_FunctionPass<"factor-rows"> {
  let summary = "Does once for each row what is the same in all of its columns";
  let description = [{
    Arithmetic on a matrix whose rows each hold two values is done on those two. A sum along the
    rows loses the factors that gradients bring in, and often turns out to be one that the loss
    has already taken. Under a one-hot mask, it becomes a gather.
  }];
}

def CheapenChecks : Winnow_FunctionPass<"cheapen-checks"> {
  let summary = "Checks one value for each row where that says the same as checking the whole row";
  let description = [{
    Logits hold no NaN or +inf just when the sum inside their softmax is finite. A gradient that is
    a softmax and some masks, each times a number, is finite just when those numbers are.
  }];
}

def ShareExponentials : Winnow_FunctionPass<"share-exponentials"> {
  let summary = "Takes a softmax's exponentials for those of a sum that weighs it";
  let description = [{
    Such a sum has a shift of its own, in case the largest logit has no weight. In the rows where
    that is 0, its exponentials are already known. It leaves short rows and GPU programs alone,
    since a row there cannot branch by itself.
  }];
}

def LowerTraining : Winnow_FunctionPass<"lower-training"> {
  let summary = "Turns training and schedules into loops and runtime calls";
  let dependentDialects = ["::mlir::scf::SCFDialect"];
}

def OrientGathers : Winnow_FunctionPass<"orient-gathers"> {
  let summary = "Transposes a matrix once where many of its columns are read";
}

def HoistInvariants : Winnow_FunctionPass<"hoist-invariants"> {
  let summary = "Moves work and checks that do not change out of loops";
}

def AccumulateScatters : Winnow_FunctionPass<"accumulate-scatters"> {
  let summary = "Makes a sum of scatters of rows fill one matrix";
  let description = [{
    The gradient of a table that is looked up in several places is such a sum. Each term would
    otherwise clear, and then read, a whole table for a few rows. It leaves GPU programs alone.
  }];
}

def LowerChecks : Winnow_FunctionPass<"lower-checks"> {
  let summary = "Turns each `winnow.require` into a search for its first failure, and a branch";
  let description = [{
    On a GPU, a training step or an exported kernel must not wait for the device. There a failure
    goes to the fault log on the device, which the host reads when it next waits.
  }];
  let dependentDialects = ["::mlir::scf::SCFDialect"];
}

def LowerToLinalg : Winnow_FunctionPass<"lower-to-linalg"> {
  let summary = "Makes one `linalg.generic` for each array that is worth storing";
  let description = [{
    Other arrays are computed where they are read. Scatters and scans, which linalg lacks, stay.
    No canonicalisation may follow, as later passes read sizes from the `tensor.empty` operands.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def Fuse : Winnow_ModulePass<"fuse"> {
  let summary = "Groups stages into kernels";
  let description = [{
    Stages that read each other row by row share a kernel, as do a matrix product and the
    elementwise work on its result. Equal kernels are emitted once.
  }];
}

def InsertTransfers : Winnow_FunctionPass<"insert-transfers"> {
  let summary = "On a GPU, copies tensors to and from the host where the host uses or makes them";
}

def PlanMemory : Winnow_FunctionPass<"plan-memory"> {
  let summary = "Gives every tensor a slot, and updates in place where that is safe";
}

def LowerToLLVM : Winnow_ModulePass<"lower-to-llvm"> {
  let summary = "Lowers the host program to the LLVM dialect";
  let description = [{
    Each function gains the runtime's context as its first argument and a status as its result.
    A kernel becomes a descriptor that points at the symbols in its `variants` attribute.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::cf::ControlFlowDialect"];
}
