#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace earshot::apps {

/// `<stem>/`, beside `<stem>.rttm`.
std::filesystem::path track_folder(std::filesystem::path timeline);

/// A name from a timeline stays one visible file in the folder, whatever it holds. An empty `extension` is
/// that of WAV.
std::filesystem::path track_of(const std::filesystem::path& timeline, std::string speaker,
                               const std::string& extension);

/// Tells which of a timeline and its tracks Earshot wrote, and so may replace or remove.
///
/// A hidden file among the tracks holds a checksum of each one's name and bytes. Without that file, a
/// timeline is Earshot's if it has only the names speaker1, speaker2 and so on, and then so are their tracks.
class OwnFiles {
 public:
  explicit OwnFiles(std::filesystem::path timeline);

  [[nodiscard]] const std::set<std::filesystem::path>& tracks() const { return tracks_; }

  /// Throws, and names them, if the timeline or any of `tracks` is there and is not Earshot's.
  void check_replaceable(const std::set<std::filesystem::path>& tracks) const;

  /// Adds the file that is about to be renamed from `pending` to `path`.
  void add(const std::filesystem::path& path, const std::filesystem::path& pending);
  void save() const;
  /// Whether an earlier run saved them.
  [[nodiscard]] static bool are_saved(const std::filesystem::path& timeline);

 private:
  [[nodiscard]] std::string checksum(const std::filesystem::path& path,
                                     const std::filesystem::path& content) const;

  std::filesystem::path timeline_;
  bool owns_timeline_ = false;
  std::set<std::filesystem::path> tracks_;
  std::set<std::string> checksums_;
};

}  // namespace earshot::apps
