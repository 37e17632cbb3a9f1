#include "earshot/extract/enrolment.hpp"

#include <fstream>

#include "core/dsp/downmix.hpp"
#include "core/io/file_errors.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"
#include "extract/model.hpp"

namespace earshot::extract {
namespace {

constexpr const char* kProfileFormat = "earshot-voice-profile";
constexpr int kProfileVersion = 1;

/// A safetensors file starts with a short length and then JSON, which no audio format does.
bool is_profile(const std::filesystem::path& path) {
  std::string start(10, ' ');
  if (std::error_code no; std::filesystem::is_regular_file(path, no))
    std::ifstream(path).read(start.data(), std::ssize(start));
  return start.ends_with(std::string_view("\0\0\0\0{\"", 6));
}

std::vector<Audio> read_profile(const std::filesystem::path& path) {
  const nn::WeightFile file = nn::WeightFile::read(path);
  file.expect_format(kProfileFormat, kProfileVersion);
  std::vector<Audio> enrolments;
  for (const auto& [name, samples] : file.tensors)
    enrolments.push_back({{kRateHz, 1}, {samples.data(), samples.data() + samples.size()}});
  return enrolments;
}

Audio read_range(const std::filesystem::path& path, TimeRange range) {
  AudioReader reader(path);
  const AudioFormat format = reader.format();
  Audio enrolment{.format = {format.sample_rate_hz, 1}};
  std::vector<float> buffer(4096UL * format.channels);
  Downmix downmix(format);
  std::span<const float> mono;
  double position = 0;
  const auto offset_of = [&](double time_s) {
    return static_cast<std::size_t>(std::clamp(std::round(time_s * format.sample_rate_hz) - position, 0.0,
                                               static_cast<double>(mono.size())));
  };
  while (position < range.end_s * format.sample_rate_hz) {
    mono = downmix(reader.read(buffer));
    if (mono.empty()) break;
    append_to(enrolment.samples)(mono.first(offset_of(range.end_s)).subspan(offset_of(range.start_s)));
    check_enrolment_length(enrolment.seconds());
    position += static_cast<double>(mono.size());
  }
  if (range.start_s > 0 && enrolment.samples.empty())
    fail("it lasts ", position / format.sample_rate_hz, " s, and the range starts at ", range.start_s, " s");
  return enrolment;
}

}  // namespace

std::vector<Audio> read_enrolments(const std::filesystem::path& path, TimeRange range) {
  const bool runs_forward = range.start_s >= 0 && range.end_s > range.start_s;
  if (!runs_forward)
    fail("the range runs from ", range.start_s, " to ", range.end_s, " s; it must run forward");
  return naming(path, [&] {
    if (!is_profile(path)) return std::vector{read_range(path, range)};
    if (range.start_s > 0 || std::isfinite(range.end_s))
      fail("it is a voice profile, which has no time range");
    return read_profile(path);
  });
}

void write_profile(const std::filesystem::path& path, std::span<const Audio> enrolments) {
  const Voice checked(enrolments);
  nn::WeightFile file;
  file.set_format(kProfileFormat, kProfileVersion);
  for (const Audio& enrolment : enrolments) {
    const std::vector<float> samples = to_mono(enrolment, kRateHz);
    // The numbers have one width, so that the names sort in order.
    file.tensors["recording" + std::to_string(1000000 + file.tensors.size()).substr(1)] =
        as_array(samples).transpose();
  }
  write_file(path, file.serialize(nn::Precision::kSingle), Access::kPrivate);
}

}  // namespace earshot::extract
