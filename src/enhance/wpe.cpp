#include "enhance/wpe.hpp"

#include <algorithm>

#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

constexpr double kHighestHz = 8000;
constexpr double kTapS = 0.016;
/// In taps. What comes sooner is the speech itself, and its early reflections.
constexpr Eigen::Index kDelay = 2;
constexpr Eigen::Index kMaxTaps = 24;
/// Taps times channels. More channels need fewer taps each, and can afford fewer.
constexpr Eigen::Index kMaxStack = 48;
constexpr double kMemoryS = 10;
/// The inverse variance of a filter's coefficient before any audio.
constexpr float kPrior = 40;
/// Of the diagonal, for channels that are copies of each other.
constexpr float kLoading = 1e-4F;
/// The least variance of the speech, against the power of its past, so that no quiet frame rules the fit.
constexpr float kMinVariance = 0.05F;
/// A prediction is taken out in full from this benefit on. On dry speech, or where the filter no longer fits,
/// the benefit is below zero.
constexpr float kFullBenefit = 0.04F;
constexpr double kBenefitS = 1.5;

Eigen::Index row_start(Eigen::Index row) { return row * (row + 1) / 2; }

}  // namespace

Wpe::Wpe(AudioFormat format, StftShape shape)
    : channels_(format.channels),
      bins_(shape.bins()),
      stride_(std::max(std::lround(kTapS * format.sample_rate_hz / shape.hop), 1L)),
      taps_(std::clamp<Eigen::Index>(kMaxStack / channels_, 1, kMaxTaps)),
      ring_frames_((kDelay + taps_ - 1) * stride_),
      groups_(std::min<Eigen::Index>(std::lround(kHighestHz * shape.size / format.sample_rate_hz), bins_) /
              kLanes),
      memory_(memory_for(
          kMemoryS, static_cast<double>(std::ssize(groups_) * stride_ * shape.hop) / format.sample_rate_hz)),
      benefit_rate_(1 - memory_for(kBenefitS, static_cast<double>(shape.hop) / format.sample_rate_hz)),
      past_(kLanes, taps_ * channels_),
      present_(kLanes, channels_),
      factor_(kLanes, row_start(past_.cols())) {
  reset();
}

void Wpe::reset() {
  frame_ = 0;
  for (Group& group : groups_) {
    group.benefit = 0;
    group.history.setZero(kLanes, ring_frames_ * channels_);
    group.covariance.setZero(kLanes, factor_.cols());
    group.correlation.setZero(kLanes, past_.cols() * channels_);
    group.filter.setZero(kLanes, past_.cols() * channels_);
  }
}

void Wpe::dereverberate(Spectrum spectrum) {
  Eigen::Map<Eigen::ArrayXXcf> frame(spectrum.data(), bins_, channels_);
  const bool learns = frame_ % stride_ == 0;
  for (Eigen::Index index = 0; index < std::ssize(groups_); ++index) {
    Group& group = groups_[index];
    auto result = frame.middleRows<kLanes>(index * kLanes);
    stack_past(group);
    group.history.middleCols(frame_ % ring_frames_ * channels_, channels_) = present_ = result;
    Eigen::Array<float, kLanes, 1> variance = decltype(variance)::Zero();
    Eigen::Array<float, kLanes, 1> power = variance;
    const float share = std::clamp(group.benefit / kFullBenefit, 0.F, 1.F);
    for (Eigen::Index channel = 0; channel < channels_; ++channel) {
      Lanes predicted = Lanes::Zero();
      for (Eigen::Index i = 0; i < past_.cols(); ++i)
        predicted += group.filter.col(channel * past_.cols() + i).conjugate() * past_.col(i);
      result.col(channel) -= share * predicted;
      power += present_.col(channel).abs2() / static_cast<float>(channels_);
      variance += (present_.col(channel) - predicted).abs2() / static_cast<float>(channels_);
    }
    if (power.maxCoeff() <= kPowerFloor) {
      result = present_;  // digital silence stays, and says nothing of the room
      continue;
    }
    group.benefit +=
        benefit_rate_ * (((power - variance) / (power + variance + kPowerFloor)).mean() - group.benefit);
    if (learns) learn(group, variance);
  }
  // One group at a time, which keeps the load even.
  if (learns) solve(groups_[frame_ / stride_ % groups_.size()]);
  ++frame_;
}

void Wpe::stack_past(const Group& group) {
  for (Eigen::Index tap = 0; tap < taps_; ++tap) {
    const Eigen::Index slot = (frame_ + ring_frames_ - (kDelay + tap) * stride_) % ring_frames_;
    past_.middleCols(tap * channels_, channels_) = group.history.middleCols(slot * channels_, channels_);
  }
}

void Wpe::learn(Group& group, const Eigen::Array<float, kLanes, 1>& variance) {
  const Eigen::Index size = past_.cols();
  Lanes past_power = Lanes::Zero();
  for (Eigen::Index i = 0; i < size; ++i) past_power += past_.col(i) * past_.col(i).conjugate();
  const Lanes weight = (variance + kMinVariance / static_cast<float>(size) * past_power.real() + kPowerFloor)
                           .inverse()
                           .cast<std::complex<float>>();
  for (Eigen::Index row = 0; row < size; ++row) {
    const Lanes weighted = weight * past_.col(row);
    for (Eigen::Index column = 0; column <= row; ++column)
      group.covariance.col(row_start(row) + column) += weighted * past_.col(column).conjugate();
    for (Eigen::Index channel = 0; channel < channels_; ++channel)
      group.correlation.col(channel * size + row) += weighted * present_.col(channel).conjugate();
  }
}

void Wpe::factorize(const Elements& covariance) {
  for (Eigen::Index row = 0; row < past_.cols(); ++row) {
    for (Eigen::Index column = 0; column <= row; ++column) {
      const auto element = covariance.col(row_start(row) + column);
      Lanes rest = element;
      for (Eigen::Index i = 0; i < column; ++i)
        rest -= factor_.col(row_start(row) + i) * factor_.col(row_start(column) + i).conjugate();
      if (column < row) {
        factor_.col(row_start(row) + column) = rest * factor_.col(row_start(column) + column);
      } else {
        factor_.col(row_start(row) + row) =
            (rest.real().max(0.F) + kLoading * element.real() + kPrior).rsqrt().cast<std::complex<float>>();
      }
    }
  }
}

void Wpe::solve(Group& group) {
  factorize(group.covariance);
  const Eigen::Index size = past_.cols();
  group.filter = group.correlation;
  for (Eigen::Index channel = 0; channel < channels_; ++channel) {
    auto filter = group.filter.middleCols(channel * size, size);
    for (Eigen::Index row = 0; row < size; ++row) {
      Lanes rest = filter.col(row);
      for (Eigen::Index i = 0; i < row; ++i) rest -= factor_.col(row_start(row) + i) * filter.col(i);
      filter.col(row) = rest * factor_.col(row_start(row) + row);
    }
    for (Eigen::Index row = size - 1; row >= 0; --row) {
      const Lanes solved = filter.col(row) *= factor_.col(row_start(row) + row);
      for (Eigen::Index i = 0; i < row; ++i)
        filter.col(i) -= factor_.col(row_start(row) + i).conjugate() * solved;
    }
  }
  group.covariance *= memory_;
  group.correlation *= memory_;
}

}  // namespace earshot::enhance
