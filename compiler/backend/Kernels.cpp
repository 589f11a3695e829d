#include "compiler/backend/Kernels.h"

#include "compiler/Stacks.h"
#include "compiler/backend/Floats.h"
#include "compiler/backend/cpu/Passes.h"
#include "compiler/backend/cpu/Tile.h"
#include "compiler/backend/gpu/Block.h"
#include "compiler/backend/gpu/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/thread.h"
#include "llvm/Support/xxhash.h"

#include <atomic>
#include <format>
#include <mutex>
#include <sstream>

namespace winnow::backend {
namespace {

using namespace Halide;
using runtime::Isa;

/// One way to compile a kernel.
struct Variant {
  size_t slot; ///< In `runtime::Kernel::variants`.
  std::string symbol;
  Halide::Target target;
};

bool countsBits(ir::KernelOp kernel) {
  return kernel.walk([](mlir::math::CtPopOp) { return mlir::WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Equal kernels get one name, in whichever spec they are.
std::string nameByContents(ir::KernelOp kernel) {
  mlir::OwningOpRef<ir::KernelOp> nameless = kernel.clone();
  nameless->setSymName("kernel");
  std::string text;
  llvm::raw_string_ostream stream(text);
  nameless->print(stream, mlir::OpPrintingFlags().printGenericOpForm().useLocalScope());
  llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(text));
  return std::format("winnow_kernel_{:016x}{:016x}", hash.high64, hash.low64);
}

std::vector<Variant> variantsFor(ir::KernelOp kernel, winnow::Target target,
                                 llvm::ArrayRef<Isa> isas, const std::string &name) {
  // The host has checked shapes, and the runtime owns threads and memory.
  auto with = [](const std::string &features) {
    return Halide::Target("x86-64-linux-no_runtime-no_asserts-no_bounds_query" + features);
  };
  // The driver compiles PTX for its own GPU. Warp shuffles as used here need Volta or later.
  if (target == winnow::Target::Cuda)
    return {{.slot = 0, .symbol = name + "_cuda", .target = with("-cuda-cuda_capability_70")}};
  if (target == winnow::Target::OpenCl)
    return {
        {.slot = 0, .symbol = name + "_opencl", .target = with("-opencl-cl_doubles-cl_atomics64")}};
  const std::string avx2 = "-sse41-avx-avx2-fma-f16c";
  const std::string avx512 = avx2 + "-avx512-avx512_skylake";
  const std::array<Variant, runtime::isaCount> all{{
      {.slot = 0, .symbol = name + "_baseline", .target = with("")},
      {.slot = 1, .symbol = name + "_avx2", .target = with(avx2)},
      {.slot = 2, .symbol = name + "_avx512", .target = with(avx512)},
      {.slot = 3,
       .symbol = name + "_popcount",
       .target = with(avx512 + "-avx512_cannonlake-avx512_zen4")},
  }};
  std::vector<Variant> variants;
  for (Isa isa : isas) {
    const Variant &variant =
        all[static_cast<size_t>(countsBits(kernel) ? isa : std::min(isa, Isa::Avx512))];
    if (variants.empty() || variants.back().slot != variant.slot)
      variants.push_back(variant);
  }
  return variants;
}

Module toModule(Pipeline pipeline, const std::vector<Argument> &arguments, const Variant &variant,
                LinkageType linkage = LinkageType::ExternalPlusArgv) {
  pipeline.add_custom_lowering_pass(floats::finishingPass().release());
  return pipeline.compile_to_module(arguments, variant.symbol, variant.target, linkage);
}

Module lowerForGpu(ir::KernelOp kernel, const Variant &variant) {
  Block block(kernel, variant.target);
  scheduleBlock(block);
  Pipeline pipeline(block.outputs());
  addGpuPasses(pipeline, block.counts());
  Module module = toModule(pipeline, block.arguments(), variant);
  launchThroughRuntime(module, block.handle());
  return module;
}

Pipeline pipelineOf(Tile &tile) {
  scheduleTile(tile);
  Pipeline pipeline(tile.outputs());
  addCpuPasses(pipeline, tile.scratch(), tile.isTuned());
  return pipeline;
}

Module lower(ir::KernelOp kernel, const Variant &variant) {
  if (variant.target.has_gpu_feature())
    return lowerForGpu(kernel, variant);
  Tile tile(kernel, variant.target);
  Pipeline pipeline = pipelineOf(tile);
  std::optional<Expr> areShort = tile.rowsTurnOutShort();
  if (!areShort)
    return toModule(pipeline, tile.arguments(), variant);
  Tile inLanes(kernel, variant.target, /*takesRowsAsShort=*/true);
  Variant other = variant;
  other.symbol += "_short";
  divertWhen(*areShort, pipeline, tile.arguments(), other.symbol);
  Module both = toModule(pipelineOf(inLanes), inLanes.arguments(), other, LinkageType::Internal);
  both.append(toModule(pipeline, tile.arguments(), variant).functions().front());
  return both;
}

/// Halide writes object code only to files.
std::string objectCode(const Module &module) {
  llvm::SmallString<128> path;
  if (std::error_code error = llvm::sys::fs::createTemporaryFile("winnow", "o", path))
    throw std::system_error(error, "cannot make a temporary file");
  llvm::FileRemover remover(path);
  module.compile({{OutputFileType::object, path.str().str()}});
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    throw std::system_error(buffer.getError(), "cannot read a temporary file");
  return (*buffer)->getBuffer().str();
}

/// Runs `task` on each number below `count`, and passes on the first exception.
void inParallel(size_t count, llvm::function_ref<void(size_t)> task) {
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag once;
  auto work = [&] {
    try {
      for (size_t index = next++; index < count; index = next++)
        task(index);
    } catch (const Halide::Error &error) {
      std::call_once(once,
                     [&] { failure = std::make_exception_ptr(std::logic_error(error.what())); });
    } catch (...) {
      std::call_once(once, [&] { failure = std::current_exception(); });
    }
  };
  std::vector<llvm::thread> threads;
  const size_t wanted =
      std::min<size_t>(count, llvm::hardware_concurrency().compute_thread_count());
  while (threads.size() < wanted)
    threads.emplace_back(stackBytes(wanted), work);
  for (llvm::thread &thread : threads)
    thread.join();
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace

std::vector<std::string> compileKernels(mlir::ModuleOp module, winnow::Target target,
                                        llvm::ArrayRef<Isa> isas, const KernelStore &store) {
  // The largest first, so that threads finish together.
  auto kernels = llvm::to_vector(module.getOps<ir::KernelOp>());
  llvm::stable_sort(kernels, [](ir::KernelOp a, ir::KernelOp b) {
    return a.getBody().front().getOperations().size() > b.getBody().front().getOperations().size();
  });
  std::vector<std::pair<ir::KernelOp, Variant>> jobs;
  llvm::StringSet<> queued;
  for (ir::KernelOp kernel : kernels) {
    std::array<std::string, runtime::isaCount> symbols;
    for (const Variant &variant : variantsFor(kernel, target, isas, nameByContents(kernel))) {
      symbols[variant.slot] = variant.symbol + "_argv";
      if (queued.insert(variant.symbol).second)
        jobs.emplace_back(kernel, variant);
    }
    kernel->setAttr("variants", mlir::Builder(kernel).getStrArrayAttr(
                                    llvm::to_vector_of<llvm::StringRef>(symbols)));
  }
  std::vector<std::string> objects(jobs.size());
  inParallel(jobs.size(), [&](size_t job) {
    const auto &[kernel, variant] = jobs[job];
    if (std::optional<std::string> kept = store.find(variant.symbol))
      objects[job] = std::move(*kept);
    else
      store.keep(variant.symbol, objects[job] = objectCode(lower(kernel, variant)));
  });
  return objects;
}

void printKernels(mlir::ModuleOp module, winnow::Target target, llvm::ArrayRef<Isa> isas,
                  std::ostream &out) {
  auto kernels = llvm::to_vector(module.getOps<ir::KernelOp>());
  std::vector<std::ostringstream> texts(kernels.size());
  for (auto [kernel, text] : llvm::zip(kernels, texts))
    text << "// a profile calls this " << nameByContents(kernel) << "\n";
  inParallel(kernels.size(), [&](size_t which) {
    Variant variant =
        variantsFor(kernels[which], target, isas, kernels[which].getSymName().str()).back();
    Module lowered = lower(kernels[which], variant);
    std::ostringstream &text = texts[which];
    if (!variant.target.has_gpu_feature())
      text << lowered;
    for (const Buffer<> &buffer : lowered.buffers())
      if (buffer.name().ends_with("_gpu_source_kernels"))
        text << "// kernel " << lowered.name() << "\n" << static_cast<const char *>(buffer.data());
  });
  for (const std::ostringstream &text : texts)
    out << text.view();
}

} // namespace winnow::backend
