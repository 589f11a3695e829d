#include "runtime/centres/Abi.h"

#include "runtime/centres/Arborescence.h"
#include "runtime/centres/Kemeny.h"
#include "runtime/core/Parallel.h"

#include <atomic>

namespace winnow::runtime {
namespace {

constexpr std::int32_t itemsPerTask = 128;

/// Calls `work(search, item)` for every item, with a search of that `size` for each thread.
template <typename Search, typename Work>
WinnowStatus searchEach(WinnowContext &context, std::int32_t items, int size, Work work) {
  std::atomic<std::int64_t> next = 0;
  runOnThreads(context, threadsFor(context, items / itemsPerTask), [&](std::int32_t) {
    Search search;
    if (!search.create(size))
      return;
    for (std::int64_t first = 0; (first = next.fetch_add(itemsPerTask)) < items;)
      for (auto item = first; item < std::min<std::int64_t>(first + itemsPerTask, items); ++item)
        work(search, static_cast<std::int32_t>(item));
  });
  return next < items ? context.failToAllocate() : WINNOW_OK;
}

/// Like `searchEach`, where `find` gives the number of a bad vote, or -1. It keeps the first.
template <typename Search, typename Find>
WinnowStatus findFirst(WinnowContext &context, std::int32_t items, int size, std::int32_t *vote,
                       Find find) {
  std::atomic<std::uint32_t> first = -1;
  const WinnowStatus status =
      searchEach<Search>(context, items, size, [&](Search &search, std::int32_t item) {
        const auto found = static_cast<std::uint32_t>(find(search, item));
        for (std::uint32_t known = first; found < known;)
          known = first.compare_exchange_weak(known, found) ? found : known;
      });
  *vote = static_cast<std::int32_t>(first);
  return status;
}

Order orderOf(const Tensor &orders, std::int32_t item, int source) {
  return {orders.data<std::int32_t>() + item * orders.stride(0) + source * orders.stride(1),
          static_cast<std::size_t>(orders.extent(2))};
}

struct Sentences {
  [[nodiscard]] std::int32_t count() const { return offsets.extent(0) - 1; }
  [[nodiscard]] std::int32_t start(std::int32_t sentence) const {
    return offsets.data<std::int32_t>()[sentence];
  }
  [[nodiscard]] HeadVotes votes(std::int32_t sentence) const {
    return {heads.data<std::int32_t>() + start(sentence) * heads.stride(0),
            start(sentence + 1) - start(sentence), heads.extent(1), heads.stride(0)};
  }
  [[nodiscard]] int longest() const {
    int words = 0;
    for (std::int32_t sentence = 0; sentence < count(); ++sentence)
      words = std::max(words, start(sentence + 1) - start(sentence));
    return words;
  }

  const Tensor &heads;
  const Tensor &offsets;
};

} // namespace

WinnowStatus winnow_first_bad_ranking(WinnowContext *context, const Tensor *orders,
                                      std::int32_t *vote) {
  const int sources = orders->extent(1);
  return findFirst<KemenySearch>(*context, orders->extent(0), orders->extent(2), vote,
                                 [&](KemenySearch &search, std::int32_t item) {
                                   for (int source = 0; source < sources; ++source)
                                     if (!search.accepts(orderOf(*orders, item, source)))
                                       return item * sources + source;
                                   return -1;
                                 });
}

WinnowStatus winnow_kemeny(WinnowContext *context, const Tensor *orders, const Tensor *weights,
                           std::int32_t isTop, Tensor *centres) {
  const std::array shape{orders->extent(0), orders->extent(2)};
  if (const WinnowStatus status = winnow_resize(context, centres, WINNOW_I32, 2, shape.data()))
    return status;
  return searchEach<KemenySearch>(
      *context, shape[0], shape[1], [&](KemenySearch &search, std::int32_t item) {
        for (int source = 0; source < orders->extent(1); ++source)
          search.add(orderOf(*orders, item, source), weights->data<float>()[source], isTop != 0);
        search.finish({centres->data<std::int32_t>() + item * centres->stride(0),
                       static_cast<std::size_t>(shape[1])});
      });
}

WinnowStatus winnow_first_bad_head(WinnowContext *context, const Tensor *heads,
                                   const Tensor *offsets, std::int32_t *vote) {
  const Sentences sentences{*heads, *offsets};
  return findFirst<TreeSearch>(*context, sentences.count(), sentences.longest(), vote,
                               [&](TreeSearch &search, std::int32_t sentence) {
                                 const HeadVotes votes = sentences.votes(sentence);
                                 for (int source = 0; source < votes.sources; ++source)
                                   if (const int word = search.findBadWord(votes, source))
                                     return (sentences.start(sentence) + word - 1) * votes.sources +
                                            source;
                                 return -1;
                               });
}

WinnowStatus winnow_best_trees(WinnowContext *context, const Tensor *heads, const Tensor *offsets,
                               const Tensor *weights, Tensor *centres) {
  if (const WinnowStatus status =
          winnow_resize(context, centres, WINNOW_I32, 1, heads->shape().data()))
    return status;
  const Sentences sentences{*heads, *offsets};
  return searchEach<TreeSearch>(*context, sentences.count(), sentences.longest(),
                                [&](TreeSearch &search, std::int32_t sentence) {
                                  const HeadVotes votes = sentences.votes(sentence);
                                  search.findBest(
                                      votes, {weights->data<float>(), weights->size()},
                                      {centres->data<std::int32_t>() + sentences.start(sentence),
                                       static_cast<std::size_t>(votes.words)});
                                });
}

} // namespace winnow::runtime
