#include "train/tasks/calibration.hpp"

#include <Eigen/Cholesky>

#include "core/parallel/parallel.hpp"
#include "core/text/text.hpp"
#include "train/tasks/verification.hpp"

namespace earshot::train {
namespace {

/// The windows of diarization, and as many of them as make a long piece.
constexpr float kWindowS = 1.5F;
constexpr int kLongWindows = 4;

/// Everyday recordings, which are cleaner than those of training.
constexpr Chances kChances{.room = 0.35,
                           .microphone = 0.7,
                           .telephone = 0.2,
                           .band_limit = 0.15,
                           .codec = 0.08,
                           .noise = 0.3,
                           .babble = 0.15,
                           .music = 0.08,
                           .min_snr_db = 10,
                           .max_snr_db = 30};

/// Two clusters of a recording are merged if they are as alike as one person is, on average, through two
/// channels. From the mean similarity of two people up to that, the log-odds rise by this much. This was
/// chosen on conversations, with the constants of the clustering, and suits CAM++ as it does Earshot's
/// encoder.
constexpr float kMergeLogOdds = 10;

/// For each piece of one half: the embedding of its first window, and the mean of those of all.
struct Pieces {
  Pieces(const speaker::Encoder& encoder, const Augmentation& augmentation, int half, int cases,
         float window_s, int windows, const Chances& chances, std::uint64_t channel_seed)
      : first(cases, encoder.dimensions()), mean(Matrix::Zero(cases, encoder.dimensions())) {
    const auto length = static_cast<std::size_t>(window_s * kRateHz);
    const std::vector<Samples> pieces = trial_pieces(augmentation.corpus(), half, cases, windows * length);
    in_parallel(pieces.size(), [&](std::size_t piece) {
      Random random(channel_seed, piece);
      const Samples heard = augmentation(pieces[piece], chances, random);
      const auto row = static_cast<Eigen::Index>(piece);
      for (int window = windows - 1; window >= 0; --window)
        mean.row(row) += first.row(row) = encoder.embed(std::span(heard).subspan(window * length, length));
    });
    mean.rowwise().normalize();
  }

  Matrix first;
  Matrix mean;
};

float mean_of(const std::vector<float>& values) { return as_array(values).mean(); }

/// For each speaker, the quarter of the others who sound most like them. Nobody asks whether a man is a
/// certain woman, so a probability must hold against these.
Trials::Impostors like_voices(const Matrix& embeddings, Eigen::Index speakers) {
  Matrix centres = Matrix::Zero(speakers, embeddings.cols());
  for (Eigen::Index piece = 0; piece < embeddings.rows(); ++piece)
    centres.row(piece % speakers) += embeddings.row(piece);
  for (auto centre : centres.rowwise()) centre.normalize();
  Trials::Impostors impostors(speakers, speakers);
  for (Eigen::Index speaker = 0; speaker < speakers; ++speaker) {
    const Eigen::ArrayXf cosines = centres * centres.row(speaker).transpose();
    for (Eigen::Index other = 0; other < speakers; ++other)
      impostors(speaker, other) = (cosines > cosines[other]).count() <= 1 + speakers / 4;
  }
  return impostors;
}

/// Logistic regression, with equal weight on both kinds of trial, by Newton's method. Each set of trials
/// comes with its shrinkage.
speaker::Calibration::Logistic fit_verification(std::span<const std::pair<Trials, float>> sets) {
  constexpr double kRidge = 1e-5;  // keeps the slope finite where no trial is wrong
  Eigen::Vector2d weights = Eigen::Vector2d::Zero();
  for (int iteration = 0; iteration < 20; ++iteration) {
    Eigen::Vector2d gradient = -kRidge * weights;
    Eigen::Matrix2d curvature = kRidge * Eigen::Matrix2d::Identity();
    for (const auto& [trials, shrinkage] : sets) {
      for (const std::vector<float>* cosines : {&trials.same, &trials.different}) {
        const double share = 1 / static_cast<double>(cosines->size());
        for (const float cosine : *cosines) {
          const Eigen::Vector2d features(cosine, -shrinkage);
          const double probability = 1 / (1 + std::exp(-weights.dot(features)));
          gradient += share * ((cosines == &trials.same ? 1 : 0) - probability) * features;
          curvature += share * probability * (1 - probability) * features * features.transpose();
        }
      }
    }
    weights += curvature.ldlt().solve(gradient);
  }
  const double slope = std::clamp(weights[0], 1e-3, 1e4);
  return {static_cast<float>(std::clamp(weights[1] / slope, -1.0, 1.0)), static_cast<float>(slope)};
}

}  // namespace

speaker::Calibration calibrate(const speaker::Encoder& encoder, const Augmentation& augmentation, int cases) {
  constexpr float kLongS = kLongWindows * kWindowS;
  const std::size_t speakers = augmentation.corpus().validation_speakers().size();
  const Pieces early(encoder, augmentation, 0, cases, kWindowS, kLongWindows, kChances, 1);
  const Pieces late(encoder, augmentation, 1, cases, kWindowS, kLongWindows, kChances, 2);
  const Trials brief(early.first, late.first, speakers);
  const Trials whole(early.mean, late.mean, speakers);

  // One person's cosines fall as 1 / (1 + chance / seconds).
  speaker::Calibration calibration;
  const float kept = std::clamp(mean_of(brief.same) / std::max(mean_of(whole.same), 1e-3F), 0.3F, 1.F);
  calibration.chance_s = (1 - kept) / (kept / kWindowS - 1 / kLongS);
  const float long_shrinkage = calibration.shrinkage(kLongS, kLongS);
  const Trials::Impostors alike =
      like_voices(early.mean, std::min<Eigen::Index>(cases, static_cast<Eigen::Index>(speakers)));
  calibration.verification = fit_verification(
      std::array{std::pair(Trials(early.first, late.first, alike), calibration.shrinkage(kWindowS, kWindowS)),
                 std::pair(Trials(early.mean, late.first, alike), calibration.shrinkage(kLongS, kWindowS)),
                 std::pair(Trials(early.mean, late.mean, alike), long_shrinkage)});

  const float same = mean_of(whole.same) / long_shrinkage;
  const float others = mean_of(whole.different) / long_shrinkage;
  calibration.clustering = {same, kMergeLogOdds / std::max(same - others, 1e-2F)};
  return calibration;
}

std::string describe_errors(const speaker::Encoder& encoder, const Augmentation& augmentation, int cases) {
  const auto embeddings = [&](int half, const Chances& chances) {
    return Pieces(encoder, augmentation, half, cases, 3, 1, chances, half).first;
  };
  const Matrix enrolled = embeddings(0, {});
  const auto error = [&](const Chances& chances) {
    const Trials trials(enrolled, embeddings(1, chances), augmentation.corpus().validation_speakers().size());
    return fixed(trials.equal_error_percent(), 2) + "%";
  };
  return "equal error rate " + error({}) + ", by telephone " + error({.telephone = 1}) + ", from afar " +
         error({.room = 1, .babble = 1, .min_snr_db = 10, .max_snr_db = 10});
}

}  // namespace earshot::train
