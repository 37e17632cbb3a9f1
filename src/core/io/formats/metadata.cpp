#include "core/io/formats/metadata.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "core/io/formats/containers.hpp"
#include "core/text/text.hpp"

namespace earshot {
namespace {

using Tags = decltype(Encoding::tags);

constexpr std::array<std::pair<int, const char*>, 9> kStrings{{{SF_STR_TITLE, "title"},
                                                               {SF_STR_COPYRIGHT, "copyright"},
                                                               {SF_STR_ARTIST, "artist"},
                                                               {SF_STR_COMMENT, "comment"},
                                                               {SF_STR_DATE, "date"},
                                                               {SF_STR_ALBUM, "album"},
                                                               {SF_STR_LICENSE, "license"},
                                                               {SF_STR_TRACKNUMBER, "track"},
                                                               {SF_STR_GENRE, "genre"}}};

/// The loudspeaker of each bit of a channel mask.
constexpr std::array<int, 18> kLoudspeakers{SF_CHANNEL_MAP_LEFT,
                                            SF_CHANNEL_MAP_RIGHT,
                                            SF_CHANNEL_MAP_CENTER,
                                            SF_CHANNEL_MAP_LFE,
                                            SF_CHANNEL_MAP_REAR_LEFT,
                                            SF_CHANNEL_MAP_REAR_RIGHT,
                                            SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER,
                                            SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER,
                                            SF_CHANNEL_MAP_REAR_CENTER,
                                            SF_CHANNEL_MAP_SIDE_LEFT,
                                            SF_CHANNEL_MAP_SIDE_RIGHT,
                                            SF_CHANNEL_MAP_TOP_CENTER,
                                            SF_CHANNEL_MAP_TOP_FRONT_LEFT,
                                            SF_CHANNEL_MAP_TOP_FRONT_CENTER,
                                            SF_CHANNEL_MAP_TOP_FRONT_RIGHT,
                                            SF_CHANNEL_MAP_TOP_REAR_LEFT,
                                            SF_CHANNEL_MAP_TOP_REAR_CENTER,
                                            SF_CHANNEL_MAP_TOP_REAR_RIGHT};

struct BroadcastInfo {
  SF_BROADCAST_INFO fields;
  std::array<char, 8192> more_history;
};

/// The text fields of Broadcast WAV, which end in a zero only if there is room.
std::array<std::pair<const char*, std::span<char>>, 6> texts_of(BroadcastInfo& info) {
  SF_BROADCAST_INFO& fields = info.fields;
  constexpr std::size_t kHistoryAt = offsetof(SF_BROADCAST_INFO, coding_history);
  return {
      {{"description", fields.description},
       {"originator", fields.originator},
       {"originator_reference", fields.originator_reference},
       {"origination_date", fields.origination_date},
       {"origination_time", fields.origination_time},
       {"coding_history", std::span(reinterpret_cast<char*>(&info), sizeof(info) - 1).subspan(kHistoryAt)}}};
}

void read_broadcast_info(SNDFILE* file, Tags& tags) {
  BroadcastInfo info{};
  if (sf_command(file, SFC_GET_BROADCAST_INFO, &info, sizeof(info)) != SF_TRUE) return;
  tags["time_reference"] =
      std::to_string(std::uint64_t{info.fields.time_reference_high} << 32U | info.fields.time_reference_low);
  for (const auto& [name, text] : texts_of(info)) {
    if (text.front() != '\0') tags[name].assign(text.begin(), std::ranges::find(text, '\0'));
  }
}

void write_broadcast_info(SNDFILE* file, const Tags& tags) {
  const auto timecode = tags.find("time_reference");
  if (timecode == tags.end()) return;
  std::uint64_t samples = 0;
  std::from_chars(timecode->second.data(), timecode->second.data() + timecode->second.size(), samples);
  BroadcastInfo info{};
  info.fields.time_reference_low = static_cast<std::uint32_t>(samples);
  info.fields.time_reference_high = static_cast<std::uint32_t>(samples >> 32U);
  for (const auto& [name, text] : texts_of(info)) {
    if (tags.contains(name)) tags.at(name).copy(text.data(), text.size());
  }
  info.fields.coding_history_size =
      static_cast<std::uint32_t>(std::strlen(texts_of(info).back().second.data()));
  sf_command(file, SFC_SET_BROADCAST_INFO, &info, sizeof(info));
}

/// 0 unless each channel has a loudspeaker, and they are in WAV's order.
std::uint32_t read_channel_mask(SNDFILE* file, const SF_INFO& info) {
  if (container_of(info.format) == SF_FORMAT_FLAC && info.channels > 2)
    return standard_channel_mask(info.channels);
  std::vector<int> map(info.channels);
  if (sf_command(file, SFC_GET_CHANNEL_MAP_INFO, map.data(), static_cast<int>(map.size() * sizeof(int))) !=
      SF_TRUE)
    return 0;
  std::uint32_t mask = 0;
  for (const int loudspeaker : map) {
    const auto* found = std::ranges::find(kLoudspeakers, loudspeaker);
    const std::uint32_t bit = 1U << (found - kLoudspeakers.begin());
    if (found == kLoudspeakers.end() || bit <= mask) return 0;
    mask |= bit;
  }
  return mask;
}

void write_channel_mask(SNDFILE* file, std::uint32_t mask) {
  std::vector<int> map;
  for (std::size_t bit = 0; bit < kLoudspeakers.size(); ++bit) {
    if ((mask >> bit & 1U) != 0) map.push_back(kLoudspeakers.at(bit));
  }
  sf_command(file, SFC_SET_CHANNEL_MAP_INFO, map.data(), static_cast<int>(map.size() * sizeof(int)));
}

}  // namespace

Encoding encoding_of(SNDFILE* file, const SF_INFO& info) {
  Encoding encoding{.sndfile_format = info.format, .channel_mask = read_channel_mask(file, info)};
  for (const auto& [kind, name] : kStrings) {
    const char* text = sf_get_string(file, kind);
    if (text != nullptr && *text != '\0') encoding.tags[name] = text;
  }
  read_broadcast_info(file, encoding.tags);
  return encoding;
}

void write_metadata(SNDFILE* file, const SF_INFO& info, const Encoding& like) {
  // libsndfile does not read back a longer text in WAV or AIFF.
  constexpr std::size_t kMaxChunkText = 2040;
  const bool is_flac = container_of(info.format) == SF_FORMAT_FLAC;
  for (const auto& [kind, name] : kStrings) {
    if (!like.tags.contains(name)) continue;
    const std::string& text = like.tags.at(name);
    sf_set_string(file, kind, (is_flac ? as_utf8(text) : text.substr(0, kMaxChunkText)).c_str());
  }
  write_broadcast_info(file, like.tags);
  if (const std::uint32_t mask = channel_mask_for(like, info.channels)) write_channel_mask(file, mask);
}

std::uint32_t channel_mask_for(const Encoding& like, int channels) {
  return std::popcount(like.channel_mask) == channels ? like.channel_mask : 0;
}

std::uint32_t standard_channel_mask(int channels) {
  constexpr std::array<std::uint32_t, 8> kMasks{0x4, 0x3, 0x7, 0x33, 0x37, 0x3F, 0x70F, 0x63F};
  return channels <= std::ssize(kMasks) ? kMasks.at(channels - 1) : 0;
}

}  // namespace earshot
