#include "pipeline/channels/layout.hpp"

#include <numeric>

#include "core/dsp/downmix.hpp"
#include "core/io/block_reader.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::pipeline {
namespace {

using Eigen::Index;

constexpr double kBlockS = 0.25;

/// Two channels have a person each if each leads the other at times, by this much at least, and if the two
/// leads add up to the second. Panning and arrays give less.
constexpr float kLeadDb = 3;
constexpr float kContrastDb = 16;
/// That takes so much speech, and so large a share of it, from each.
constexpr double kEvidenceS = 1;
constexpr double kEvidenceShare = 0.01;
/// With less of the speech led by one of them, someone has no channel of their own.
constexpr double kLedShare = 0.8;

/// Speech is spatial if, in this share of its louder blocks, this much of the energy comes from another
/// direction than usual. Noise, music beds and codecs give far less.
constexpr double kSpatialShare = 0.08;
constexpr float kTurnedEnergy = 0.01F;

/// A block of speech, with its bass taken down.
struct Block {
  Eigen::ArrayXf energies;
  /// Each channel as the mix times a gain (column 0), plus the mix's slope times a delay (column 1).
  Eigen::ArrayX2f fit;
  Eigen::Array2f basis_energies;
  bool is_overlap = false;
};

Block describe(std::span<const float> interleaved, std::span<const float> mono, AudioFormat format) {
  const Index lag = format.sample_rate_hz / kMinSampleRateHz;
  const Index rows = std::ssize(mono) / lag;
  const auto differenced = [&](std::span<const float> samples, Index channels) -> Eigen::MatrixXf {
    const Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> some(samples.data(), rows, channels,
                                                                 {lag * channels});
    return some.bottomRows(rows - 1) - some.topRows(rows - 1);
  };
  const Eigen::MatrixXf channels = differenced(interleaved, format.channels).middleRows(1, rows - 3);
  const Eigen::VectorXf mix = differenced(mono, 1);
  Eigen::MatrixX2f basis(rows - 3, 2);
  basis << mix.segment(1, rows - 3), mix.tail(rows - 3) - mix.head(rows - 3);
  const Eigen::Array2f basis_energies = basis.colwise().squaredNorm().array() + 1e-20F;
  return {channels.colwise().squaredNorm().array() + 1e-20F,
          channels.transpose().lazyProduct(basis).array().rowwise() / basis_energies.transpose(),
          basis_energies};
}

/// A recording's mix, which describes each block of the channels as it passes. So one reading serves both.
class DescribedMix final : public AudioSource {
 public:
  explicit DescribedMix(AudioSource& recording)
      : recording_(recording),
        block_frames_(static_cast<std::size_t>(kBlockS * recording.format().sample_rate_hz)),
        downmix_(recording.format()) {}

  [[nodiscard]] AudioFormat format() const override { return {recording_.format().sample_rate_hz, 1}; }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return recording_.frames(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return recording_.expected_frames();
  }

  std::span<float> read(std::span<float> buffer) override {
    if (ready_.empty() && reader_) {
      const std::span<const float> samples =
          reader_->fill(samples_, 0, block_frames_ * recording_.format().channels);
      ready_ = downmix_(samples);
      if (ready_.size() == block_frames_) blocks_.push_back(describe(samples, ready_, recording_.format()));
    }
    const std::size_t count = std::min(buffer.size(), ready_.size());
    std::copy_n(ready_.begin(), count, buffer.begin());
    ready_ = ready_.subspan(count);
    return buffer.first(count);
  }

  void rewind() override {
    recording_.rewind();
    reader_.emplace(recording_, no_progress_);
    ready_ = {};
    blocks_.clear();
  }

  /// After it has been read.
  std::vector<Block> blocks_of_speech(const speaker::Activity& activity) {
    const double block_s = static_cast<double>(block_frames_) / format().sample_rate_hz;
    std::vector<Block> speech;
    for (double end_s = 0; Block & block : blocks_) {
      end_s += block_s;
      block.is_overlap = seconds_within(activity.overlap, end_s - block_s, end_s) > 0;
      if (seconds_within(activity.speech, end_s - block_s, end_s) >= 0.9 * block_s)
        speech.push_back(std::move(block));
    }
    return speech;
  }

 private:
  AudioSource& recording_;
  std::size_t block_frames_;
  Downmix downmix_;
  Progress no_progress_;
  std::optional<BlockReader> reader_;
  std::vector<float> samples_;
  std::span<const float> ready_;
  std::vector<Block> blocks_;
};

/// The value of `function` that has `rank` blocks below it.
template <class Function>
float ranked(const std::vector<Block>& blocks, std::size_t rank, const Function& function) {
  std::vector<float> values(blocks.size());
  std::ranges::transform(blocks, values.begin(), function);
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

float lead_db(const Block& block, int channel, int other) {
  return 10 * std::log10(block.energies[channel] / block.energies[other]);
}

/// From the loudest channel on, each that is apart from all before it.
std::vector<int> personal_channels(const std::vector<Block>& blocks) {
  const auto evidence = static_cast<std::size_t>(
      std::max(kEvidenceS / kBlockS, kEvidenceShare * static_cast<double>(blocks.size())));
  if (blocks.size() < 2 * evidence) return {};
  const auto best_lead_db = [&](int channel, int other) {
    return ranked(blocks, blocks.size() - evidence,
                  [&](const Block& block) { return lead_db(block, channel, other); });
  };
  Eigen::ArrayXf energies = 0 * blocks.front().energies;
  for (const Block& block : blocks) energies += block.energies;
  std::vector<int> by_energy(energies.size());
  std::iota(by_energy.begin(), by_energy.end(), 0);
  std::ranges::stable_sort(by_energy, std::greater(), [&](int channel) { return energies[channel]; });
  std::vector<int> personal;
  for (const int channel : by_energy) {
    const auto is_apart = [&](int other) {
      const float own_db = best_lead_db(channel, other);
      const float others_db = best_lead_db(other, channel);
      return std::min(own_db, others_db) >= kLeadDb && own_db + others_db >= kContrastDb;
    };
    if (std::ssize(personal) < diarize::kMaxSpeakers && std::ranges::all_of(personal, is_apart))
      personal.push_back(channel);
  }
  const auto is_led = [&](const Block& block) {
    const int leader = std::ranges::max(personal, {}, [&](int channel) { return block.energies[channel]; });
    return std::ranges::all_of(
        personal, [&](int other) { return other == leader || lead_db(block, leader, other) >= kLeadDb; });
  };
  if (personal.size() < 2 || static_cast<double>(std::ranges::count_if(blocks, is_led)) <
                                 kLedShare * static_cast<double>(blocks.size()))
    return {};
  std::ranges::sort(personal);
  return personal;
}

bool is_spatial(std::vector<Block> blocks) {
  const auto energy_of = [](const Block& block) { return block.energies.sum(); };
  const float middle = ranked(blocks, blocks.size() / 2, energy_of);
  std::erase_if(blocks, [&](const Block& block) { return energy_of(block) < middle; });
  Eigen::ArrayX2f usual = blocks.front().fit;
  for (Index entry = 0; entry < usual.size(); ++entry)
    usual(entry) = ranked(blocks, blocks.size() / 2, [&](const Block& block) { return block.fit(entry); });
  const auto is_turned = [&](const Block& block) {
    return ((block.fit - usual).square().colwise().sum().transpose() * block.basis_energies).sum() >
           kTurnedEnergy * energy_of(block);
  };
  return static_cast<double>(std::ranges::count_if(blocks, is_turned)) >=
         kSpatialShare * static_cast<double>(blocks.size());
}

}  // namespace

double seconds_within(const std::vector<speaker::Interval>& intervals, double start_s, double end_s) {
  double seconds = 0;
  for (auto next = std::ranges::upper_bound(intervals, start_s, {}, &speaker::Interval::end_s);
       next != intervals.end() && next->start_s < end_s; ++next)
    seconds += std::min(next->end_s, end_s) - std::max(next->start_s, start_s);
  return seconds;
}

ChannelLayout layout_of(AudioSource& recording, int threads, const Progress& progress) {
  if (recording.format().checked().channels == 1) return {};
  DescribedMix mix(recording);
  ChannelLayout layout{speaker::detect_speech(mix, {.fast = true, .threads = threads}, progress)};
  std::vector<Block> blocks = mix.blocks_of_speech(layout.activity);
  if (blocks.empty()) return layout;
  layout.is_spatial = is_spatial(blocks);
  std::erase_if(blocks, [](const Block& block) { return block.is_overlap; });
  layout.personal = personal_channels(blocks);
  return layout;
}

}  // namespace earshot::pipeline
