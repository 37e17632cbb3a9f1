#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "earshot/core/audio_source.hpp"
#include "earshot/speaker/embedding.hpp"

namespace earshot::extract {

inline constexpr double kMinEnrolmentS = 0.5;
inline constexpr double kMaxEnrolmentS = 600;

/// A trained extractor, and the speaker model that tells voices apart for it. It is immutable; copies share
/// the weights, between threads too.
class Model {
 public:
  /// The weights that are compiled in.
  Model();
  /// A result of `earshot-train extractor`. Throws the cause if the file is anything else. A file of format
  /// version 1 is the speaker model too.
  explicit Model(const std::filesystem::path& path);

  /// The same extractor with another speaker model.
  [[nodiscard]] Model with(speaker::Model speaker_model) const;
  [[nodiscard]] const speaker::Model& speaker_model() const { return speaker_model_; }

  /// Whether both have the same weights.
  bool operator==(const Model& other) const;

  struct Impl;

  [[nodiscard]] const Impl& impl() const { return *impl_; }

 private:
  std::shared_ptr<const Impl> impl_;
  speaker::Model speaker_model_;
};

/// One person's voice, as a model knows it. It is immutable; copies share their data, between threads too.
class Voice {
 public:
  /// Learns the voice from recordings of it, at any rate. A little of someone else's speech does no harm.
  /// Throws if they are silent, hold less than `kMinEnrolmentS` of sound, or last over `kMaxEnrolmentS`.
  explicit Voice(std::span<const Audio> enrolments, const Model& model = {});
  explicit Voice(const Audio& enrolment, const Model& model = {}) : Voice(std::span(&enrolment, 1), model) {}

  [[nodiscard]] const Model& model() const;
  /// The cosine between the embeddings of two voices of one model: up to 1, and higher for one person.
  [[nodiscard]] float similarity(const Voice& other) const;
  /// As `speaker::same_speaker_probability`.
  [[nodiscard]] double same_speaker_probability(const Voice& other) const;

  struct Impl;

  [[nodiscard]] const Impl& impl() const { return *impl_; }

 private:
  std::shared_ptr<const Impl> impl_;
};

struct Options {
  int threads = 1;    ///< For one long recording. The result does not depend on it.
  bool fast = false;  ///< Stops after the first of three passes, and diarizes the fast way.
};

/// Whether, and when, an enrolled person talks in a recording.
struct Presence {
  /// As `Voice::same_speaker_probability`, for the voice in it that is most like theirs.
  double probability = 0;
  std::vector<speaker::Interval> speech;  ///< In order, and disjoint. If it is empty, the result is silence.

  /// The length of `speech`.
  [[nodiscard]] double seconds() const;
};

/// The result of a live source comes in parts, each sample at most this long after it was read.
inline constexpr double kLiveDelayS = 30;

/// Passes `voice` alone to `sink`: one channel, with the rate, length, alignment and level that it has in
/// the mean of the mixture's channels. The speaker model checks each stretch, and what is not that person
/// is silenced.
///
/// The mixture is read several times, from the start, in bounded memory. A live one is read once, and each
/// 20 s of it are taken as in a recording of just the 40 s before them and the 10 s after.
Presence extract(AudioSource& mixture, const Voice& voice, const AudioSink& sink, const Options& options = {},
                 const Progress& progress = {});

Audio extract(const Audio& mixture, const Voice& voice, const Options& options = {});

}  // namespace earshot::extract
