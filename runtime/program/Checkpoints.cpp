#include "runtime/program/Checkpoints.h"

#include "runtime/files/InputLog.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Formatted.h"
#include "runtime/support/JsonDepth.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

using Json = Metrics::Json;

constexpr const char *recordKey = "checkpoint";
constexpr std::chrono::seconds shortestInterval{1};
/// Training goes on for at least this many times as long as the last save took.
constexpr int workPerSave = 50;

std::string dump(const Json &value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string nameAt(std::size_t position) { return formatted("state.{}", position); }

} // namespace

void Checkpoints::configure(const char *manifest, const Options &options) {
  clearInputLog();
  const Json program = Json::parse(manifest);
  digest = program.value("digest", "");
  for (const Json &param : program.at("params")) {
    std::string name = param.at("name");
    const Options::Value &value = options[name];
    if (name == "checkpoint") {
      folder = std::get<std::string>(value);
    } else if (name != "out") {
      std::ranges::replace(name, '_', '-');
      settings[name] = std::visit([](const auto &given) { return dump(given); }, value);
    }
  }
}

std::filesystem::path Checkpoints::path() const {
  return folder / formatted("training-{}.safetensors", trainings);
}

void Checkpoints::refuse(const std::string &difference) const {
  fail("{} is from a run {}; to start afresh, delete {} or give --checkpoint another folder",
       path().string(), difference, folder.string());
}

void Checkpoints::requireSameRun(const Json &record) const {
  if (record.at("digest") != digest)
    refuse("of another spec, or of another version of Winnow");
  for (const auto &[name, value] : settings)
    if (const std::string then = record.at("options").at(name); then != value)
      refuse(formatted("with --{} {}, not {}", name, then, value));

  // The clauses of a training may read files that this run has not come to.
  const Json &files = record.at("files");
  for (const auto &[file, fingerprint] : files.items())
    logInputLike(file, fingerprint);
  for (const auto &[file, fingerprint] : inputFingerprints())
    if (files.value(file, "") != fingerprint)
      refuse(
          formatted("on other data: {} {}", file, files.contains(file) ? "has changed" : "is new"));
}

std::int32_t Checkpoints::resume(Metrics &metrics) try {
  ++trainings;
  earlier.reset();
  if (folder.empty())
    return 0;
  // Now, because the files may change while the training runs.
  inputFingerprints();
  if (std::error_code ignored; !std::filesystem::exists(path(), ignored))
    return 0;

  logInput(path(), Identity::None);
  const std::string note = earlier.emplace(path().c_str()).note(recordKey);
  const Json record = Json::parse(nestsTooDeep(note) ? "" : note);
  requireSameRun(record);
  for (const auto &[name, curve] : record.at("curves").items())
    for (const Json &value : curve)
      metrics.extendCurve(name, value);
  return record.at("epochs");
} catch (const Json::exception &) {
  fail("{}: the file is not a checkpoint", path().string());
}

void Checkpoints::restore(WinnowContext &context, std::int32_t position, const Tensor &like,
                          Tensor &array) const {
  if (earlier)
    earlier->loadLike(context, nameAt(position), like, array);
}

bool Checkpoints::isDue(bool endsTraining) const {
  return !folder.empty() && (endsTraining || Clock::now() >= nextSave);
}

void Checkpoints::keep(const Tensor &array) {
  OutputColumn &column = state.emplace_back();
  column.name = nameAt(state.size() - 1);
  column.values.show(array.type(), array.shape(), array.data());
}

void Checkpoints::save(std::int32_t epochs, const Metrics &metrics, const TextStore &texts) {
  const Clock::time_point start = Clock::now();
  const Json record{{"epochs", epochs},
                    {"digest", digest},
                    {"options", settings},
                    {"files", inputFingerprints()},
                    {"curves", metrics.currentCurves()}};
  writeSafetensors(path(), std::exchange(state, {}), texts, {{recordKey, dump(record)}});
  const Clock::time_point end = Clock::now();
  nextSave = end + std::max<Clock::duration>(shortestInterval, workPerSave * (end - start));
}

} // namespace winnow::runtime
