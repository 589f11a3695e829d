// Generates the calls that runtime/core/Abi.h declares.
#include "dialect/Passes.h"
#include "dialect/Support/Scalars.h"
#include "runtime/core/Abi.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_LOWERTOLLVM
#include "dialect/Passes.h.inc"

namespace {

using runtime::isaCount;

/// A tile of rows takes a microsecond or two, about as long as waking another thread.
constexpr int rowTilesPerThread = 2;

/// The declarations and constants that functions share.
class Globals {
public:
  explicit Globals(ModuleOp module)
      : module(module),
        builder(ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody())),
        pointer(LLVM::LLVMPointerType::get(module.getContext())) {}

  LLVM::LLVMFuncOp function(StringRef name, Type result, TypeRange arguments) {
    LLVM::LLVMFuncOp &declared = functions[name];
    if (!declared)
      declared = builder.create<LLVM::LLVMFuncOp>(
          name, LLVM::LLVMFunctionType::get(result, llvm::to_vector(arguments)));
    return declared;
  }

  LLVM::GlobalOp text(StringRef value, StringRef name, LLVM::Linkage linkage) {
    auto type = LLVM::LLVMArrayType::get(builder.getI8Type(), value.size() + 1);
    return builder.create<LLVM::GlobalOp>(type, true, linkage, name,
                                          builder.getStringAttr(value.str() + '\0'));
  }

  LLVM::GlobalOp text(StringRef value) {
    LLVM::GlobalOp &global = texts[value];
    if (!global)
      global = text(value, "text." + std::to_string(texts.size()), LLVM::Linkage::Private);
    return global;
  }

  /// Replaces `kernel` by a `runtime::Kernel` of the same name.
  void describe(KernelOp kernel) {
    Type i32 = builder.getI32Type();
    size_t scalars = kernel.getScalarCount();
    std::array<size_t, 6> counts{kernel.getTiledAxes(),
                                 kernel.getKind() == KernelKind::Rows ? rowTilesPerThread
                                                                      : size_t{1},
                                 scalars,
                                 kernel.getBody().getNumArguments() - scalars,
                                 kernel.getOutputs().size(),
                                 kernel.getPartialCount()};
    static_assert(sizeof(runtime::Kernel) == isaCount * sizeof(void *) + counts.size() * 4);
    SmallVector<Type> types(isaCount, pointer);
    types.append(counts.size(), i32);
    auto type = LLVM::LLVMStructType::getLiteral(module.getContext(), types);
    auto global = builder.create<LLVM::GlobalOp>(type, true, LLVM::Linkage::Private,
                                                 kernel.getSymName(), Attribute());
    ImplicitLocOpBuilder init(kernel.getLoc(), module.getContext());
    init.createBlock(&global.getInitializerRegion());
    Value record = init.create<LLVM::ZeroOp>(type);
    if (auto variants = kernel->getAttrOfType<ArrayAttr>("variants"))
      for (auto [isa, symbol] : llvm::enumerate(variants.getAsValueRange<StringAttr>()))
        if (!symbol.empty())
          record = init.create<LLVM::InsertValueOp>(
              record, init.create<LLVM::AddressOfOp>(function(symbol, i32, pointer)), isa);
    for (auto [field, count] : llvm::enumerate(counts))
      record = init.create<LLVM::InsertValueOp>(record, init.create<LLVM::ConstantOp>(i32, count),
                                                isaCount + field);
    init.create<LLVM::ReturnOp>(record);
    kernel.erase();
  }

private:
  ModuleOp module;
  ImplicitLocOpBuilder builder;
  Type pointer;
  llvm::StringMap<LLVM::LLVMFuncOp> functions;
  llvm::StringMap<LLVM::GlobalOp> texts;
};

/// Lowers the `winnow` ops of a function whose control flow is already in blocks.
class FunctionLowering {
public:
  FunctionLowering(func::FuncOp function, Globals &globals)
      : function(function), globals(globals), builder(function.getLoc(), function.getContext()),
        pointer(LLVM::LLVMPointerType::get(function.getContext())), i32(builder.getI32Type()) {}

  void run() {
    SmallVector<Operation *> ops = collect<Operation *>(function);
    rewriteSignature();
    enter(collect<SlotOp>(function).size());
    for (Operation *op : ops) {
      builder.setInsertionPoint(op);
      builder.setLoc(op->getLoc());
      llvm::TypeSwitch<Operation *>(op)
          .Case<TextOp, SlotOp, CallOp, ExtentOp, ElementOp, ResizeOp, DispatchOp, OutputOp,
                func::ReturnOp>([&](auto typed) {
            op->replaceAllUsesWith(lower(typed));
            op->erase();
          });
    }
    // From the last, since a split moves every op that follows it.
    for (Value status : llvm::reverse(statuses))
      returnOnFailure(status);
  }

private:
  using Results = SmallVector<Value>;

  Type lowered(Type type) const { return isa<WinnowDialect>(type.getDialect()) ? pointer : type; }

  std::string onTarget(StringRef callee) {
    return (targetsGpu(function) ? "gpu_" : "") + callee.str();
  }

  Value integer(int64_t value) { return builder.create<LLVM::ConstantOp>(i32, value); }

  void rewriteSignature() {
    Block &entry = function.front();
    entry.insertArgument(0U, pointer, function.getLoc());
    for (BlockArgument argument : entry.getArguments())
      argument.setType(lowered(argument.getType()));
    function.setType(builder.getFunctionType(entry.getArgumentTypes(), i32));
    exit = builder.createBlock(&function.getBody(), function.end(), i32, function.getLoc());
    builder.create<func::ReturnOp>(exit->getArgument(0));
  }

  void enter(size_t slotCount) {
    builder.setInsertionPointToStart(&function.front());
    Value contextAddress = allocate(pointer);
    Value slotsAddress = allocate(pointer);
    auto key = globals.text(function.getName());
    checkedCall("enter", {function.getArgument(0), builder.create<LLVM::AddressOfOp>(key),
                          integer(static_cast<int64_t>(slotCount)), contextAddress, slotsAddress});
    context = builder.create<LLVM::LoadOp>(pointer, contextAddress);
    slots = builder.create<LLVM::LoadOp>(pointer, slotsAddress);
  }

  Value allocate(Type type, size_t count = 1) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&function.front());
    return builder.create<LLVM::AllocaOp>(pointer, type, integer(static_cast<int64_t>(count)));
  }

  Value address(Value base, Type type, size_t position) {
    return builder.create<LLVM::GEPOp>(pointer, type, base,
                                       LLVM::GEPArg(static_cast<int32_t>(position)));
  }

  /// Puts values of one type side by side on the stack.
  Value pack(Type type, ValueRange values) {
    Value base = allocate(type, std::max<size_t>(values.size(), 1));
    for (auto [position, value] : llvm::enumerate(values))
      builder.create<LLVM::StoreOp>(value, address(base, type, position));
    return base;
  }

  Value call(StringRef name, Type result, ValueRange arguments) {
    auto callee = globals.function(("winnow_" + name).str(), result, arguments.getTypes());
    return builder.create<LLVM::CallOp>(callee, arguments).getResult();
  }

  void checkedCall(StringRef name, ValueRange arguments) {
    statuses.push_back(call(name, i32, arguments));
  }

  void returnOnFailure(Value status) {
    Block *current = status.getParentBlock();
    Block *rest = current->splitBlock(status.getDefiningOp()->getNextNode());
    builder.setInsertionPointToEnd(current);
    Value failed = builder.create<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, status, integer(0));
    builder.create<cf::CondBranchOp>(failed, exit, status, rest, ValueRange());
  }

  Results lower(TextOp op) {
    return {builder.create<LLVM::AddressOfOp>(globals.text(op.getValue()))};
  }

  Results lower(SlotOp op) {
    return {builder.create<LLVM::LoadOp>(pointer, address(slots, pointer, op.getNumber()))};
  }

  Results lower(CallOp op) {
    SmallVector<Value> arguments{context};
    llvm::append_range(arguments, op->getOperands());
    for (Type type : op.getResultTypes())
      arguments.push_back(allocate(lowered(type)));
    checkedCall(op.getCallee(), arguments);
    Results results;
    for (auto [type, place] :
         llvm::zip(op.getResultTypes(), ArrayRef(arguments).take_back(op.getNumResults())))
      results.push_back(builder.create<LLVM::LoadOp>(lowered(type), place));
    return results;
  }

  Results lower(ExtentOp op) {
    return {call("extent", i32, {op->getOperand(0), integer(op.getAxis())})};
  }

  Results lower(ElementOp op) {
    Value place = call("element", pointer, {op->getOperand(0), pack(i32, op.getIndices())});
    return {builder.create<LLVM::LoadOp>(op.getType(), place)};
  }

  Results lower(ResizeOp op) {
    checkedCall(onTarget("resize"),
                {context, op->getOperand(0), integer(runtimeTypeOf(op.getElement())),
                 integer(static_cast<int64_t>(op.getExtents().size())),
                 pack(i32, op.getExtents())});
    return {};
  }

  /// A bool takes a whole byte in memory.
  Value stored(Value scalar) {
    if (!scalar.getType().isInteger(1))
      return scalar;
    return builder.create<LLVM::ZExtOp>(builder.getI8Type(), scalar);
  }

  Results lower(DispatchOp op) {
    SmallVector<Value> grid;
    for (ValueRange sizes : {op.getGrid(), op.getTile()}) {
      llvm::append_range(grid, sizes);
      grid.append(2 - sizes.size(), integer(1));
    }
    auto arguments = llvm::map_to_vector(op.getArguments(), [&](Value argument) {
      Value value = stored(argument);
      return value.getType() == pointer ? value : pack(value.getType(), value);
    });
    checkedCall(onTarget("launch"),
                {context, builder.create<LLVM::AddressOfOp>(pointer, op.getKernel()),
                 pack(i32, grid), pack(pointer, arguments)});
    return {};
  }

  /// Only scalars are left to hand over. With a null handle one goes to a spare place.
  Results lower(OutputOp op) {
    Value value = stored(op->getOperand(0));
    Value handle = op->getOperand(1);
    Value wanted = builder.create<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, handle,
                                                builder.create<LLVM::ZeroOp>(pointer));
    builder.create<LLVM::StoreOp>(
        value, builder.create<LLVM::SelectOp>(wanted, handle, allocate(value.getType())));
    return {};
  }

  Results lower(func::ReturnOp /*op*/) {
    builder.create<cf::BranchOp>(exit, integer(0));
    return {};
  }

  func::FuncOp function;
  Globals &globals;
  ImplicitLocOpBuilder builder;
  Type pointer;
  Type i32;
  Block *exit = nullptr; ///< Returns its argument as the status.
  SmallVector<Value> statuses;
  Value context;
  Value slots;
};

struct LowerToLLVM : impl::LowerToLLVMBase<LowerToLLVM> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    Globals globals(module);
    for (KernelOp kernel : collect<KernelOp>(module))
      globals.describe(kernel);
    if (auto manifest = dyn_cast_if_present<StringAttr>(module->removeAttr("winnow.manifest")))
      globals.text(manifest, "winnow_manifest", LLVM::Linkage::External);
    if (failed(lowerStructuredControlFlow())) {
      signalPassFailure();
      return;
    }
    for (func::FuncOp function : collect<func::FuncOp>(module))
      FunctionLowering(function, globals).run();
    module->removeAttr(gpuAttribute);
    if (failed(lowerUpstreamOps()))
      signalPassFailure();
  }

  LogicalResult lowerStructuredControlFlow() {
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    ConversionTarget target(getContext());
    target.addIllegalDialect<scf::SCFDialect>();
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    return applyPartialConversion(getOperation(), target, std::move(patterns));
  }

  LogicalResult lowerUpstreamOps() {
    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    populateMathToLLVMConversionPatterns(converter, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    populateFuncToLLVMConversionPatterns(converter, patterns);
    LLVMConversionTarget target(getContext());
    target.addLegalOp<ModuleOp>();
    return applyFullConversion(getOperation(), target, std::move(patterns));
  }
};

} // namespace
} // namespace winnow::ir
