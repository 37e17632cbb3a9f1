#include "nn/weight_file.hpp"

#include "earshot/core/files.hpp"
#include "support/support.hpp"

namespace earshot::nn {
namespace {

WeightFile example() {
  WeightFile file{.tensors = {{"a", Matrix::Random(3, 5)}, {"b", Matrix::Random(1, 7)}}};
  file.set_format("example", 2);
  return file;
}

TEST(WeightFile, ComesBackInEitherPrecision) {
  const WeightFile file = example();
  EXPECT_TRUE(WeightFile::parse(file.serialize(Precision::kSingle)).tensors == file.tensors);
  WeightFile half = WeightFile::parse(file.serialize(Precision::kHalf));
  EXPECT_EQ(half.metadata, file.metadata);
  EXPECT_TRUE(half.take("a", 3, 5).isApprox(file.tensors.at("a"), 1e-3F));
}

TEST(WeightFile, NamesAWrongFormatVersionOrShape) {
  WeightFile file = example();
  EXPECT_THAT([&] { file.expect_format("other", 2); }, FailsWith("it is an example file"));
  EXPECT_THAT([&] { file.expect_format("example", 1); }, FailsWith("upgrade"));
  EXPECT_THAT([&] { file.take("a", 5, 3); }, FailsWith("is 3 by 5"));
  EXPECT_THAT([&] { file.take("c", 1, 1); }, FailsWith("lacks tensor c"));
}

TEST(WeightFile, IsRefusedWhereverItIsCut) {
  const std::string bytes = example().serialize(Precision::kHalf);
  for (std::size_t length = 0; length < bytes.size(); ++length)
    EXPECT_THROW(WeightFile::parse(bytes.substr(0, length)), Error) << length;
}

using WeightFileOnDisk = InScratchFolder;

TEST_F(WeightFileOnDisk, IsRefusedWithOneBitChanged) {
  std::string bytes = example().serialize(Precision::kHalf);
  write_file("whole", bytes);
  EXPECT_EQ(WeightFile::read("whole").tensors.size(), 2U);
  bytes[bytes.size() - 2] ^= 1;
  write_file("changed", bytes);
  EXPECT_THAT([] { WeightFile::read("changed"); }, FailsWith("changed: it is damaged"));
}

TEST(WeightFile, IsRefusedWithNan) {
  WeightFile file = example();
  file.tensors.at("b")(0, 3) = NAN;
  EXPECT_THAT([&] { WeightFile::parse(file.serialize(Precision::kHalf)); }, FailsWith("tensor b holds NaN"));
}

}  // namespace
}  // namespace earshot::nn
