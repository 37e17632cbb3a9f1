#include "enhance/look_ahead.hpp"

namespace earshot::enhance {

void LookAhead::run(std::span<NetworkFrame> frames, const Matrix& steps) {
  const Eigen::Index past = std::ssize(past_);
  const Eigen::Index rows = past + std::ssize(frames);
  const auto frame_at = [&](Eigen::Index row) -> const NetworkFrame& {
    return row < past ? past_[row] : frames[row - past];
  };
  Matrix levels(rows, Bands::kCount);
  Matrix snrs(rows, Bands::kCount);
  Matrix log_snr(rows, Bands::kCount);
  Matrix patches(rows * kPatches, kPatchFeatures);
  for (Eigen::Index row = 0; row < rows; ++row) {
    const NetworkFrame& frame = frame_at(row);
    levels.row(row) = frame.levels;
    snrs.row(row) = frame.snrs;
    log_snr.row(row) = frame.log_snr;
    write_patches(frame.levels, frame.snrs, frame.phases, row, patches);
  }
  Matrix window(rows, steps.cols());
  if (past > 0) window.topRows(past) = past_steps_;
  window.bottomRows(steps.rows()) = steps;
  const Eigen::Index reach = network_->reach();
  const Eigen::Index kept = std::min(rows, 2 * reach);
  past_steps_ = window.bottomRows(kept);
  std::vector<NetworkFrame> next_past;
  next_past.reserve(kept);
  for (Eigen::Index row = rows - kept; row < rows; ++row) next_past.push_back(frame_at(row));

  const auto output = (*network_)(levels, snrs, std::move(window), log_snr, patches);
  const Matrix dryness = finds_dryness_ ? network_->dryness(output.steps, levels, snrs) : Matrix();
  // From the end, since each frame moves to a later place.
  for (Eigen::Index row = rows - reach - 1; row >= std::max<Eigen::Index>(past - reach, 0); --row) {
    NetworkFrame& frame = frames[row + reach - past] = frame_at(row);
    frame.log_snr = output.log_snr.row(row);
    if (finds_dryness_) frame.dryness += dryness.row(row).transpose().array();
    if (output.phase_shifts) frame.phase_shifts.head<Bands::kFine>() = output.phase_shifts->row(row);
  }
  past_ = std::move(next_past);
}

}  // namespace earshot::enhance
