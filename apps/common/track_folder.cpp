#include "common/track_folder.hpp"

#include <algorithm>
#include <bit>
#include <fstream>

#include "common/paths.hpp"
#include "common/stored_timeline.hpp"
#include "core/check.hpp"
#include "core/text/text_file.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "earshot/pipeline/annotation.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

fs::path checksum_file(const fs::path& timeline) { return track_folder(timeline) / ".earshot"; }

bool is_file(const fs::path& path) {
  std::error_code no;
  return fs::is_regular_file(path, no);
}

std::vector<std::string> speakers_in(const std::optional<StoredTimeline>& stored) {
  return stored ? speakers_of(stored->turns) : std::vector<std::string>();
}

std::set<fs::path> audio_files_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code none;
  for (const fs::path& file : fs::directory_iterator(folder, none)) {
    if (has_writable_extension(file) && is_file(file)) files.insert(file);
  }
  return files;
}

}  // namespace

fs::path track_folder(fs::path timeline) { return timeline.replace_extension(); }

fs::path track_of(const fs::path& timeline, std::string speaker, const std::string& extension) {
  std::ranges::replace(speaker, '/', '_');
  if (speaker.starts_with('.')) speaker.front() = '_';
  return track_folder(timeline) / (speaker + (extension.empty() ? ".wav" : extension));
}

bool OwnFiles::are_saved(const fs::path& timeline) { return is_file(checksum_file(timeline)); }

OwnFiles::OwnFiles(fs::path timeline) : timeline_(std::move(timeline)) {
  const bool has_checksums = are_saved(timeline_);
  std::set<std::string> saved;
  for (const TextLine& line : has_checksums ? read_lines(checksum_file(timeline_)) : std::vector<TextLine>())
    saved.insert(line.text);
  const auto claim = [&](const fs::path& file, bool has_default_names) {
    if (!is_file(file) || !(has_checksums || has_default_names)) return false;
    const std::string sum = checksum(file, file);
    if (has_checksums && !saved.contains(sum)) return false;
    checksums_.insert(sum);
    return true;
  };
  std::set<std::string> named;
  for (const pipeline::FormatName& format : pipeline::kFormats) {
    const fs::path file = fs::path(timeline_).replace_extension(format.extension);
    const std::optional<StoredTimeline> stored = read_stored_timeline(file);
    const std::vector<std::string> speakers = speakers_in(stored);
    if (!claim(file, stored && std::ranges::all_of(speakers, is_default_name))) continue;
    named.insert(speakers.begin(), speakers.end());
    owns_timeline_ = owns_timeline_ || file == timeline_;
  }
  for (const fs::path& file : audio_files_in(track_folder(timeline_))) {
    if (claim(file, named.contains(file.stem()))) tracks_.insert(file);
  }
}

void OwnFiles::check_replaceable(const std::set<fs::path>& tracks) const {
  std::string names;
  std::set<fs::path> in_the_way = tracks;
  if (is_there(timeline_) && !owns_timeline_) {
    names = timeline_;
    in_the_way.merge(audio_files_in(track_folder(timeline_)));
  }
  for (const fs::path& track : in_the_way) {
    if (is_there(track) && !tracks_.contains(track)) names += (names.empty() ? "" : ", ") + track.string();
  }
  if (!names.empty())
    fail("files that Earshot did not write, or that have changed since, are in the way: ", names,
         "; move them, or choose another output folder");
}

void OwnFiles::add(const fs::path& path, const fs::path& pending) {
  if (!pending.empty()) checksums_.insert(checksum(path, pending));
}

void OwnFiles::save() const {
  std::string text = "# Checksums of the tracks and timelines that Earshot wrote, and may replace.\n";
  for (const std::string& sum : checksums_) text += sum + '\n';
  write_file(checksum_file(timeline_), text);
}

/// FNV-1a on whole words, with a rotation to bring their high bits down: it keeps up with the disk. A
/// timeline counts by its extension alone, so that it can be renamed with its folder.
std::string OwnFiles::checksum(const fs::path& path, const fs::path& content) const {
  std::uint64_t sum = 0xCBF29CE484222325;
  const auto mix = [&](std::uint64_t word) { sum = std::rotl((sum ^ word) * 0x100000001B3, 29); };
  const bool is_timeline = track_folder(path) == track_folder(timeline_);
  for (const unsigned char letter : (is_timeline ? path.extension() : path.filename()).string()) mix(letter);
  std::ifstream file(content, std::ios::binary);
  for (std::vector<std::uint64_t> words; file;) {
    words.assign(1 << 13, 0);
    file.read(reinterpret_cast<char*>(words.data()), std::ssize(words) * 8);
    std::ranges::for_each(words, mix);
    mix(file.gcount());
  }
  return std::to_string(sum);
}

}  // namespace earshot::apps
