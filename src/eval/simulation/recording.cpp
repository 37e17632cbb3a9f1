#include "eval/simulation/recording.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <tuple>
#include <utility>

#include "core/arrays.hpp"
#include "core/io/scratch_file.hpp"
#include "core/parallel/parallel.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/eval/mixing.hpp"

namespace earshot::eval {
namespace {

constexpr float kFullScale = 32767;

void append_levelled(Samples samples, std::vector<std::int16_t>& stored) {
  set_rms(samples, kSpeechLevel);
  std::ranges::transform(samples, std::back_inserter(stored), [](float sample) {
    return static_cast<std::int16_t>(std::lrint(std::clamp(sample, -1.F, 1.F) * kFullScale));
  });
}

/// The mapping outlives the file's name.
std::shared_ptr<const std::int16_t> mapped(std::FILE* file, std::size_t samples) {
  const std::size_t bytes = samples * sizeof(std::int16_t);
  if (bytes == 0) return {};
  void* start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(file), 0);
  if (start == MAP_FAILED) fail("cannot map the decoded corpus: ", system_reason());
  return {static_cast<const std::int16_t*>(start),
          [start, bytes](const std::int16_t*) { munmap(start, bytes); }};
}

}  // namespace

Recording::Recording(Samples samples) : size_(samples.size()) {
  const auto stored = std::make_shared<std::vector<std::int16_t>>();
  append_levelled(std::move(samples), *stored);
  samples_ = {stored, stored->data()};
}

Samples Recording::stored(std::size_t start, std::size_t length) const {
  Samples samples(length);
  for (std::span<float> rest = samples; !rest.empty(); start = 0) {
    start %= size();
    const std::size_t count = std::min(rest.size(), size() - start);
    as_array(rest.first(count)) =
        as_array(std::span(samples_.get() + start, count)).cast<float>() / kFullScale;
    rest = rest.subspan(count);
  }
  return samples;
}

Samples Recording::excerpt(std::size_t start, std::size_t length, int speed_percent) const {
  const int played_hz = rate_hz_ * speed_percent / 100;
  const Audio played{.format = {played_hz, 1}, .samples = stored(start, length * played_hz / kRateHz + 1)};
  Samples samples = resample(played, kRateHz).samples;
  samples.resize(length);
  return samples;
}

std::vector<Recording> decode_recordings(std::span<const std::vector<std::filesystem::path>> groups,
                                         const std::function<Samples(Audio)>& prepare, const Warn& warn,
                                         int max_rate_hz) {
  const ScratchFile scratch;
  const File file(std::fopen(scratch.path().c_str(), "w+be"));
  const auto check = [&](bool succeeded) {
    if (!succeeded) fail(scratch.path().string(), ": cannot hold the decoded corpus: ", system_reason());
  };
  check(file != nullptr);
  std::vector<std::tuple<std::size_t, std::size_t, int>> places(groups.size());
  std::size_t written = 0;
  std::mutex mutex;
  in_parallel(groups.size(), [&](std::size_t group) {
    std::vector<std::int16_t> stored;
    int rate_hz = kRateHz;
    for (const std::filesystem::path& path : groups[group]) {
      try {
        const Audio audio = read_audio(path);
        if (stored.empty()) rate_hz = std::clamp(audio.format.sample_rate_hz, kRateHz, max_rate_hz);
        append_levelled(prepare({{rate_hz, 1}, to_mono(audio, rate_hz)}), stored);
      } catch (const Error& error) {
        if (!warn) throw;
        const std::scoped_lock lock(mutex);
        warn(std::string("skipped ") + error.what());
      }
    }
    if (stored.empty()) return;
    const std::scoped_lock lock(mutex);
    check(std::fwrite(stored.data(), sizeof(std::int16_t), stored.size(), file.get()) == stored.size());
    places[group] = {std::exchange(written, written + stored.size()), stored.size(), rate_hz};
  });
  check(std::fflush(file.get()) == 0);
  const std::shared_ptr<const std::int16_t> all = mapped(file.get(), written);
  std::vector<Recording> recordings;
  recordings.reserve(places.size());
  for (const auto& [first, size, rate_hz] : places)
    recordings.emplace_back(std::shared_ptr<const std::int16_t>(all, all.get() + first), size, rate_hz);
  return recordings;
}

}  // namespace earshot::eval
