#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <span>

#include "demo/scenes.hpp"
#include "earshot/core/error.hpp"

namespace earshot {

namespace fs = std::filesystem;
using scenes::excerpt;
using scenes::speech;
using scenes::Talker;
using testing::HasSubstr;

/// Runs each test in an empty folder of its own.
class InScratchFolder : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// The relative paths of all files under `folder`, hidden ones too, sorted.
  static std::vector<std::string> files_in(const fs::path& folder);

 private:
  fs::path previous_ = fs::current_path();
};

/// Matches a function that throws an `Error` with `words` in its message.
inline auto FailsWith(const std::string& words) { return testing::ThrowsMessage<Error>(HasSubstr(words)); }

Audio tone(AudioFormat format, double frequency_hz, double seconds, float amplitude = 0.5F);

/// Infinite if the lengths differ or a sample is NaN.
float max_difference(std::span<const float> first, std::span<const float> second);

double level_db(std::span<const float> samples, std::span<const float> reference);

/// One channel of `audio`.
Audio channel_of(const Audio& audio, int channel);

/// Cuts `audio` into blocks of random lengths, some empty.
std::vector<std::span<const float>> random_blocks(const Audio& audio, std::mt19937& random);

}  // namespace earshot
