#include "compiler/syntax/Library.h"

#include "compiler/syntax/Parse.h"

#include <ranges>

namespace winnow {
namespace {

/// The last word of `fn name(`, `extern io fn name(` or `let name =`.
std::string nameDeclaredBy(std::string_view line) {
  line = line.substr(0, line.find_first_of("(:="));
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  return std::string(line.substr(line.rfind(' ') + 1));
}

} // namespace

Library::Library(std::vector<SourceFile> files) : texts(std::move(files)) {
  for (std::size_t file = 0; file < texts.size(); ++file) {
    for (const auto line : std::views::split(texts[file].text, '\n'))
      if (!line.empty() && line.front() >= 'a' && line.front() <= 'z')
        index.emplace(nameDeclaredBy({line.begin(), line.end()}), file);
    if (('\n' + texts[file].text).find("\nparam ") != std::string::npos)
      withParams.push_back(&module(file));
  }
}

const ast::Module &Library::module(std::size_t file) const {
  const auto found = parsed.find(file);
  return found != parsed.end() ? found->second
                               : parsed.emplace(file, parse(texts[file])).first->second;
}

std::vector<const ast::Module *> Library::allModules() const {
  std::vector<const ast::Module *> all;
  all.reserve(texts.size());
  for (std::size_t file = 0; file < texts.size(); ++file)
    all.push_back(&module(file));
  return all;
}

} // namespace winnow
