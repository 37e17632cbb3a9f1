#include "pipeline/channels/own_channel.hpp"

#include "core/dsp/trimmed_sink.hpp"
#include "core/parallel/denormals.hpp"

namespace earshot::pipeline {
namespace {

using Eigen::Index;

/// What a room keeps of a sound's power from one frame to the next.
constexpr float kRing = 0.4F;

Eigen::ArrayXf subtraction_gains(const Eigen::ArrayXcf& heard, const Eigen::ArrayXf& unwanted) {
  return (1 - unwanted / (heard.abs2() + 1e-30F)).max(0);
}

class Canceller {
 public:
  Canceller(const Bleed& bleed, Index own, float gate)
      : bleed_(bleed),
        own_(own),
        gate_(gate),
        people_(bleed.shape().bins(), std::ssize(bleed.channels())),
        heard_ring_(Eigen::ArrayXXf::Zero(bleed.shape().bins(), std::ssize(bleed.channels()))),
        people_ring_(heard_ring_) {}

  Eigen::ArrayXcf operator()(const Eigen::ArrayXXcf& frame) {
    // The other channels hold this one's bleed too, which must not come back.
    heard_ring_ = frame.abs2().max(kRing * heard_ring_);
    Eigen::ArrayXXcf people = frame;
    for (Index other = 0; other < frame.cols(); ++other)
      people.col(other) *=
          subtraction_gains(frame.col(other), expected(heard_ring_, other, &Bleed::Path::power));
    people_ring_ = people.abs2().max(kRing * people_ring_);
    people_.push(std::move(people));

    Eigen::ArrayXcf left = frame.col(own_);
    for (Index other = 0; other < frame.cols(); ++other) {
      const Eigen::ArrayXXcf& filter = bleed_.path(other, own_).filter;
      for (Index tap = 0; other != own_ && tap < filter.cols(); ++tap)
        left.head(filter.rows()) -= filter.col(tap) * people_[tap].col(other).head(filter.rows());
    }
    left *= subtraction_gains(left, expected(people_ring_, own_, &Bleed::Path::residual));
    if (left.abs2().sum() < gate_ * expected(heard_ring_, own_, &Bleed::Path::power).sum()) left.setZero();
    return left;
  }

 private:
  /// The power in one channel from these powers of the others.
  [[nodiscard]] Eigen::ArrayXf expected(const Eigen::ArrayXXf& powers, Index into,
                                        Eigen::ArrayXf Bleed::Path::* share) const {
    Eigen::ArrayXf sum = Eigen::ArrayXf::Zero(powers.rows());
    for (Index from = 0; from < powers.cols(); ++from) {
      if (from != into) sum += bleed_.path(from, into).*share * powers.col(from);
    }
    return sum;
  }

  const Bleed& bleed_;
  Index own_;
  float gate_;
  FrameHistory people_;  ///< Each channel's own person, roughly.
  Eigen::ArrayXXf heard_ring_;
  Eigen::ArrayXXf people_ring_;
};

}  // namespace

/// One reading from the start.
class OwnChannel::Pass {
 public:
  Pass(AudioSource& recording, const Bleed& bleed, std::size_t own, float gate)
      : recording_(recording),
        bleed_(bleed),
        canceller_(bleed, static_cast<Index>(own), gate),
        analyzer_(bleed.shape(), recording.format().channels),
        synthesizer_(bleed.shape(), 1),
        aligned_(append_to(ready_), bleed.shape().delay()),
        block_(4096UL * recording.format().channels) {
    recording.rewind();
  }

  std::span<float> read(std::span<float> buffer) {
    while (ready_.size() < buffer.size() && !has_ended_) advance();
    const auto count = static_cast<std::ptrdiff_t>(std::min(buffer.size(), ready_.size()));
    std::copy_n(ready_.begin(), count, buffer.begin());
    ready_.erase(ready_.begin(), ready_.begin() + count);
    return buffer.first(count);
  }

 private:
  void advance() {
    const auto on_frame = [&](Spectrum spectrum) {
      const FlushDenormals flush;
      const Eigen::ArrayXcf own = canceller_(columns_of(spectrum, bleed_.shape().bins(), bleed_.channels()));
      aligned_(synthesizer_.push(as_span(own)));
    };
    const std::span<const float> samples = recording_.read(block_);
    frames_ += std::ssize(samples) / recording_.format().channels;
    analyzer_.push(samples, on_frame);
    has_ended_ = samples.empty();
    if (!has_ended_) return;
    aligned_.end_at(frames_);
    analyzer_.finish(on_frame);
  }

  AudioSource& recording_;
  const Bleed& bleed_;
  Canceller canceller_;
  StftAnalyzer analyzer_;
  StftSynthesizer synthesizer_;
  std::vector<float> ready_;
  TrimmedSink aligned_;
  std::vector<float> block_;
  std::int64_t frames_ = 0;
  bool has_ended_ = false;
};

OwnChannel::OwnChannel(AudioSource& recording, const Bleed& bleed, std::size_t own, float gate)
    : recording_(recording),
      bleed_(bleed),
      own_(own),
      gate_(gate),
      pass_(std::make_unique<Pass>(recording, bleed, own, gate)) {}

OwnChannel::~OwnChannel() = default;

std::span<float> OwnChannel::read(std::span<float> buffer) { return pass_->read(buffer); }

void OwnChannel::rewind() { pass_ = std::make_unique<Pass>(recording_, bleed_, own_, gate_); }

}  // namespace earshot::pipeline
