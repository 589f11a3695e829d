#include "compiler/backend/Kernels.h"

#include "compiler/backend/CpuPasses.h"
#include "compiler/backend/Tile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/thread.h"

#include <atomic>
#include <mutex>

namespace winnow::backend {
namespace {

using namespace Halide;
using runtime::Isa;

Target targetFor(Isa isa) {
  // The host has checked shapes, and the runtime owns threads and memory.
  Target target("x86-64-linux-no_runtime-no_asserts-no_bounds_query");
  if (isa >= Isa::Avx2)
    target.set_features({Target::SSE41, Target::AVX, Target::AVX2, Target::FMA, Target::F16C});
  if (isa >= Isa::Avx512)
    target.set_features({Target::AVX512, Target::AVX512_Skylake});
  return target;
}

std::string nameOf(ir::KernelOp kernel, Isa isa) {
  static constexpr std::array suffixes{"_baseline", "_avx2", "_avx512"};
  return kernel.getSymName().str() + suffixes[static_cast<size_t>(isa)];
}

Module lower(ir::KernelOp kernel, Isa isa) {
  Tile tile(kernel, targetFor(isa));
  scheduleTile(tile);
  Pipeline pipeline(tile.outputs());
  addCpuPasses(pipeline, tile.scratch());
  return pipeline.compile_to_module(tile.arguments(), nameOf(kernel, isa), tile.target,
                                    LinkageType::ExternalPlusArgv);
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
  constexpr unsigned stackBytes = 256U << 20; // Halide recurses over whole pipelines.
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag once;
  auto work = [&] {
    try {
      for (size_t index = next++; index < count; index = next++)
        task(index);
    } catch (const Halide::Error &error) {
      std::call_once(once, [&] { failure = std::make_exception_ptr(std::logic_error(error.what())); });
    } catch (...) {
      std::call_once(once, [&] { failure = std::current_exception(); });
    }
  };
  std::vector<llvm::thread> threads;
  while (threads.size() <
         std::min<size_t>(count, llvm::hardware_concurrency().compute_thread_count()))
    threads.emplace_back(std::optional(stackBytes), work);
  for (llvm::thread &thread : threads)
    thread.join();
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace

std::vector<std::string> compileKernels(mlir::ModuleOp module, llvm::ArrayRef<Isa> isas) {
  // The largest first, so that threads finish together.
  auto kernels = llvm::to_vector(module.getOps<ir::KernelOp>());
  llvm::stable_sort(kernels, [](ir::KernelOp a, ir::KernelOp b) {
    return a.getBody().front().getOperations().size() > b.getBody().front().getOperations().size();
  });
  std::vector<std::string> objects(kernels.size() * isas.size());
  inParallel(objects.size(), [&](size_t job) {
    objects[job] = objectCode(lower(kernels[job / isas.size()], isas[job % isas.size()]));
  });

  for (ir::KernelOp kernel : kernels) {
    std::array<std::string, runtime::isaCount> symbols;
    for (Isa isa : isas)
      symbols[static_cast<size_t>(isa)] = nameOf(kernel, isa) + "_argv";
    kernel->setAttr("variants", mlir::Builder(kernel).getStrArrayAttr(
                                    llvm::to_vector_of<llvm::StringRef>(symbols)));
  }
  return objects;
}

void printKernels(mlir::ModuleOp module, Isa isa, std::ostream &out) {
  for (ir::KernelOp kernel : module.getOps<ir::KernelOp>())
    out << lower(kernel, isa);
}

} // namespace winnow::backend
