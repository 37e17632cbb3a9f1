#pragma once

#include <CLI/CLI.hpp>

#include "common/batch_options.hpp"
#include "earshot/extract/conversation.hpp"

namespace earshot::apps {

/// The flags `--model` and `--voice`.
class VoiceFlags {
 public:
  explicit VoiceFlags(CLI::App& app);

  /// After parsing: checks the flags, and adds their files to those that no result may replace.
  void note_inputs(BatchOptions& batch);
  /// Empty for the built-in model, which is loaded only if it is needed.
  [[nodiscard]] std::optional<extract::Model> model() const;
  [[nodiscard]] extract::Voices known(const std::optional<extract::Model>& model) const;

 private:
  std::string model_file_;
  std::vector<std::string> voices_;
  std::map<std::string, std::vector<std::string>> files_of_;
};

}  // namespace earshot::apps
