#include "test/runtime/ProgramFixture.h"

#include "runtime/tables/ExampleAbi.h"

#include <zlib.h>

#include <numeric>

namespace winnow::runtime {
namespace {

using namespace std::string_literals;

template <typename T>
std::string bytesOf(const std::vector<T> &values, bool isBigEndian = false) {
  std::string bytes;
  for (const T &value : values) {
    bytes.append(reinterpret_cast<const char *>(&value), sizeof(T));
    if (isBigEndian)
      std::reverse(bytes.end() - sizeof(T), bytes.end());
  }
  return bytes;
}

std::string npy(const std::string &type, const std::string &shape, const std::string &data,
                const std::string &fortran = "False") {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': (" + shape + "), }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

class Readers : public ProgramCallTest {
protected:
  const char *save(const std::string &bytes) {
    path = folder / "data";
    std::ofstream(path, std::ios::binary) << bytes;
    return path.c_str();
  }
  std::string gzipped(const std::string &bytes) {
    gzFile file = gzopen(save(""), "wb");
    gzfwrite(bytes.data(), 1, bytes.size(), file);
    gzclose(file);
    return load(path);
  }

  WinnowStatus readMatrix(const std::string &bytes) {
    return winnow_read_matrix(context, save(bytes), WINNOW_F32, slots[0]);
  }
  WinnowStatus readIntegers(const std::string &bytes) {
    return winnow_read_integers(context, save(bytes), slots[0]);
  }
  /// The message, after the path that it must start with.
  std::string refusal(WinnowStatus status) {
    const std::string message = failure(status, WINNOW_BAD_DATA);
    EXPECT_THAT(message, testing::StartsWith(path + ": "));
    return message.substr(std::min(path.size() + 2, message.size()));
  }

  template <typename T>
  void checkType(const std::string &type, T last) {
    for (const bool isBigEndian : {false, true}) {
      const std::string data = bytesOf<T>({0, 1, last}, isBigEndian);
      const char *file = save(npy((isBigEndian ? ">" : "<") + type, "3,", data));
      ASSERT_OK(winnow_read_vector(context, file, WINNOW_F64, slots[0]));
      EXPECT_THAT(contents<double>(slots[0]), ElementsAre(0, 1, static_cast<double>(last))) << type;
    }
  }

  std::string path;
};

TEST_F(Readers, TakeEveryNumericType) {
  checkType<std::uint8_t>("b1", 1);
  checkType<std::uint8_t>("u1", 200);
  checkType<std::int8_t>("i1", -100);
  checkType<std::uint16_t>("u2", 60'000);
  checkType<std::int16_t>("i2", -30'000);
  checkType<std::uint32_t>("u4", 4'000'000'000);
  checkType<std::int32_t>("i4", -70'000);
  checkType<std::uint64_t>("u8", 1ULL << 63);
  checkType<std::int64_t>("i8", -(1LL << 40));
  checkType<float>("f4", 0.1F);
  checkType<double>("f8", 1e300);
  ASSERT_OK(readMatrix(npy("<f2", "3,", bytesOf<std::uint16_t>({0x3C00, 0xC100, 0x0001}))));
  EXPECT_THAT(contents<float>(slots[0]), ElementsAre(1, -2.5, 0x1p-24));
}

TEST_F(Readers, FlattenFortranOrderIntoRows) {
  ASSERT_OK(readMatrix(npy("|u1", "2, 2, 3", {0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11}, "True")));
  EXPECT_THAT(shapeOf(slots[0]), ElementsAre(2, 6));
  EXPECT_THAT(contents<float>(slots[0]), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST_F(Readers, TakeALongGzippedIdxFile) {
  std::vector<int> values(200'000);
  std::iota(values.begin(), values.end(), -5);
  const std::string file = "\0\0\x0C\2"s + bytesOf<int>({200'000, 1}, true) + bytesOf(values, true);
  ASSERT_OK(readIntegers(gzipped(file)));
  EXPECT_THAT(shapeOf(slots[0]), ElementsAre(200'000));
  EXPECT_EQ(contents<int>(slots[0]), values);
}

TEST_F(Readers, NameTheRowOfABadValue) {
  const std::string data = bytesOf<float>({1, notANumber, 3, 4});
  EXPECT_EQ(refusal(readMatrix(npy("<f4", "2, 2", data))),
            "row 0, column 1 holds NaN, which is not a finite number");
  EXPECT_THAT(refusal(readMatrix(npy("<f4", "2, 2", data, "True"))), HasSubstr("row 1, column 0"));
  EXPECT_EQ(refusal(readMatrix(npy("<f8", "1,", bytesOf<double>({1e300})))),
            "row 0 holds 1e+300, which does not fit in 32 bits");
  EXPECT_EQ(refusal(readIntegers(npy("<f4", "2,", bytesOf<float>({1, 2.5})))),
            "row 1 holds 2.5, which is not a whole number");
  EXPECT_EQ(refusal(readIntegers(npy("<i8", "1,", bytesOf<std::int64_t>({1LL << 31})))),
            "row 0 holds 2147483648, which does not fit in 32 bits");
}

TEST_F(Readers, RefuseTheWrongKindOfFile) {
  EXPECT_EQ(refusal(readMatrix("")), "the file is empty");
  EXPECT_EQ(refusal(readMatrix("\0a,b"s)), "the file is neither NPY nor IDX");
  EXPECT_THAT(refusal(readMatrix("PK\3\4")), HasSubstr("zip archive"));
  EXPECT_THAT(refusal(readMatrix(npy("<c8", "1,", "12345678"))), HasSubstr("`c8`"));
  EXPECT_THAT(refusal(readMatrix(npy("|u1", "", "1"))), HasSubstr("a single number"));
  EXPECT_THAT(refusal(readMatrix(npy("|u1", "-1,", "1"))), HasSubstr("malformed"));
  EXPECT_THAT(refusal(readMatrix(npy("|u1", "1,", "12"))), HasSubstr("goes on after"));
  EXPECT_THAT(refusal(readMatrix(npy("|u1", "99999999999, 99999999999", ""))),
              HasSubstr("too large"));
  EXPECT_THAT(refusal(readIntegers(npy("|u1", "1, 2", "12"))), HasSubstr("its shape is [1, 2]"));
}

TEST_F(Readers, RefuseWhatIsNoFile) {
  const auto read = [&](const std::filesystem::path &file) {
    return failure(winnow_read_integers(context, file.c_str(), slots[0]), WINNOW_BAD_DATA);
  };
  EXPECT_THAT(read(folder / "absent"), HasSubstr("absent: No such file or directory"));
  EXPECT_THAT(read(folder), HasSubstr("Is a directory"));
}

TEST_F(Readers, RefuseAFileCutAnywhere) {
  const std::string whole = npy("<i2", "3, 2", bytesOf<std::int16_t>({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(refusal(readMatrix(whole.substr(0, whole.size() - 3))),
            "the file is truncated: its shape is [3, 2], but it ends at row 2, column 0");
  for (const std::string &file : {whole, gzipped(whole)})
    for (std::size_t size = 0; size < file.size(); ++size)
      EXPECT_NE(refusal(readMatrix(file.substr(0, size))), "") << size;
}

TEST_F(Readers, RefuseAWrongChecksum) {
  std::string file = gzipped(npy("|u1", "2,", "12"));
  file[file.size() - 6] ^= 1;
  EXPECT_EQ(refusal(readMatrix(file)), "the compressed data is damaged");
}

} // namespace
} // namespace winnow::runtime
