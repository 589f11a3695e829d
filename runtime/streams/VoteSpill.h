// Keeps the votes of each part on a disk, so that later passes neither parse files nor run rules.
#ifndef WINNOW_RUNTIME_STREAMS_VOTESPILL_H
#define WINNOW_RUNTIME_STREAMS_VOTESPILL_H

#include "runtime/streams/ScratchFile.h"
#include "runtime/tables/Votes.h"

#include <map>

namespace winnow::runtime {

class VoteSpill {
public:
  /// `arrays` are those of `VoteArrays`, in its order.
  void store(std::int32_t part, std::span<const Tensor *const, 4> arrays,
             std::span<const TextId> items, const TextStore &texts);
  void load(std::int32_t part, const VoteArrays &arrays) const;
  /// Items that had only their positions for names count on from `firstRow`.
  std::vector<TextId> loadItems(std::int32_t part, std::size_t firstRow, TextStore &texts) const;

private:
  /// Whole numbers from -1 up, each in as few bits as the largest needs.
  struct Packed {
    std::size_t offset = 0;
    unsigned bits = 0;
    std::vector<std::size_t> shape;
  };
  struct Part {
    std::array<Packed, 4> arrays;
    std::optional<Packed> nameLengths; ///< The names' bytes come just before these.
  };

  Packed pack(std::span<const std::int32_t> numbers, std::vector<std::size_t> shape);
  void unpack(const Packed &packed, std::span<std::int32_t> numbers) const;
  [[nodiscard]] const Part &find(std::int32_t part) const;

  ScratchFile file;
  std::map<std::int32_t, Part> parts;
};

} // namespace winnow::runtime

#endif
