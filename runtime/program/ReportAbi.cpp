#include "runtime/program/ReportAbi.h"

#include "runtime/program/Guarded.h"
#include "runtime/support/Elements.h"

namespace winnow::runtime {
namespace {

Matrix matrixOf(const Tensor &array) {
  return visitElements(array, [&](const auto *first) {
    return Matrix{static_cast<std::size_t>(array.rowCount()),
                  static_cast<std::size_t>(array.rank() > 1 ? array.extent(1) : 1),
                  [first, stride = array.rowStride()](std::size_t row, std::size_t column) {
                    return static_cast<double>(first[row * stride + column]);
                  }};
  });
}

Names namesOf(const Program &program, const Tensor &ids) {
  if (ids.size() == 0)
    return numeral;
  return [&](std::size_t position) { return program.texts.string(ids.data<TextId>()[position]); };
}

} // namespace

WinnowStatus winnow_show_bars(WinnowContext *context, const char *name, const char *caption,
                              const Tensor *values, const Tensor *names) {
  return guarded(context, [&](Program &program) {
    program.page.show({name, caption, barChart(matrixOf(*values), namesOf(program, *names))});
  });
}

WinnowStatus winnow_show_lines(WinnowContext *context, const char *name, const char *caption,
                               const Tensor *x, const Tensor *y, const char *xTitle,
                               const Tensor *names) {
  return guarded(context, [&](Program &program) {
    program.page.show(
        {name, caption, lineChart(matrixOf(*x), matrixOf(*y), xTitle, namesOf(program, *names))});
  });
}

WinnowStatus winnow_show_heat_map(WinnowContext *context, const char *name, const char *caption,
                                  const Tensor *values, const char *rowTitle, const Tensor *rows,
                                  const char *columnTitle, const Tensor *columns) {
  return guarded(context, [&](Program &program) {
    program.page.show({name, caption,
                       heatMap(matrixOf(*values), {rowTitle, namesOf(program, *rows)},
                               {columnTitle, namesOf(program, *columns)})});
  });
}

WinnowStatus winnow_show_disk(WinnowContext *context, const char *name, const char *caption,
                              const Tensor *points, std::int32_t dimensions, const Tensor *names,
                              const Tensor *src, const Tensor *dst) {
  return guarded(context, [&](Program &program) {
    if (dimensions == 0)
      return;
    Matrix ball = matrixOf(*points);
    ball.columns = dimensions;
    for (const Tensor *ends : {src, dst})
      for (const std::int32_t row : elementsOf(*ends))
        if (row < 0 || row >= points->rowCount())
          fail("`{}` has a link to point {}, but there are {} points", name, row, ball.rows);
    program.page.show(
        {name, caption,
         poincareDisk(ball, namesOf(program, *names), elementsOf(*src), elementsOf(*dst)), true});
  });
}

WinnowStatus winnow_begin_listing(WinnowContext *context, std::int32_t rows, std::int32_t limit) {
  return guarded(context, [&](Program &program) { program.page.listing = Listing(rows, limit); });
}

WinnowStatus winnow_order_listing(WinnowContext *context, const Tensor *keys,
                                  std::int32_t descending) {
  return guarded(context, [&](Program &program) {
    program.page.listing.orderBy(matrixOf(*keys), descending != 0);
  });
}

WinnowStatus winnow_list_numbers(WinnowContext *context, const char *heading,
                                 const Tensor *numbers) {
  return guarded(context, [&](Program &program) {
    Listing &listing = program.page.listing;
    const Matrix cells = matrixOf(*numbers);
    if (numbers->type() == WINNOW_BOOL)
      listing.addTexts(heading,
                       [&](std::size_t row) { return cells.at(row, 0) != 0 ? "yes" : "no"; });
    else if (numbers->type() == WINNOW_I32)
      listing.addNumbers(heading, cells);
    else
      listing.addReals(heading, cells);
  });
}

WinnowStatus winnow_list_texts(WinnowContext *context, const char *heading, const Tensor *texts) {
  return guarded(context, [&](Program &program) {
    program.page.listing.addTexts(heading, namesOf(program, *texts));
  });
}

WinnowStatus winnow_show_listing(WinnowContext *context, const char *name, const char *caption) {
  return guarded(context, [&](Program &program) {
    program.page.show({name, caption, program.page.listing.table(), true});
  });
}

} // namespace winnow::runtime
