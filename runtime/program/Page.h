// report.html: one page with no script, which refers to no other file.
#ifndef WINNOW_RUNTIME_PROGRAM_PAGE_H
#define WINNOW_RUNTIME_PROGRAM_PAGE_H

#include "runtime/report/Listing.h"

#include <string>
#include <vector>

namespace winnow::runtime {

class Metrics;
class Options;

class Page {
public:
  struct View {
    std::string name, caption;
    Html content;
    bool isWide = false;
  };

  /// It replaces an earlier view of that name, and the plain view of a figure.
  void show(View view);

  [[nodiscard]] bool empty() const { return views.empty(); }
  [[nodiscard]] std::string text(const Options &options, const Metrics &metrics) const;

  Listing listing; ///< Being filled.

private:
  std::vector<View> views;
};

} // namespace winnow::runtime

#endif
