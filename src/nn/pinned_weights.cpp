#include "nn/pinned_weights.hpp"

#include <sha2.h>

#include <array>

#include "core/check.hpp"

namespace earshot::nn {
namespace {

std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.at(0));
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
}

/// The strings and messages in one field of a protobuf message, whose other fields are those or varints.
std::vector<std::string_view> fields_of(std::string_view message, std::uint64_t number) {
  constexpr std::uint64_t kVarint = 0;
  std::vector<std::string_view> found;
  while (!message.empty()) {
    const std::uint64_t tag = take_varint(message);
    const std::uint64_t length = take_varint(message);
    if ((tag & 7U) == kVarint) continue;
    if (tag >> 3U == number) found.push_back(message.substr(0, length));
    message = message.substr(length);
  }
  return found;
}

/// Each entry of a zip file without compression, by the rest of its name after `folder`.
std::map<std::string_view, std::string_view> zip_entries(std::string_view zip, std::string_view folder) {
  const auto number_at = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    zip.copy(reinterpret_cast<char*>(&value), bytes, at);
    return value;
  };
  std::map<std::string_view, std::string_view> entries;
  for (std::size_t record = number_at(zip.rfind("PK\5\6") + 16, 4); zip.substr(record, 4) == "PK\1\2";
       record += 46 + number_at(record + 28, 2) + number_at(record + 30, 2) + number_at(record + 32, 2)) {
    const std::string_view name = zip.substr(record + 46, number_at(record + 28, 2));
    const std::size_t header = number_at(record + 42, 4);
    entries[name.substr(folder.size())] = zip.substr(
        header + 30 + number_at(header + 26, 2) + number_at(header + 28, 2), number_at(record + 24, 4));
  }
  return entries;
}

}  // namespace

PinnedWeights PinnedWeights::from_onnx(std::string_view bytes) {
  // Field numbers of onnx.proto.
  constexpr int kGraph = 7;
  constexpr int kInitializer = 5;
  constexpr int kName = 8;
  constexpr int kRawData = 9;
  PinnedWeights weights;
  for (const std::string_view tensor : fields_of(fields_of(bytes, kGraph).at(0), kInitializer))
    weights.tensors_.emplace(fields_of(tensor, kName).at(0), fields_of(tensor, kRawData).at(0));
  return weights;
}

/// In the pickle a string is an X, a length of four bytes and the text. Each tensor's name, which has a dot,
/// is followed by the name of the zip entry that holds it.
PinnedWeights PinnedWeights::from_torch(std::string_view bytes) {
  const auto entries = zip_entries(bytes, "archive/");
  const std::string_view pickle = entries.at("data.pkl");
  PinnedWeights weights;
  std::string_view name;
  for (std::size_t at = pickle.find('X'); at != std::string_view::npos; at = pickle.find('X', at + 1)) {
    if (pickle.substr(at + 2, 3) != std::string_view("\0\0\0", 3)) continue;
    const std::string_view text = pickle.substr(at + 5, static_cast<std::uint8_t>(pickle[at + 1]));
    if (text.find('.') != std::string_view::npos) name = text;
    if (const auto entry = entries.find("data/" + std::string(text)); entry != entries.end())
      weights.tensors_.emplace(name, entry->second);
  }
  return weights;
}

Matrix PinnedWeights::matrix(const std::string& name, Eigen::Index rows, Eigen::Index columns) const {
  Matrix values(rows, columns);
  const auto found = tensors_.find(name);
  if (found == tensors_.end() || found->second.size() != values.size() * sizeof(float))
    fail("it has no tensor ", name, " of ", rows, " by ", columns);
  found->second.copy(reinterpret_cast<char*>(values.data()), found->second.size());
  return values;
}

Matrix PinnedWeights::convolution(const std::string& name, Eigen::Index outputs, Eigen::Index inputs,
                                  Eigen::Index taps) const {
  return in_unfolded_order(matrix(name, outputs, inputs * taps).transpose(), taps);
}

Matrix in_unfolded_order(const Matrix& weight, Eigen::Index taps) {
  Matrix by_tap(weight.rows(), weight.cols());
  for (Eigen::Index row = 0; row < weight.rows(); ++row)
    by_tap.row(row % taps * (weight.rows() / taps) + row / taps) = weight.row(row);
  return by_tap;
}

std::string sha256_of(std::string_view bytes) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), digest.data());
}

}  // namespace earshot::nn
