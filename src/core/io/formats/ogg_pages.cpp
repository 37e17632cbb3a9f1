#include "core/io/formats/ogg_pages.hpp"

#include <algorithm>
#include <array>

#include "core/io/formats/bytes.hpp"

// The layouts are those of RFC 3533 (pages), RFC 7845 (Opus) and the Vorbis I specification, section 4.2.2.

namespace earshot {
namespace {

constexpr std::size_t kPageHeadBytes = 27;

struct Stream {
  std::uint64_t serial;
  AudioFormat format;
  double granules_per_s;
  std::int64_t pre_skip = 0;
  std::int64_t first_granule = 0;  ///< At the end of the first page of audio.
  std::int64_t last_granule = 0;
};

int opus_rate_hz(std::uint64_t input_rate_hz) {
  constexpr std::array kRatesHz{8000, 12000, 16000, 24000};
  const auto* found = std::ranges::lower_bound(kRatesHz, static_cast<std::int64_t>(input_rate_hz));
  return input_rate_hz == 0 || found == kRatesHz.end() ? 48000 : *found;
}

std::optional<Stream> stream_of(std::uint64_t serial, std::string_view packet) {
  const std::uint64_t rate_hz = number_at(packet, 12, 4);
  const auto byte = [&](std::size_t offset) { return static_cast<int>(number_at(packet, offset, 1)); };
  if (packet.starts_with("OpusHead"))
    return Stream{
        serial, {opus_rate_hz(rate_hz), byte(9)}, 48000, static_cast<std::int64_t>(number_at(packet, 10, 2))};
  if (packet.starts_with("\x01vorbis") && rate_hz > 0)
    return Stream{serial, {static_cast<int>(rate_hz), byte(11)}, static_cast<double>(rate_hz)};
  return {};
}

/// Past damage, or a tag at the end.
std::int64_t next_page(const Descriptor& file, std::int64_t from) {
  const std::string bytes = file.read_at(from, 1 << 16);
  return from + static_cast<std::int64_t>(std::min<std::size_t>(bytes.find("OggS"), (1 << 16) - 3));
}

/// The first stream of audio in each part of the chain.
std::vector<Stream> read_streams(const Descriptor& file, bool& is_cut_short) {
  std::vector<Stream> streams;
  bool has_stream = false;
  bool was_first_page = false;
  for (std::int64_t at = 0, size = file.size(); at < size;) {
    const std::string page = file.read_at(at, kPageHeadBytes + 255 + 16);
    if (!page.starts_with("OggS")) {
      at = next_page(file, at);
      continue;
    }
    const std::size_t body = kPageHeadBytes + number_at(page, 26, 1);
    at += static_cast<std::int64_t>(body);
    for (std::size_t segment = kPageHeadBytes; segment < body; ++segment)
      at += static_cast<std::int64_t>(number_at(page, segment, 1));
    is_cut_short = at > size;
    if (is_cut_short) break;

    const bool is_first_page = (number_at(page, 5, 1) & 2U) != 0;
    if (!std::exchange(was_first_page, is_first_page) && is_first_page) has_stream = false;
    const std::uint64_t serial = number_at(page, 14, 4);
    const auto granule = static_cast<std::int64_t>(number_at(page, 6, 8));
    if (const auto stream =
            is_first_page && !has_stream ? stream_of(serial, page.substr(body)) : std::nullopt) {
      streams.push_back(*stream);
      has_stream = true;
    } else if (has_stream && serial == streams.back().serial && granule > 0) {
      if (streams.back().first_granule == 0) streams.back().first_granule = granule;
      streams.back().last_granule = granule;
    }
  }
  return streams;
}

}  // namespace

std::optional<OggSummary> summarize_ogg(const Descriptor& file) {
  if (file.read_at(0, 4) != "OggS") return {};
  OggSummary summary;
  const std::vector<Stream> streams = read_streams(file, summary.is_cut_short);
  if (streams.empty()) return summary;
  const Stream& first = streams.front();
  summary.format = first.format;
  for (const Stream& stream : streams)
    summary.least_seconds +=
        static_cast<double>(stream.last_granule - stream.first_granule) / stream.granules_per_s;
  if (streams.size() == 1)
    summary.end_seconds =
        static_cast<double>(std::max<std::int64_t>(first.last_granule - first.pre_skip, 0)) /
        first.granules_per_s;
  return summary;
}

}  // namespace earshot
