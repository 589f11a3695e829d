// Finds the sources and classes of votes whose parts may each show only some of them.
#ifndef WINNOW_RUNTIME_STREAMS_VOTESURVEY_H
#define WINNOW_RUNTIME_STREAMS_VOTESURVEY_H

#include "runtime/tables/ClassCoding.h"

namespace winnow::runtime {

/// Teaches `coding` the classes, and returns the sources, in the order that one file would give.
/// Each process reads its share of the `parts`.
std::vector<std::string> surveyVotes(std::span<const std::string> parts, ClassCoding &coding);

} // namespace winnow::runtime

#endif
