#include "runtime/tables/Abi.h"

#include "runtime/program/Guarded.h"
#include "runtime/support/Elements.h"
#include "runtime/tables/Ballots.h"
#include "runtime/tables/Conllu.h"
#include "runtime/tables/Gold.h"
#include "runtime/tables/GraphFiles.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/Numbers.h"
#include "runtime/tables/Roles.h"
#include "runtime/tables/VoteFiles.h"

namespace winnow::runtime {
namespace {

WinnowStatus readGrid(WinnowContext *context, const char *path, WinnowType type, Tensor &grid,
                      Tensor &itemNames, Tensor &sourceNames) {
  return guarded(context, [&](Program &program) {
    const VoteNames names = readBallotGrid(path, type, program.texts, *context, grid);
    assign(*context, itemNames, names.items);
    assign(*context, sourceNames, names.sources);
  });
}

} // namespace

WinnowStatus winnow_read_columns(WinnowContext *context, const char *path, const Tensor *names,
                                 TextId *first, std::int32_t *rows) {
  return guarded(context, [&](Program &program) {
    std::vector<Synonyms> wanted;
    for (const std::string &name : program.texts.strings(elementsOf(*names)))
      wanted.push_back({name});
    const auto table = std::make_shared<Table>(InputFile(path), wanted);
    table->dropEmptyRows();
    if (!table->names().empty() && isNamedAsIds(table->names().front()))
      table->refuseTotals(0);
    *first = program.texts.mark();
    *rows = static_cast<std::int32_t>(table->rowCount());
    for (const Synonyms &name : wanted)
      adoptColumn(program.texts, table, table->require(name));
  });
}

WinnowStatus winnow_cell_numbers(WinnowContext *context, const Tensor *cells, Tensor *numbers) {
  return guarded(context, [&](const Program &program) {
    readNumbers(program.texts, elementsOf(*cells), resizeLike<double>(*context, *numbers, *cells));
  });
}

WinnowStatus winnow_cell_classes(WinnowContext *context, const Tensor *cells,
                                 const Tensor *classNames, const char *abstain, Tensor *classes) {
  return guarded(context, [&](const Program &program) {
    const std::span<const TextId> ids = elementsOf(*cells);
    const std::vector<std::string> labels = program.texts.strings(ids);
    ClassCoding coding(program.texts, elementsOf(*classNames), abstain);
    CellLabels matrix(
        ids.size(), 1, coding,
        [&](std::size_t, Range rows, std::span<std::string_view> views) {
          std::ranges::copy(std::span(labels).subspan(rows.first, rows.count), views.begin());
        },
        [&](std::size_t row, std::size_t) { return program.texts.placeOf(ids[row]); });
    std::ranges::copy(matrix.readClasses(false), resizeLike(*context, *classes, *cells).begin());
  });
}

WinnowStatus winnow_read_vote_file(WinnowContext *context, const char *path, const char *abstain,
                                   const Tensor *knownSources, const Tensor *knownClasses,
                                   Tensor *wide, Tensor *item, Tensor *source, Tensor *label,
                                   Tensor *itemNames, Tensor *sourceNames, Tensor *classNames) {
  return guarded(context, [&](Program &program) {
    ClassCoding coding(program.texts, elementsOf(*knownClasses), abstain);
    const VoteNames names = readVotes(path, elementsOf(*knownSources), coding, program.texts,
                                      {*context, *wide, *item, *source, *label});
    assign(*context, *itemNames, names.items);
    assign(*context, *sourceNames, names.sources);
    assign(*context, *classNames, program.texts.intern(coding.classNames()));
  });
}

WinnowStatus winnow_read_gold_file(WinnowContext *context, const char *path, const char *abstain,
                                   const Tensor *itemNames, const Tensor *classNames,
                                   Tensor *gold) {
  return guarded(context, [&](const Program &program) {
    ClassCoding coding(program.texts, elementsOf(*classNames), abstain);
    assign(*context, *gold, readGold(path, elementsOf(*itemNames), coding, program.texts));
  });
}

WinnowStatus winnow_read_ballot_list(WinnowContext *context, const char *path, Tensor *item,
                                     Tensor *source, Tensor *values, Tensor *itemNames,
                                     Tensor *sourceNames) {
  return guarded(context, [&](Program &program) {
    const BallotList list = readBallotList(path, program.texts);
    assign(*context, *item, list.items);
    assign(*context, *source, list.sources);
    std::ranges::copy(list.values,
                      resize<double>(*context, *values, {list.items.size(), list.width}).begin());
    assign(*context, *itemNames, list.names.items);
    assign(*context, *sourceNames, list.names.sources);
  });
}

WinnowStatus winnow_read_real_grid(WinnowContext *context, const char *path, Tensor *grid,
                                   Tensor *itemNames, Tensor *sourceNames) {
  return readGrid(context, path, WINNOW_F32, *grid, *itemNames, *sourceNames);
}

WinnowStatus winnow_read_whole_grid(WinnowContext *context, const char *path, Tensor *grid,
                                    Tensor *itemNames, Tensor *sourceNames) {
  return readGrid(context, path, WINNOW_I32, *grid, *itemNames, *sourceNames);
}

WinnowStatus winnow_read_true_values(WinnowContext *context, const char *path,
                                     const Tensor *itemNames, std::int32_t width, Tensor *values) {
  return guarded(context, [&](Program &program) {
    readTrueValues(path, elementsOf(*itemNames), width, program.texts, *context, *values);
  });
}

WinnowStatus winnow_read_conllu(WinnowContext *context, const char *path, const Tensor *knownWords,
                                Tensor *heads, Tensor *offsets, Tensor *words,
                                Tensor *sourceNames) {
  return guarded(context, [&](Program &program) {
    const Parses parses = readParses(path, elementsOf(*knownWords), program.texts);
    std::ranges::copy(
        parses.heads,
        resize(*context, *heads, {parses.words.size(), parses.sources.size()}).begin());
    assign(*context, *offsets, parses.offsets);
    assign(*context, *words, parses.words);
    assign(*context, *sourceNames, parses.sources);
  });
}

WinnowStatus winnow_find_names(WinnowContext *context, const Tensor *texts, const Tensor *names,
                               Tensor *positions) {
  return guarded(context, [&](const Program &program) {
    std::ranges::copy(findNames(program.texts, elementsOf(*texts), elementsOf(*names)),
                      resizeLike(*context, *positions, *texts).begin());
  });
}

WinnowStatus winnow_read_edge_file(WinnowContext *context, const char *path,
                                   const Tensor *knownNames, Tensor *src, Tensor *dst,
                                   Tensor *weight, Tensor *names) {
  return guarded(context, [&](Program &program) {
    const EdgeFile file = readEdges(path, elementsOf(*knownNames), program.texts);
    assign(*context, *src, file.src);
    assign(*context, *dst, file.dst);
    std::ranges::copy(file.weights, resizeLike<double>(*context, *weight, *src).begin());
    assign(*context, *names, file.names);
  });
}

WinnowStatus winnow_read_distance_file(WinnowContext *context, const char *path, Tensor *distances,
                                       Tensor *names) {
  return guarded(context, [&](Program &program) {
    const DistanceFile file = readDistances(path, program.texts);
    const std::size_t count = file.names.size();
    std::ranges::copy(file.distances, resize<double>(*context, *distances, {count, count}).begin());
    assign(*context, *names, file.names);
  });
}

WinnowStatus winnow_read_triple_files(WinnowContext *context, const Tensor *paths, Tensor *triples,
                                      Tensor *counts, Tensor *entities, Tensor *relations) {
  return guarded(context, [&](Program &program) {
    const TripleFiles files = readTriples(program.texts.strings(elementsOf(*paths)), program.texts);
    std::ranges::copy(files.triples,
                      resize(*context, *triples, {files.triples.size() / 3, 3}).begin());
    assign(*context, *counts, files.counts);
    assign(*context, *entities, files.entities);
    assign(*context, *relations, files.relations);
  });
}

} // namespace winnow::runtime
