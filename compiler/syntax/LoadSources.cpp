#include "compiler/syntax/Parse.h"

#include <algorithm>
#include <array>
#include <format>
#include <fstream>

namespace winnow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxFiles = 1000;
constexpr std::size_t maxTotalBytes = 4 * maxSourceBytes;

/// `user` is the import that names the file, if there is one.
SourceFile read(const fs::path &path, const Span &user, bool isLibrary) {
  std::ifstream stream(path, std::ios::binary);
  SourceFile file{path, {}, isLibrary};
  // Reading stops soon after the limit, which is enough for `parse` to refuse the file.
  std::array<char, 4096> chunk{};
  while (stream && file.text.size() <= maxSourceBytes + chunk.size()) {
    stream.read(chunk.data(), chunk.size());
    file.text.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.fail() && !stream.eof())
    throw SpecError(user, std::format("cannot read `{}`: {}", path.string(),
                                      std::generic_category().message(errno)));
  return file;
}

class ImportLoader {
public:
  explicit ImportLoader(Sources &sources) : sources(sources) {}

  const ast::Module *load(const fs::path &path, const Span &user) {
    std::error_code ignored; // Whatever is wrong with the path, `read` reports it.
    const auto [entry, isNew] = loaded.emplace(fs::weakly_canonical(path, ignored), nullptr);
    if (entry->second)
      return entry->second;
    if (!isNew)
      throw SpecError(user, std::format("`{}` imports itself", path.string()), importers);

    SourceFile file = read(path, user, false);
    totalBytes += file.text.size();
    if (loaded.size() > maxFiles || totalBytes > maxTotalBytes)
      throw SpecError(user, std::format("a spec and its imports may not have more than {}",
                                        loaded.size() > maxFiles ? "1,000 files" : "4 MiB"));

    auto module = std::make_unique<ast::Module>(parse(std::move(file)));
    if (user.file)
      importers.insert(importers.begin(), {user, "by way of this import"});
    for (const ast::Statement &statement : module->statements)
      if (const auto *import = std::get_if<ast::Import>(&statement.node))
        sources.imports[import] = load(path.parent_path() / import->path, statement.span);
    if (user.file)
      importers.erase(importers.begin());
    entry->second = sources.files.emplace_back(std::move(module)).get();
    return entry->second;
  }

private:
  Sources &sources;
  std::map<fs::path, const ast::Module *> loaded; ///< Null while a file's imports are loading.
  std::vector<Note> importers;                    ///< The imports in progress, innermost first.
  std::size_t totalBytes = 0;
};

} // namespace

std::vector<SourceFile> readLibrary(const fs::path &libraryFolder) {
  std::vector<SourceFile> files;
  std::error_code error;
  for (const fs::directory_entry &entry : fs::directory_iterator(libraryFolder, error))
    if (entry.path().extension() == ".wn")
      files.push_back(read(entry.path(), {}, true));
  if (error)
    throw SpecError({}, std::format("cannot read the standard library in `{}`: {}",
                                    libraryFolder.string(), error.message()));
  std::ranges::sort(files, {}, &SourceFile::path);
  return files;
}

std::vector<const ast::Module *> Sources::ownModules() const {
  std::vector<const ast::Module *> modules(files.size());
  std::ranges::transform(files, modules.begin(), [](const auto &file) { return file.get(); });
  return modules;
}

Sources loadSpec(const fs::path &spec) {
  Sources sources;
  ImportLoader(sources).load(spec, {});
  return sources;
}

Sources loadSources(const fs::path &spec, const fs::path &libraryFolder) {
  Sources sources = loadSpec(spec);
  sources.library = Library(readLibrary(libraryFolder));
  return sources;
}

} // namespace winnow
