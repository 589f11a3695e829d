#include "runtime/streams/VoteSurvey.h"

#include "runtime/modules/Cluster.h"
#include "runtime/streams/ItemCensus.h"
#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/VoteFiles.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace winnow::runtime {
namespace {

using Json = nlohmann::json;
using Form = VoteOutline::Form;

/// What a part shows, less the sources and labels that the same process has already seen.
struct Finding {
  std::size_t part = 0;
  Form form = Form::Array;
  std::vector<std::string> sources, labels;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, part, form, sources, labels)

/// None if they are only the numbers of a wide table's rows, which start again in each part.
std::vector<std::string> namedItems(const VoteOutline &outline, const TextStore &texts) {
  const std::vector<TextId> &ids = outline.names.items;
  if (ids == numerals(ids.size()))
    return {};
  std::vector<std::string> items = texts.strings(ids);
  if (outline.form == Form::Wide && items == texts.strings(numerals(ids.size())))
    return {};
  return items;
}

std::vector<std::string> newAmong(std::vector<std::string> names, std::set<std::string> &seen) {
  std::erase_if(names, [&](const std::string &name) { return !seen.insert(name).second; });
  return names;
}

std::vector<Finding> surveyOwnShare(std::span<const std::string> parts, ClassCoding &coding,
                                    ItemCensus &census) {
  std::vector<Finding> findings;
  std::set<std::string> sources;
  std::set<std::string> labels;
  const Range share = cluster().shareOf(parts.size(), cluster().rank());
  for (std::size_t part = share.first; part < share.end(); ++part) {
    TextStore texts;
    const VoteOutline outline = outlineVotes(parts[part].c_str(), coding, texts);
    findings.push_back({part, outline.form, newAmong(texts.strings(outline.names.sources), sources),
                        newAmong(outline.labels, labels)});
    census.add(part, namedItems(outline, texts));
  }
  return findings;
}

std::vector<Finding> gather(const std::vector<Finding> &own) {
  std::string packed;
  Json::to_cbor(Json(own), packed);
  std::vector<Finding> all;
  for (int from = 0; from < cluster().size(); ++from)
    for (const Json &finding : Json::from_cbor(cluster().broadcast(packed, from)))
      all.push_back(finding);
  return all;
}

void requireNoSharedItem(const std::string &first, const std::string &second, ClassCoding &coding) {
  TextStore texts;
  const auto itemsOf = [&](const std::string &path) {
    return namedItems(outlineVotes(path.c_str(), coding, texts), texts);
  };
  const std::vector<std::string> earlier = itemsOf(first);
  const std::set<std::string_view> known(earlier.begin(), earlier.end());
  for (const std::string &item : itemsOf(second))
    if (known.contains(item))
      fail("the item {} has votes in both {} and {}; all of an item's votes must be in one shard",
           formatName(item), first, second);
}

std::vector<std::string> mergeSources(std::span<const Finding> findings) {
  std::vector<std::string> sources;
  if (findings.front().form == Form::Long) {
    Ids workers;
    for (const Finding &finding : findings)
      for (const std::string &name : finding.sources)
        workers.distinct.add(name);
    for (const std::string_view name : workers.sort())
      sources.emplace_back(name);
    return sources;
  }
  // Between the headers of two files, letter case does not count.
  std::set<std::string> earlier;
  for (const Finding &finding : findings) {
    std::ranges::copy_if(finding.sources, std::back_inserter(sources),
                         [&](const std::string &name) { return !earlier.contains(fold(name)); });
    for (const std::string &name : finding.sources)
      earlier.insert(fold(name));
  }
  return sources;
}

} // namespace

std::vector<std::string> surveyVotes(std::span<const std::string> parts, ClassCoding &coding) {
  ItemCensus census;
  const std::vector<Finding> findings = gather(surveyOwnShare(parts, coding, census));
  std::vector<std::string> labels;
  std::vector<std::size_t> origins;
  for (const Finding &finding : findings) {
    if (finding.form != findings.front().form)
      fail("{} and {} hold votes in different forms; all shards must be wide tables, long tables, "
           "or NPY",
           parts.front(), parts[finding.part]);
    labels.insert(labels.end(), finding.labels.begin(), finding.labels.end());
    origins.resize(labels.size(), finding.part);
  }
  census.compare([&](std::size_t first, std::size_t second) {
    requireNoSharedItem(parts[first], parts[second], coding);
  });
  coding.learn(labels, findings.front().form == Form::Array,
               [&](std::size_t label) { return parts[origins[label]]; });
  return mergeSources(findings);
}

} // namespace winnow::runtime
