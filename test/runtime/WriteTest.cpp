#include "test/runtime/ProgramFixture.h"

#include <cmath>
#include <csignal>
#include <iterator>

#include <sys/resource.h>

namespace winnow::runtime {
namespace {

using namespace std::string_literals;

class Writers : public ProgramCallTest {
protected:
  /// Every column passes through the same slot.
  template <typename T>
  void add(const char *name, const std::vector<T> &values, const std::vector<int> &shape = {}) {
    ASSERT_OK(winnow_add_column(context, name, fill(0, values, shape)));
  }
  WinnowStatus write(const char *name) {
    return winnow_write_table(context, (folder / name).c_str());
  }
  std::string refusal(const char *name) { return failure(write(name), WINNOW_BAD_DATA); }
};

TEST_F(Writers, LayOutCsvInNewFolders) {
  add<int>("row", {0, -1});
  add<float>("p", {0.1F, 2, 1e-30F, -0.5F}, {2, 2});
  add<std::uint8_t>("a \"b\", c", {1, 0});
  ASSERT_OK(write("new/deep/table.csv"));
  EXPECT_EQ(load(folder / "new/deep/table.csv"),
            "row,p_0,p_1,\"a \"\"b\"\", c\"\n0,0.1,2,1\n-1,1e-30,-0.5,0\n");
}

TEST_F(Writers, RoundTripNumbersThroughCsv) {
  std::mt19937 random = seeded(1);
  std::vector<double> values(1000);
  for (double &value : values)
    value = std::ldexp(std::normal_distribution()(random), static_cast<int>(random() % 1800) - 900);
  add("x", values);
  ASSERT_OK(write("x.csv"));
  std::istringstream text(load(folder / "x.csv").substr(2));
  EXPECT_EQ(std::vector<double>(std::istream_iterator<double>(text), {}), values);
}

TEST_F(Writers, LayOutNpy) {
  add<int>("x", {1, 258}, {1, 2});
  ASSERT_OK(write("x.npy"));
  std::string header = "\x93NUMPY\1\0\x76\0"s;
  header += "{'descr': '<i4', 'fortran_order': False, 'shape': (1,2,), }";
  header.resize(127, ' ');
  EXPECT_EQ(load(folder / "x.npy"), header + "\n\1\0\0\0\2\1\0\0"s);
}

TEST_F(Writers, RefuseTablesThatDoNotFit) {
  const auto addUneven = [&] {
    add<int>("a", {1, 2});
    add<int>("b", {1, 2, 3});
  };
  addUneven();
  EXPECT_THAT(refusal("x.csv"), HasSubstr("column `a` has 2 rows, but column `b` has 3"));
  addUneven();
  EXPECT_THAT(refusal("x.npy"), HasSubstr("one array, not 2"));
  EXPECT_THAT(refusal("x.txt"),
              HasSubstr("x.txt: the name must end in .csv, .npy or .safetensors"));
  EXPECT_TRUE(std::filesystem::is_empty(folder));
}

TEST_F(Writers, LeaveTheEarlierFileWholeWhenSpaceRunsOut) {
  add<int>("x", {1});
  ASSERT_OK(write("x.csv"));
  EXPECT_THAT(refusal("x.csv/y.csv"), HasSubstr("Not a directory"));

  add("x", std::vector<int>(1000));
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  const WinnowStatus status = write("x.csv");
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_THAT(failure(status, WINNOW_BAD_DATA), HasSubstr("x.csv: File too large"));
  EXPECT_EQ(load(folder / "x.csv"), "x\n1\n");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

} // namespace
} // namespace winnow::runtime
