#include "speaker/embedding/calibration.hpp"

#include "core/text/text.hpp"

namespace earshot::speaker {
namespace {

constexpr const char* kChanceKey = "calibration.chance_s";
constexpr const char* kVerificationKey = "calibration.verification";
constexpr const char* kClusteringKey = "calibration.clustering";

Calibration::Logistic read_logistic(const nn::WeightFile& file, const std::string& key) {
  return {static_cast<float>(file.number(key + ".threshold", -10, 10)),
          static_cast<float>(file.number(key + ".slope", 0, 1e4))};
}

void write_logistic(Calibration::Logistic logistic, const std::string& key, nn::WeightFile& file) {
  file.metadata[key + ".threshold"] = fixed(logistic.threshold, 4);
  file.metadata[key + ".slope"] = fixed(logistic.slope, 3);
}

}  // namespace

float Calibration::shrinkage(float first_s, float second_s) const {
  return 1 / std::sqrt((1 + chance_s / first_s) * (1 + chance_s / second_s));
}

float Calibration::verification_log_odds(float cosine, float first_s, float second_s) const {
  return verification.slope * (cosine - shrinkage(first_s, second_s) * verification.threshold);
}

/// A small cluster's mean is overfitted, which lowers its cosines. So little speech shrinks the log-odds
/// toward a merge, and not toward zero.
float Calibration::clustering_log_odds(float cosine, float first_s, float second_s) const {
  return clustering.slope * (cosine / shrinkage(first_s, second_s) - clustering.threshold);
}

Calibration Calibration::read(const nn::WeightFile& file) {
  return {static_cast<float>(file.number(kChanceKey, 0, 100)), read_logistic(file, kVerificationKey),
          read_logistic(file, kClusteringKey)};
}

void Calibration::write(nn::WeightFile& file) const {
  file.metadata[kChanceKey] = fixed(chance_s, 3);
  write_logistic(verification, kVerificationKey, file);
  write_logistic(clustering, kClusteringKey, file);
}

}  // namespace earshot::speaker
