#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace earshot {

struct Turn {
  double start_s = 0;
  double end_s = 0;
  std::string speaker;

  bool operator==(const Turn&) const = default;
};

/// Who spoke when in one recording. Turns of different speakers may overlap.
using Timeline = std::vector<Turn>;

/// The speakers' names, in the order of their first turns in `timeline`.
std::vector<std::string> speakers_of(const Timeline& timeline);

/// The most speakers that a timeline may have to be split into tracks.
inline constexpr int kMaxTracks = 64;

/// The stretches in which someone talks alone, in order.
Timeline overlap_free(const Timeline& timeline);

/// Gives each speaker whom `names` holds their new name.
void rename_speakers(Timeline& timeline, const std::map<std::string, std::string>& names);

/// A name as RTTM holds it: white space becomes `_`, so that each line keeps its ten fields.
std::string to_rttm_field(std::string_view name);

/// One RTTM line a turn.
std::string to_rttm(const Timeline& timeline, std::string_view recording);

/// The timeline of each recording that an RTTM file names.
std::map<std::string, Timeline> read_rttm(const std::filesystem::path& path);

}  // namespace earshot
