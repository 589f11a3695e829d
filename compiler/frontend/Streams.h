// Passes over streams. A stream is a record with a number of `parts` and a function `part`, which
// gives each by its position.
#ifndef WINNOW_COMPILER_FRONTEND_STREAMS_H
#define WINNOW_COMPILER_FRONTEND_STREAMS_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

bool isStream(const Object &object);

/// Marks what is evaluated while it lasts as belonging to the part at `position`.
class InsidePart {
public:
  InsidePart(Evaluator &evaluator, const Array &position);
  InsidePart(const InsidePart &) = delete;
  InsidePart &operator=(const InsidePart &) = delete;
  ~InsidePart();

private:
  Evaluator &e;
  Surroundings outside;
  bool knewClasses;
};

/// Emits a loop that visits this process's share of at `most` of the parts. By default that is all.
void forEachPart(Evaluator &e, const Object &stream, const std::optional<Object> &most,
                 llvm::function_ref<void(const Object &part)> visit);

/// `stream_sum(stream, most)`
Object sumStream(Evaluator &e, llvm::ArrayRef<Object> inputs);

} // namespace winnow::frontend

#endif
