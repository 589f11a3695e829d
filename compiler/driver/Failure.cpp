#include "compiler/driver/Failure.h"

#include "compiler/syntax/Source.h"

#include <sysexits.h>

#include <iostream>

namespace winnow::driver {

int exitStatusOf(const std::function<void()> &action) {
  constexpr int fault = 1;
  constexpr int wrongCall = 2;
  try {
    action();
    return EX_OK;
  } catch (const SpecError &error) {
    std::cerr << error.what() << '\n';
    return fault;
  } catch (const FileError &error) {
    std::cerr << "error: " << error.what() << '\n';
    return fault;
  } catch (const std::system_error &error) {
    std::cerr << "error: " << error.what() << '\n';
    return fault;
  } catch (const UsageError &error) {
    std::cerr << "error: " << error.what() << '\n';
    return wrongCall;
  } catch (const std::exception &error) {
    std::cerr << "internal error: " << error.what() << '\n' << bugReportRequest;
    return EX_SOFTWARE;
  }
}

} // namespace winnow::driver
