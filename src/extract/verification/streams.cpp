#include "extract/verification/streams.hpp"

#include <algorithm>

#include "core/io/mono_source.hpp"
#include "extract/separation/clip.hpp"
#include "extract/verification/trial.hpp"
#include "speaker/embedding/windows.hpp"

namespace earshot::extract {
namespace {

using Eigen::Index;
using speaker::Frames;
using speaker::kFrameS;
using speaker::kFrameSamples;

/// What the extractor hears on each side of the windows.
constexpr Index kContextFrames = 75;
/// A stream is not heard this far below the mixture's level in a window, and is fully heard 10 dB above that.
constexpr float kInaudibleDb = -22;
/// A stream that is heard for less in a window is not embedded.
constexpr float kMinHeardS = 0.1F;

/// The two streams in one window.
struct Heard {
  Frames frames;
  std::array<Eigen::ArrayXf, kStreams> activity;  ///< In each frame.
  std::vector<Trial> trials;
};

Eigen::ArrayXf frame_powers(std::span<const float> samples) {
  const Matrix frames =
      Eigen::Map<const Matrix>(samples.data(), std::ssize(samples) / kFrameSamples, kFrameSamples);
  return frames.rowwise().squaredNorm();
}

Heard hear(Frames frames, std::array<std::span<const float>, kStreams> streams, const Voice::Impl& enrolled) {
  const std::array powers{frame_powers(streams[0]), frame_powers(streams[1])};
  const float level = powers[0].mean() + powers[1].mean() + 1e-20F;
  Heard heard{frames};
  for (int stream = 0; stream < kStreams; ++stream) {
    heard.activity.at(stream) =
        ((powers.at(stream) / level + 1e-9F).log10() - kInaudibleDb / 10).max(0).min(1);
    Trial& trial = heard.trials.emplace_back(enrolled);
    const float seconds = heard.activity.at(stream).sum() * static_cast<float>(kFrameS);
    if (seconds >= kMinHeardS)
      trial.add(enrolled.model.speaker_model().impl().encoder().embed(streams.at(stream)), seconds);
  }
  return heard;
}

/// Those of `windows` that start in the middle of a clip.
std::vector<Heard> hear_clip(const Clip& clip, std::span<const speaker::Window> windows,
                             const Voice::Impl& enrolled, const Voice::Impl& steering) {
  const Index offset = clip.start / kFrameSamples;
  const auto first_from = [&](std::size_t sample) {
    return std::ranges::lower_bound(windows, offset + static_cast<Index>(sample / kFrameSamples), {},
                                    [](const speaker::Window& window) { return window.frames.first; });
  };
  const Index all = (std::ssize(clip.samples) + kFrameSamples - 1) / kFrameSamples;
  std::vector<Heard> heard;
  for (auto window = first_from(clip.lead), end = first_from(clip.lead + clip.kept); window != end;) {
    auto last = window;
    while (last + 1 != end && (last + 1)->frames.first <= last->frames.end + kContextFrames) ++last;
    const Frames part =
        Frames{window->frames.first - offset, last->frames.end - offset}.widened(kContextFrames, all);
    std::vector<float> rest =
        without_offset(padded_part(clip.samples, part.first * kFrameSamples, part.count() * kFrameSamples));
    const std::vector<float> result = first_pass(rest, steering);
    as_array(rest) -= as_array(result);
    for (; window <= last; ++window) {
      const auto cut = [&](std::span<const float> stream) {
        return stream.subspan((window->frames.first - offset - part.first) * kFrameSamples,
                              window->frames.count() * kFrameSamples);
      };
      heard.push_back(hear(window->frames, {cut(result), cut(rest)}, enrolled));
    }
  }
  return heard;
}

/// Where windows overlap, each counts most in its middle.
void add_evidence(const Heard& window, std::span<float> weights, std::span<Evidence> evidence) {
  const std::array log_odds{window.trials[0].log_odds(), window.trials[1].log_odds()};
  for (auto [frame, end] = window.frames; frame < end; ++frame) {
    const Index offset = frame - window.frames.first;
    const auto weight = static_cast<float>(std::min(offset + 1, end - frame));
    weights[frame] += weight;
    const float share = weight / weights[frame];
    Evidence& of = evidence[frame];
    for (int stream = 0; stream < kStreams; ++stream) {
      of.log_odds.at(stream) = std::lerp(of.log_odds.at(stream), log_odds.at(stream), share);
      of.activity.at(stream) = std::lerp(of.activity.at(stream), window.activity.at(stream)[offset], share);
    }
  }
}

/// Of what the decisions pass; if that is nothing, of the extractor's result.
std::optional<float> pooled_log_odds(std::span<const Heard> windows, std::span<const Decision> decisions,
                                     const Voice::Impl& enrolled) {
  Trial passed(enrolled);
  Trial result(enrolled);
  for (const Heard& window : windows) {
    result.add(window.trials[0]);
    for (int stream = 0; stream < kStreams; ++stream) {
      if (passes(decisions[(window.frames.first + window.frames.end) / 2], stream))
        passed.add(window.trials[stream]);
    }
  }
  const Trial& pooled = passed.seconds() > 0 ? passed : result;
  return pooled.seconds() > 0 ? std::optional(pooled.log_odds()) : std::nullopt;
}

}  // namespace

VerifiedStreams verify_streams(AudioSource& recording, std::span<Evidence> evidence,
                               const Voice::Impl& enrolled, const Voice::Impl& steering,
                               const Options& options, const Progress& progress) {
  std::vector<speaker::Window> windows;
  const auto is_in_doubt = [&](Index frame) { return evidence[frame].kind == Evidence::Kind::kInDoubt; };
  for (const Frames& run : speaker::runs_of(std::ssize(evidence), is_in_doubt))
    cover_with_windows(run, !options.fast, windows);
  if (windows.empty()) return {decide(evidence)};

  std::vector<Heard> heard;
  std::vector<float> weights(evidence.size());
  const auto work = [&](const Clip& clip) -> HandOn {
    return [&, more = hear_clip(clip, windows, enrolled, steering)] {
      for (const Heard& window : more) add_evidence(heard.emplace_back(window), weights, evidence);
    };
  };
  MonoSource mono(recording, kRateHz);
  mono.rewind();
  constexpr std::size_t kContext = kContextFrames * kFrameSamples;
  for_each_clip(mono, {kContext, 20 * kContext, kContext + speaker::kMaxWindowSamples},
                std::min(options.threads, kMaxThreads), progress, work);

  VerifiedStreams verified{decide(evidence)};
  verified.log_odds = pooled_log_odds(heard, verified.decisions, enrolled);
  return verified;
}

}  // namespace earshot::extract
