#pragma once

#include "extract/model.hpp"
#include "speaker/model.hpp"

namespace earshot::extract {

/// Speech that is gathered to be compared with an enrolled voice.
class Trial {
 public:
  /// `voice` must outlive this.
  explicit Trial(const Voice::Impl& voice)
      : enrolled_(&*voice.embedding),
        calibration_(voice.model.speaker_model().impl().calibration),
        sum_(Eigen::RowVectorXf::Zero(std::ssize(enrolled_->values))) {}

  Trial& add(const Eigen::Ref<const Eigen::RowVectorXf>& embedding, float seconds) {
    sum_ += seconds * embedding;
    seconds_ += seconds;
    return *this;
  }
  Trial& add(const Trial& other) {
    sum_ += other.sum_;
    seconds_ += other.seconds_;
    return *this;
  }

  [[nodiscard]] float seconds() const { return seconds_; }

  /// That it is the enrolled person's; even, if there is none.
  [[nodiscard]] float log_odds() const {
    if (seconds_ <= 0) return 0;
    const Eigen::RowVectorXf enrolled = as_array(enrolled_->values);
    return calibration_.verification_log_odds(
        sum_.normalized().dot(enrolled), seconds_,
        static_cast<float>(std::max(enrolled_->speech_s, kMinEnrolmentS)));
  }

 private:
  const speaker::Embedding* enrolled_;
  speaker::Calibration calibration_;
  Eigen::RowVectorXf sum_;
  float seconds_ = 0;
};

}  // namespace earshot::extract
