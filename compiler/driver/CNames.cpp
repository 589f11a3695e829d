#include "compiler/driver/CNames.h"

#include <algorithm>
#include <cctype>

namespace winnow::driver {
namespace {

/// The keywords of C and C++, the lower-case macros of their libraries and of GCC, and the global
/// names that a namespace cannot have. There is a space on both sides of each.
constexpr std::string_view takenWords =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class"
    " co_await co_return co_yield compl complex concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum errno explicit"
    " export extern false float for friend goto i386 if imaginary inline int linux long main"
    " math_errhandling mutable namespace new noexcept noreturn not not_eq nullptr offsetof operator"
    " or or_eq private protected public register reinterpret_cast requires restrict return short"
    " signed sizeof static static_assert static_cast std stderr stdin stdout struct switch template"
    " this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix"
    " unsigned using virtual void volatile while winnow xor xor_eq ";

bool isLower(unsigned char character) { return std::islower(character) != 0; }

bool isTaken(const std::string &name) {
  const bool looksLikeMacro = std::ranges::none_of(name, isLower);
  const bool looksLikeType = name.ends_with("_t") || name.starts_with("Winnow");
  return looksLikeMacro || looksLikeType ||
         takenWords.find(' ' + name + ' ') != std::string_view::npos;
}

} // namespace

std::string toIdentifier(std::string_view text) {
  std::string identifier(text);
  std::ranges::replace_if(identifier, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (identifier.empty() || std::isdigit(identifier.front()) != 0)
    identifier.insert(0, "_");
  return identifier;
}

std::string NameScope::declare(std::string identifier) {
  // Compilers and their libraries keep names that start with an underscore for themselves.
  if (identifier.starts_with('_'))
    identifier.insert(0, "wn");
  if (isTaken(identifier))
    identifier += '_';
  while (!declared.insert(identifier).second)
    identifier += '_';
  return identifier;
}

} // namespace winnow::driver
