#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/arrays.hpp"

namespace earshot::nn {

enum class Precision { kHalf, kSingle };

/// The contents of a safetensors file of matrices. A vector is one row, and a third dimension joins the
/// second.
struct WeightFile {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Matrix> tensors;
  std::map<std::string, std::function<Matrix()>> undecoded;  ///< Only `view` makes these.

  /// Throws the cause if `bytes` are not a whole file of finite F16 or F32 matrices.
  static WeightFile parse(std::string_view bytes);
  /// `parse`, for bytes that outlive the result. Only `take` decodes a tensor, which saves memory.
  static WeightFile view(std::string_view bytes);
  /// `parse`, for a user's bytes: they must also match their checksum, if they have one.
  static WeightFile checked(std::string_view bytes);
  /// `checked`, of a file. Errors name it.
  static WeightFile read(const std::filesystem::path& path);
  [[nodiscard]] std::string serialize(Precision precision) const;

  void set_format(const std::string& format, int version);
  /// Throws unless the file has this format, in a version up to `version`.
  void expect_format(const std::string& format, int version) const;

  [[nodiscard]] const std::string& text(const std::string& key) const;
  [[nodiscard]] double number(const std::string& key, double low, double high) const;
  [[nodiscard]] int integer(const std::string& key, int low, int high) const;
  /// Moves a tensor out, or throws if there is none of this name and shape.
  Matrix take(const std::string& name, Eigen::Index rows, Eigen::Index columns);
};

}  // namespace earshot::nn
