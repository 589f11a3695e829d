// Any file is read, or refused as bad data. The first byte picks the reader.
#include "runtime/core/Context.h"
#include "runtime/files/OutputFile.h"
#include "runtime/program/Abi.h"
#include "runtime/program/Guarded.h"
#include "runtime/program/Program.h"
#include "runtime/streams/Abi.h"
#include "runtime/support/Elements.h"
#include "runtime/tables/Abi.h"
#include "runtime/tables/ExampleAbi.h"
#include "winnow/winnow.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace winnow::runtime {
namespace {

/// A name for the file at `path`, for readers that go by names. It is in the working folder.
std::filesystem::path linkTo(const std::filesystem::path &path, const char *name) {
  const std::filesystem::path folder = "links" / path.filename();
  std::error_code exists;
  std::filesystem::create_directories(folder, exists);
  std::filesystem::create_symlink(path, folder / name, exists);
  return folder / name;
}

WinnowStatus resume(const char *path, WinnowContext *c, const Tensor &like) {
  constexpr const char *manifest =
      R"({"name": "", "params": [{"name": "checkpoint", "type": "text"}]})";
  const std::string folder = linkTo(path, "training-1.safetensors").parent_path();
  c->program->options.parse(manifest, 3, std::array{"", "--checkpoint", folder.c_str()}.data());
  return guarded(c, [&](Program &program) {
    program.checkpoints.configure(manifest, program.options);
    program.checkpoints.resume(program.metrics);
    Tensor restored;
    program.checkpoints.restore(*c, 0, like, restored);
    std::ignore = program.page.text(program.options, program.metrics);
  });
}

WinnowStatus read(int reader, const char *path, WinnowContext *c) {
  std::array<Tensor, 7> t;
  Tensor none;
  Tensor names;
  TextStore &texts = c->program->texts;
  assign(*c, none, {});
  assign(*c, names, std::array{texts.intern("a"), texts.intern("b")});
  switch (reader % 20) {
  case 0:
    return winnow_read_matrix(c, path, WINNOW_F32, t.data());
  case 1:
    return winnow_read_label_file(c, path, &none, t.data());
  case 2:
    return winnow_read_vote_file(c, path, "", &none, &none, t.data(), &t[1], &t[2], &t[3], &t[4],
                                 &t[5], &t[6]);
  case 3:
    return winnow_read_vote_file(c, path, "0", &names, &names, t.data(), &t[1], &t[2], &t[3], &t[4],
                                 &t[5], &t[6]);
  case 4:
    return winnow_read_gold_file(c, path, "", &names, &names, t.data());
  case 5:
    return winnow_read_ballot_list(c, path, t.data(), &t[1], &t[2], &t[3], &t[4]);
  case 6:
    return winnow_read_real_grid(c, path, t.data(), &t[1], &t[2]);
  case 7:
    return winnow_read_whole_grid(c, path, t.data(), &t[1], &t[2]);
  case 8:
    return winnow_read_true_values(c, path, &names, 2, t.data());
  case 9:
    return winnow_read_conllu(c, path, &none, t.data(), &t[1], &t[2], &t[3]);
  case 10:
    return winnow_read_edge_file(c, path, &none, t.data(), &t[1], &t[2], &t[3]);
  case 11:
    return winnow_read_distance_file(c, path, t.data(), &t[1]);
  case 12:
    assign(*c, names, std::array{texts.intern(path)});
    return winnow_read_triple_files(c, &names, t.data(), &t[1], &t[2], &t[3]);
  case 13:
    return winnow_saved_reals(c, path, "a", 1, t.data()) ? winnow_load_texts(c, path, "b", t.data())
                                                         : WINNOW_OK;
  case 14:
    return winnow_read_example_files(c, path, "", &none, &none, WINNOW_F32, t.data(), &t[1], &t[2],
                                     &t[3], &t[4]);
  case 15:
    return winnow_read_matrix(c, linkTo(path, "a.npz").c_str(), WINNOW_F32, t.data());
  case 16:
    return resume(path, c, names);
  case 17: {
    std::int32_t first = 0;
    std::int32_t rows = 0;
    return winnow_read_columns(c, path, &names, &first, &rows);
  }
  case 18:
    if (const WinnowStatus status = winnow_list_parts(c, path, 1, 1, t.data()))
      return status;
    return winnow_survey_votes(c, t.data(), "", &none, &t[1], &t[2]);
  default:
    return winnow_read_prediction_files(c, path, path, WINNOW_F32, t.data(), &t[1], &t[2], &t[3]);
  }
}

void readOrRefuse(std::string_view input) {
  static const int file = memfd_create("fuzzed", 0);
  if (ftruncate(file, 0) != 0 || lseek(file, 0, SEEK_SET) != 0 || !writeAll(file, input.substr(1)))
    std::abort();
  Program program;
  const Context context;
  context.get()->program = &program;
  const WinnowStatus status =
      read(input.front() & 0xFF, std::format("/proc/self/fd/{}", file).c_str(), context.get());
  if (status != WINNOW_OK && status != WINNOW_BAD_DATA)
    context.check(status);
}

} // namespace
} // namespace winnow::runtime

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *bytes, std::size_t size) {
  if (size > 0)
    winnow::runtime::readOrRefuse({reinterpret_cast<const char *>(bytes), size});
  return 0;
}
