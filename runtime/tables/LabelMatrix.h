// Rows and columns of labels, read in parts. Until all have been seen, the classes may be unknown,
// so each distinct label first gets a code.
#ifndef WINNOW_RUNTIME_TABLES_LABELMATRIX_H
#define WINNOW_RUNTIME_TABLES_LABELMATRIX_H

#include "runtime/files/ArrayReader.h"
#include "runtime/tables/ClassCoding.h"
#include "runtime/tables/Table.h"

#include <mutex>

namespace winnow::runtime {

class LabelMatrix {
public:
  virtual ~LabelMatrix() = default;

  /// Fills `codes` with some rows; an abstention is -1. Any thread may read any rows.
  virtual void read(Range range, std::span<std::int32_t> codes) = 0;
  /// Lets the classes follow from what has been read.
  void teachClasses();
  /// Turns the codes of all that has been read into classes.
  void decode(std::span<std::int32_t> codes);
  /// The classes of all rows. With `teaches`, they may follow from the labels.
  std::vector<std::int32_t> readClasses(bool teaches);

  /// Reads all rows, and gives each label that they hold.
  std::vector<std::string> distinctLabels();

  /// As many as stay in the cache.
  [[nodiscard]] std::size_t rowsPerTask() const;

  const std::size_t rows, columns;

protected:
  LabelMatrix(std::size_t rows, std::size_t columns, ClassCoding &coding)
      : rows(rows), columns(columns), coding(coding) {}

  [[nodiscard]] virtual std::string placeOf(std::size_t row, std::size_t column) const = 0;
  [[nodiscard]] virtual bool holdsIndices() const { return false; }

  std::size_t fewestRowsPerTask = 1;
  ClassCoding &coding;
  std::mutex mutex;
  std::vector<std::string> labels; ///< Of each code. One that has not come up is empty.

private:
  std::string locate(std::size_t code);
};

/// Labels as text.
class CellLabels : public LabelMatrix {
public:
  using Read = std::function<void(std::size_t column, Range, std::span<std::string_view>)>;
  using Place = std::function<std::string(std::size_t row, std::size_t column)>;

  CellLabels(std::size_t rows, std::size_t columns, ClassCoding &coding, Read readCells,
             Place place);
  /// Where a column is absent, it abstains.
  CellLabels(const Table &table, const std::vector<std::optional<std::size_t>> &columns,
             ClassCoding &coding);

  void read(Range range, std::span<std::int32_t> codes) override;

private:
  [[nodiscard]] std::string placeOf(std::size_t row, std::size_t column) const override {
    return place(row, column);
  }
  std::int32_t codeOf(std::string_view label);

  Read readCells;
  Place place;
  std::unordered_map<std::string_view, std::int32_t> codesByLabel;
};

/// Labels in an NPY file. A class's number is its own code, so usually nothing is left to decode.
class ArrayLabels : public LabelMatrix {
public:
  ArrayLabels(ArrayReader input, ClassCoding &coding);

  void read(Range range, std::span<std::int32_t> codes) override;

private:
  [[nodiscard]] std::string placeOf(std::size_t row, std::size_t column) const override {
    return reader.placeOf(row, column);
  }
  [[nodiscard]] bool holdsIndices() const override { return true; }
  void note(std::span<const std::int32_t> codes, std::int32_t highest);

  ArrayReader reader;
  std::int32_t abstain = -1;
  std::vector<std::int32_t> inflated; ///< All of a file that can only be read in order.
};

} // namespace winnow::runtime

#endif
