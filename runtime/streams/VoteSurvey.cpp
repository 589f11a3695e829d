#include "runtime/streams/VoteSurvey.h"

#include "runtime/program/Cluster.h"
#include "runtime/program/Failure.h"
#include "runtime/program/Format.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/VoteFiles.h"
#include "runtime/text/Characters.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace winnow::runtime {
namespace {

using Json = nlohmann::json;
using Form = VoteOutline::Form;

constexpr std::size_t sampledItems = 64;

/// What a part shows, less the sources and labels that the same process has already seen.
struct Finding {
  std::size_t part = 0;
  Form form = Form::Array;
  std::vector<std::string> sources, labels;
  std::vector<std::string> items; ///< A few that are likely to recur if items span parts.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, part, form, sources, labels, items)

/// Items at the ends show a table that was cut anywhere. Those with the lowest hashes, which every
/// part would choose, show one whose rows were dealt out.
std::vector<std::string> tellingItems(const VoteOutline &outline, const TextStore &texts) {
  std::vector<TextId> items = outline.names.items;
  const std::size_t count = std::min(items.size(), sampledItems);
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(count), {},
                           [&](TextId item) {
                             TextStore::Digits digits;
                             return std::hash<std::string_view>()(texts.view(item, digits));
                           });
  items.resize(count);
  items.insert(items.end(), outline.endItems.begin(), outline.endItems.end());
  return texts.strings(items);
}

std::vector<std::string> newAmong(std::vector<std::string> names, std::set<std::string> &seen) {
  std::erase_if(names, [&](const std::string &name) { return !seen.insert(name).second; });
  return names;
}

std::vector<Finding> surveyOwnShare(std::span<const std::string> parts, ClassCoding &coding) {
  std::vector<Finding> findings;
  std::set<std::string> sources;
  std::set<std::string> labels;
  const Range share = cluster().shareOf(parts.size(), cluster().rank());
  for (std::size_t part = share.first; part < share.end(); ++part) {
    TextStore texts;
    const VoteOutline outline = outlineVotes(parts[part].c_str(), coding, texts);
    findings.push_back(
        {part, outline.form, newAmong(texts.strings(outline.names.sources), sources),
         newAmong(outline.labels, labels),
         outline.form == Form::Long ? tellingItems(outline, texts) : std::vector<std::string>()});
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

void requireWholeItems(std::span<const Finding> findings, std::span<const std::string> parts) {
  std::map<std::string_view, std::size_t> homes;
  for (const Finding &finding : findings)
    for (const std::string &item : finding.items)
      if (const std::size_t home = homes.emplace(item, finding.part).first->second;
          home != finding.part)
        fail("the item {} has votes in both {} and {}; all of an item's votes must be in one shard",
             formatName(item), parts[home], parts[finding.part]);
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
  const std::vector<Finding> findings = gather(surveyOwnShare(parts, coding));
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
  requireWholeItems(findings, parts);
  coding.learn(labels, findings.front().form == Form::Array,
               [&](std::size_t label) { return parts[origins[label]]; });
  return mergeSources(findings);
}

} // namespace winnow::runtime
