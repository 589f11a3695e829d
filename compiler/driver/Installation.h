// Where Winnow's own files are. The build tree and an installation have the same layout.
#ifndef WINNOW_COMPILER_DRIVER_INSTALLATION_H
#define WINNOW_COMPILER_DRIVER_INSTALLATION_H

#include <filesystem>

namespace winnow::driver {

class Installation {
public:
  /// The one that holds the running `bin/winnow`.
  static Installation ofLauncher() {
    return Installation(ownFolder().parent_path() / "lib/winnow");
  }
  /// The one that holds the running `lib/winnow/winnow-compiler`.
  static Installation ofCompiler() { return Installation(ownFolder()); }

  [[nodiscard]] std::filesystem::path compiler() const { return folder / "winnow-compiler"; }
  [[nodiscard]] std::filesystem::path standardLibrary() const { return folder / "std"; }
  [[nodiscard]] std::filesystem::path publicHeaders() const { return folder / "include/winnow"; }
  [[nodiscard]] std::filesystem::path coreRuntime() const { return folder / "libwinnow_core.a"; }
  [[nodiscard]] std::filesystem::path programRuntime() const {
    return folder / "libwinnow_program.a";
  }
  /// Holds the shared objects that programs load for tables and patterns.
  [[nodiscard]] const std::filesystem::path &modules() const { return folder; }
  [[nodiscard]] std::filesystem::path entryPoint() const { return folder / "link/Scrt1.o"; }
  /// Lists the other start-up files and the system's libraries, which lie beside it.
  [[nodiscard]] std::filesystem::path linkerScript() const { return folder / "link/system.ld"; }

private:
  explicit Installation(std::filesystem::path folder) : folder(std::move(folder)) {}

  static std::filesystem::path ownFolder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
  }

  std::filesystem::path folder;
};

} // namespace winnow::driver

#endif
