#include "nn/weight_file.hpp"

#include <bit>
#include <boost/crc.hpp>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/io/file_errors.hpp"
#include "core/text/text.hpp"
#include "earshot/core/files.hpp"

namespace earshot::nn {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

using Json = nlohmann::json;
constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kMaxHeaderBytes = 1 << 22;
constexpr const char* kChecksumKey = "crc32";

std::string checksum_of(std::string_view data) {
  boost::crc_32_type checksum;
  checksum.process_bytes(data.data(), data.size());
  return std::to_string(checksum.checksum());
}

template <class Stored>
void decode(std::string_view bytes, Matrix& matrix) {
  std::array<Stored, 4096> block{};  // the file's bytes need not be aligned
  for (std::span<float> rest = as_span(matrix); !rest.empty();) {
    const std::size_t count = std::min(rest.size(), block.size());
    std::memcpy(static_cast<void*>(block.data()), bytes.data(), count * sizeof(Stored));
    as_array(rest.first(count)) = as_array(std::span(block).first(count)).template cast<float>();
    rest = rest.subspan(count);
    bytes.remove_prefix(count * sizeof(Stored));
  }
}

template <class Stored>
void encode(const Matrix& matrix, std::string& bytes) {
  const Eigen::Array<Stored, Eigen::Dynamic, 1> stored = as_array(as_span(matrix)).cast<Stored>();
  bytes.append(reinterpret_cast<const char*>(stored.data()), stored.size() * sizeof(Stored));
}

/// Tensors may not share bytes, so `unclaimed_bytes` bounds the memory that a file can ask for.
std::function<Matrix()> parse_tensor(const std::string& name, const Json& entry, std::string_view data,
                                     std::size_t& unclaimed_bytes) {
  const auto type = entry.at("dtype").get<std::string>();
  for (const char* key : {"shape", "data_offsets"}) {
    for (const Json& number : entry.at(key)) {
      if (!number.is_number_unsigned()) fail("tensor ", name, " has a size that is no whole number");
    }
  }
  const auto shape = entry.at("shape").get<std::vector<std::uint32_t>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::size_t, 2>>();
  if ((type != "F16" && type != "F32") || shape.empty() || shape.size() > 3)
    fail("tensor ", name, " is no F16 or F32 matrix");
  const std::size_t rows = shape.size() > 1 ? shape[0] : 1;
  const std::size_t columns = std::size_t{shape.back()} * (shape.size() > 2 ? shape[1] : 1);
  if (begin > end || end > data.size() || end - begin > unclaimed_bytes)
    fail("it is cut short, at tensor ", name);
  unclaimed_bytes -= end - begin;
  if (columns > UINT32_MAX || rows * columns != (end - begin) / (type == "F16" ? 2 : 4)) {
    fail("tensor ", name, " has another size than its shape says");
  }
  return [name, type, rows, columns, bytes = data.substr(begin)] {
    Matrix matrix(rows, columns);
    (type == "F16" ? decode<Eigen::half> : decode<float>)(bytes, matrix);
    if (!std::isfinite(matrix.sum())) fail("tensor ", name, " holds NaN or infinity");
    return matrix;
  };
}

WeightFile decoded(WeightFile file) {
  for (const auto& [name, decode_tensor] : std::exchange(file.undecoded, {}))
    file.tensors[name] = decode_tensor();
  return file;
}

WeightFile parse_file(std::string_view bytes, bool verify) {
  std::uint64_t header_bytes = 0;
  bytes.copy(reinterpret_cast<char*>(&header_bytes), kLengthBytes);
  if (header_bytes > kMaxHeaderBytes || kLengthBytes + header_bytes > bytes.size()) {
    fail("it is not a safetensors file, or is cut short");
  }
  const std::string_view data = bytes.substr(kLengthBytes + header_bytes);
  std::size_t unclaimed_bytes = data.size();
  WeightFile file;
  try {
    const Json header = Json::parse(bytes.substr(kLengthBytes, header_bytes));
    for (const auto& item : header.items()) {
      if (item.key() == "__metadata__") {
        item.value().get_to(file.metadata);
      } else {
        file.undecoded[item.key()] = parse_tensor(item.key(), item.value(), data, unclaimed_bytes);
      }
    }
  } catch (const Json::exception& error) {
    fail("its header is damaged: ", error.what());
  }
  const auto checksum = file.metadata.extract(kChecksumKey);
  if (verify && checksum && checksum.mapped() != checksum_of(data))
    fail("it is damaged: its checksum does not match");
  return file;
}

}  // namespace

WeightFile WeightFile::parse(std::string_view bytes) { return decoded(view(bytes)); }

WeightFile WeightFile::view(std::string_view bytes) { return parse_file(bytes, false); }

WeightFile WeightFile::checked(std::string_view bytes) { return decoded(parse_file(bytes, true)); }

WeightFile WeightFile::read(const std::filesystem::path& path) {
  return naming(path, [&] { return checked(read_file(path)); });
}

std::string WeightFile::serialize(Precision precision) const {
  const bool half = precision == Precision::kHalf;
  Json header{{"__metadata__", metadata}};
  std::string data;
  for (const auto& [name, matrix] : tensors) {
    const std::size_t begin = data.size();
    (half ? encode<Eigen::half> : encode<float>)(matrix, data);
    header[name] = {{"dtype", half ? "F16" : "F32"},
                    {"shape", {matrix.rows(), matrix.cols()}},
                    {"data_offsets", {begin, data.size()}}};
  }
  header["__metadata__"][kChecksumKey] = checksum_of(data);
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t header_bytes = text.size();
  return std::string(reinterpret_cast<const char*>(&header_bytes), kLengthBytes) + text + data;
}

void WeightFile::set_format(const std::string& format, int version) {
  metadata["format"] = format;
  metadata["version"] = std::to_string(version);
}

void WeightFile::expect_format(const std::string& format, int version) const {
  if (!metadata.contains("format")) fail("it is not an ", format, " file");
  if (text("format") != format) fail("it is an ", text("format"), " file, not an ", format, " file");
  if (integer("version", 1, 1 << 20) > version) {
    fail("it has format version ", text("version"), ", and this Earshot reads up to ", version,
         "; upgrade Earshot");
  }
}

const std::string& WeightFile::text(const std::string& key) const {
  const auto found = metadata.find(key);
  if (found == metadata.end()) fail("its metadata lack ", key);
  return found->second;
}

double WeightFile::number(const std::string& key, double low, double high) const {
  return in_range(key, parse_number(text(key), key), low, high);
}

int WeightFile::integer(const std::string& key, int low, int high) const {
  return static_cast<int>(number(key, low, high));
}

Matrix WeightFile::take(const std::string& name, Eigen::Index rows, Eigen::Index columns) {
  if (const auto waiting = undecoded.extract(name)) tensors[name] = waiting.mapped()();
  auto node = tensors.extract(name);
  if (node.empty()) fail("it lacks tensor ", name);
  Matrix& matrix = node.mapped();
  if (matrix.rows() != rows || matrix.cols() != columns) {
    fail("tensor ", name, " is ", matrix.rows(), " by ", matrix.cols(), "; it must be ", rows, " by ",
         columns);
  }
  return std::move(matrix);
}

}  // namespace earshot::nn
