#include <numeric>

#include "core/check.hpp"
#include "core/dsp/pauses.hpp"
#include "core/parallel/denormals.hpp"
#include "earshot/core/resample.hpp"
#include "extract/model.hpp"
#include "speaker/detection/fast_detector.hpp"

namespace earshot::extract {
namespace {

/// The cue's cost grows with the reference, so a longer enrolment is thinned to these 10 s.
constexpr Eigen::Index kMaxReferenceSteps = 312;

std::vector<float> speech_of(std::span<const Audio> enrolments) {
  std::vector<float> speech;
  double seconds = 0;
  for (const Audio& enrolment : enrolments) {
    const MemorySource checked(enrolment);
    check_enrolment_length(seconds += enrolment.seconds());
    std::vector<float> part = without_pauses(without_offset(to_mono(enrolment, kRateHz)));
    if (part.empty()) continue;
    as_array(part) /= std::sqrt(as_array(part).square().mean());
    speech.insert(speech.end(), part.begin(), part.end());
  }
  const double speech_s = static_cast<double>(speech.size()) / kRateHz;
  if (speech.empty()) fail("the enrolment is silent");
  if (speech_s < kMinEnrolmentS)
    fail("the enrolment holds ", speech_s, " s of sound; it needs ", kMinEnrolmentS, " s");
  return speech;
}

/// Leaves out the steps in which someone else talks too, unless that would be most of them.
Matrix without_overlap(const Matrix& powers) {
  const Matrix probabilities = speaker::speaker_count_probabilities(spectral_features(powers));
  std::vector<Eigen::Index> kept;
  for (Eigen::Index frame = 0; frame < powers.rows(); ++frame) {
    if (speaker::speaker_count_of(probabilities.row(frame / kFramesPerStep)) < 2) kept.push_back(frame);
  }
  return 2 * std::ssize(kept) > powers.rows() ? Matrix(powers(kept, Eigen::all)) : powers;
}

void check_comparable(const Voice::Impl& first, const Voice::Impl& second) {
  if (first.model.speaker_model() != second.model.speaker_model())
    fail("voices of different models cannot be compared");
}

}  // namespace

Cues Cues::of(const Matrix& powers, const Model::Impl& model) {
  const Matrix features = spectral_features(powers);
  Matrix reference(std::min(features.rows(), kMaxReferenceSteps), features.cols());
  for (Eigen::Index step = 0; step < reference.rows(); ++step)
    reference.row(step) = features.row(step * features.rows() / reference.rows());
  return {model.encoder(features), Reference(reference)};
}

Voice::Impl::Impl(Model of_model, const Matrix& powers, std::vector<float> speech)
    : model(std::move(of_model)),
      whole(Cues::of(powers, model.impl())),
      narrow([this, low = Matrix(powers)]() mutable {
        low.rightCols(kBands - kTelephoneBands).setZero();
        return Cues::of(low, model.impl());
      }),
      embedding([this, audio = Audio{{kRateHz, 1}, std::move(speech)}] {
        return speaker::embed(audio, {.model = model.speaker_model(), .fast = true});
      }) {}

void check_enrolment_length(double seconds) {
  if (seconds > kMaxEnrolmentS)
    fail("the enrolment lasts over ", kMaxEnrolmentS, " s; 10 to 30 s are enough");
}

Voice::Voice(std::span<const Audio> enrolments, const Model& model) {
  const FlushDenormals flush;
  std::vector<float> speech = speech_of(enrolments);
  const Matrix powers = without_overlap(band_powers(speech));
  impl_ = std::make_shared<const Impl>(model, powers, std::move(speech));
}

const Model& Voice::model() const { return impl_->model; }

float Voice::similarity(const Voice& other) const {
  check_comparable(*impl_, *other.impl_);
  const std::vector<float>& values = impl_->embedding->values;
  return std::inner_product(values.begin(), values.end(), other.impl_->embedding->values.begin(), 0.F);
}

double Voice::same_speaker_probability(const Voice& other) const {
  check_comparable(*impl_, *other.impl_);
  return speaker::same_speaker_probability(*impl_->embedding, *other.impl_->embedding,
                                           impl_->model.speaker_model());
}

}  // namespace earshot::extract
