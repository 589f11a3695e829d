#include "compiler/driver/Commands.h"

#include "compiler/Compile.h"
#include "compiler/driver/Archive.h"
#include "compiler/driver/CNames.h"
#include "compiler/driver/CacheEntry.h"
#include "compiler/driver/Failure.h"
#include "compiler/driver/Files.h"
#include "compiler/driver/Headers.h"
#include "compiler/driver/KernelCache.h"
#include "compiler/driver/Link.h"
#include "runtime/core/Isa.h"

#include <llvm/ADT/StringExtras.h>

#include <format>
#include <iostream>
#include <sstream>

namespace winnow::driver {
namespace {

namespace fs = std::filesystem;
using runtime::Isa;

std::vector<Isa> everyIsa() { return {Isa::Baseline, Isa::Avx2, Isa::Avx512, Isa::Avx512Popcount}; }

template <typename... Kinds>
bool hasStatement(const ast::Module &module) {
  return std::ranges::any_of(module.statements, [](const ast::Statement &statement) {
    return (std::holds_alternative<Kinds>(statement.node) || ...);
  });
}

/// An absolute path, escaped for a make rule.
std::string makeWord(const fs::path &path) {
  std::string word;
  for (const char character : fs::absolute(path).string()) {
    // These have no escape, and make would run what follows them.
    if (character == ';' || character == '\n' || character == '\r' || character == '\t')
      throw FileError(std::format("a make rule cannot name `{}`, whose path has a semicolon, a tab "
                                  "or a line break",
                                  fs::absolute(path).string()));
    if (character == ' ' || character == '#')
      word += '\\';
    else if (character == '$')
      word += '$';
    word += character;
  }
  return word;
}

class Job {
public:
  Job(const Request &request, const Installation &installation)
      : request(request), installation(installation),
        sources(loadSources(request.spec, installation.standardLibrary())) {}

  void perform() const {
    switch (request.command) {
    case Command::Run:
      run(Product::Program);
    case Command::CheckGradients:
      run(Product::GradientCheck);
    case Command::Build:
      build();
      break;
    case Command::Lib:
      makeLibrary();
      break;
    case Command::CachedLib:
      cacheLibrary();
      break;
    case Command::Check:
      check(sources);
      break;
    case Command::Emit:
      emitStages();
      break;
    }
  }

private:
  [[nodiscard]] std::string executable(Product product, std::vector<Isa> isas) const {
    return linkExecutable(
        compile(sources, {product, request.target, "", std::move(isas)}, kernels).objects,
        installation);
  }

  [[noreturn]] void run(Product product) const {
    const CacheEntry program(request, sources, installation);
    program.publish(executable(product, {runtime::hostIsa()}));
    throw FileError(std::format("cannot run `{}`: {}; set WINNOW_CACHE to another folder",
                                program.path().string(), program.execute().message()));
  }

  void build() const {
    const fs::path path = outputFile(outputOr(request.spec.stem()));
    writeFile(path, executable(Product::Program, everyIsa()), FileKind::Executable);
  }

  [[nodiscard]] Compiled compileLibrary(std::vector<Isa> isas, bool isShared) const {
    Compiled compiled = compile(
        sources, {Product::Library, request.target, libraryName(), std::move(isas), isShared},
        kernels);
    if (compiled.kernels.empty())
      throw SpecError({}, std::format("`{}` has no `export kernel` to make a library of",
                                      request.spec.string()));
    return compiled;
  }

  void cacheLibrary() const {
    const CacheEntry entry(request, sources, installation);
    // The launcher has not looked if the spec came through a pipe.
    if (!entry.isIntact())
      entry.publish(linkSharedLibrary(
          compileLibrary({runtime::hostIsa()}, /*isShared=*/true).objects, installation));
    entry.announce();
  }

  void makeLibrary() const {
    const std::string name = libraryName();
    const fs::path folder = outputOr(name);
    const fs::path binary =
        outputFile(folder / std::format("lib{}.{}", name, request.isShared ? "so" : "a"));

    const Compiled compiled = compileLibrary(everyIsa(), request.isShared);
    const LibraryInterface library{
        name,           binary.filename(), request.spec.filename(), sources.spec().comment,
        request.target, compiled.kernels};
    for (const fs::path &header : fs::directory_iterator(installation.publicHeaders()))
      writeFile(folder / "winnow" / header.filename(), readFile(header));
    writeFile(outputFile(folder / (name + ".h")), cHeader(library));
    writeFile(outputFile(folder / (name + ".hpp")), cxxHeader(library));
    writeFile(binary, request.isShared ? linkSharedLibrary(compiled.objects, installation)
                                       : makeArchive(name, compiled.objects, installation));
    if (!request.depfile.empty())
      writeFile(outputFile(request.depfile), makeRule(binary));
  }

  [[nodiscard]] std::string makeRule(const fs::path &target) const {
    // If a source came first, make would take `=` in its name for an assignment.
    std::vector<std::string> inputs{makeWord(installation.compiler()),
                                    makeWord(installation.coreRuntime())};
    for (const auto &module : sources.files)
      inputs.push_back(makeWord(module->source->path));
    for (const SourceFile &file : sources.library.files())
      inputs.push_back(makeWord(file.path));
    return std::format("{}: {}\n", makeWord(target), llvm::join(inputs, " \\\n  "));
  }

  void emitStages() const {
    const std::vector<std::string> stages = stageNames();
    if (!request.stage.empty() && !llvm::is_contained(stages, request.stage))
      throw UsageError(std::format("unknown stage `{}`; the stages are {}", request.stage,
                                   llvm::join(stages, ", ")));

    const ast::Module &spec = sources.spec();
    const bool isLibrary = request.emitsLibrary ||
                           (hasStatement<ast::Export>(spec) &&
                            !hasStatement<ast::Train, ast::Report, ast::Write, ast::Print>(spec));
    const CompileOptions options{isLibrary ? Product::Library : Product::Program,
                                 request.target,
                                 libraryName(),
                                 {runtime::hostIsa()}};
    if (request.output.empty()) {
      emit(sources, options, request.stage, std::cout);
      if (!std::cout.flush())
        throw FileError("cannot write to standard output");
    } else {
      const fs::path path = outputFile(request.output);
      std::ostringstream text;
      emit(sources, options, request.stage, text);
      writeFile(path, text.view());
    }
  }

  [[nodiscard]] std::string libraryName() const {
    return request.libraryName.empty() ? toIdentifier(request.spec.stem().string())
                                       : request.libraryName;
  }

  [[nodiscard]] fs::path outputOr(const fs::path &fallback) const {
    return request.output.empty() ? fallback : request.output;
  }

  /// `path`, unless it is a folder or a source of this very job.
  [[nodiscard]] fs::path outputFile(const fs::path &path) const {
    const auto refuse = [&](std::string_view what) {
      throw UsageError(
          std::format("the output `{}` is {}; choose another path with -o", path.string(), what));
    };
    std::error_code ignored; // Usually the output does not exist yet.
    if (!path.has_filename() || fs::is_directory(path, ignored))
      refuse("a folder");
    for (const auto &module : sources.files)
      if (fs::equivalent(path, module->source->path, ignored))
        refuse("a source of the spec");
    return path;
  }

  const Request &request;
  const Installation &installation;
  Sources sources;
  KernelCache kernels{installation};
};

} // namespace

void perform(const Request &request, const Installation &installation) {
  Job(request, installation).perform();
}

} // namespace winnow::driver
