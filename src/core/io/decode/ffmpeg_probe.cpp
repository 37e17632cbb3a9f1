#include "core/io/decode/ffmpeg_probe.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "core/check.hpp"
#include "core/io/decode/byte_stream.hpp"
#include "core/io/ffmpeg_process.hpp"
#include "core/io/formats/containers.hpp"
#include "core/text/text.hpp"

namespace earshot {
namespace {

using nlohmann::json;

/// Formats that hold their own audio. Playlists and the like, which name other files, are not among them.
constexpr const char* kDemuxers =
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,dts,eac3,flac,flv,g722,gsm,loas,matroska,mov,mp3,mpc,mpc8,mpeg,"
    "mpegts,mxf,"
    "nistsphere,ogg,qcp,rm,shn,tak,tta,voc,w64,wav,wv";
/// Below this score out of 100, FFmpeg itself warns that it may have taken the file for the wrong format.
constexpr int kLeastProbeScore = 25;
constexpr const char* kUnknownFormat = "its format is unknown";

/// ffprobe prints most numbers as text, and a length as H:M:S in a tag. 0 if there is none.
double number(const json& object, const char* key) {
  const std::string text = object.value(key, "");
  double value = 0;
  for (const std::string_view part : split(text, ":")) value = 60 * value + parse_number(part, key);
  return value;
}

const json& played_stream(const json& streams) {
  const json* played = nullptr;
  for (const json& stream : streams) {
    if (stream.value("codec_type", "") != "audio") continue;
    if (stream.value("/disposition/default"_json_pointer, 0) == 1) return stream;
    if (played == nullptr) played = &stream;
  }
  if (played == nullptr) fail("it has no audio track");
  return *played;
}

int sndfile_format_of(const json& stream) {
  const std::string codec = stream.value("codec_name", "");
  if (codec == "mp3") return SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III;
  if (codec == "vorbis") return SF_FORMAT_OGG | SF_FORMAT_VORBIS;
  if (codec == "opus") return SF_FORMAT_OGG | SF_FORMAT_OPUS;
  if (stream.value("sample_fmt", "").starts_with("s16")) return SF_FORMAT_PCM_16;
  return number(stream, "bits_per_raw_sample") == 24 ? SF_FORMAT_PCM_24 : SF_FORMAT_FLOAT;
}

/// Leaves out the tags that describe the coding, and would be wrong in a result.
void add_tags(const json& object, Encoding& encoding) {
  static const std::set<std::string> of_coding{"compatible_brands", "duration", "encoder",  "encoder_options",
                                               "handler_name",      "itunnorm", "itunsmpb", "major_brand",
                                               "minor_version",     "vendor_id"};
  if (!object.contains("tags")) return;
  for (const auto& tag : object["tags"].items()) {
    const std::string name = lower_case(tag.key());
    if (!of_coding.contains(name) && !name.starts_with("replaygain_") && !name.starts_with("r128_"))
      encoding.tags.emplace(name, tag.value());
  }
}

Probe describe(const json& all, bool guesses_length) {
  const json& format = all.at("format");
  if (format.value("probe_score", 0) < kLeastProbeScore) fail("cannot read it as audio: ", kUnknownFormat);
  const json& stream = played_stream(all.at("streams"));
  const bool is_alone = all.at("streams").size() == 1;
  Probe found{.container = format.at("format_name"),
              .stream = stream.at("index"),
              .start_s = number(stream, "start_time") - number(format, "start_time"),
              .seconds = number(stream, "duration")};
  const auto is = [&](const char* name) { return found.container.starts_with(name); };
  const double end_s = is("matroska") ? number(stream.value("tags", json::object()), "DURATION") : 0;
  if (end_s > 0) found.seconds = end_s - number(stream, "start_time");
  // Other containers give the length of their longest track. That of a transport or program stream is
  // measured from its ends, and that of Ogg from its last part.
  const bool is_of_track = is_alone || end_s > 0 || is("mov") || is("avi") || is("mp3") || is("flac");
  found.declares_seconds = found.seconds > 0 && is_of_track && !guesses_length && !is("mpeg") && !is("ogg");
  if (found.seconds == 0) found.seconds = number(format, "duration");

  const double bit_rate = number(stream.contains("bit_rate") || !is_alone ? stream : format, "bit_rate");
  found.encoding = {sndfile_format_of(stream),
                    static_cast<int>(std::min(bit_rate, 1e9) / std::max(stream.value("channels", 1), 1))};
  add_tags(format, found.encoding);
  add_tags(stream, found.encoding);
  return found;
}

}  // namespace

std::vector<std::string> ffmpeg_input(const std::filesystem::path& path) {
  return {"-protocol_whitelist",
          "file",
          "-format_whitelist",
          kDemuxers,
          "-i",
          "file:" + (path.empty() ? "/dev/stdin" : path.string())};
}

Probe probe(const Descriptor& file, const std::filesystem::path& path) {
  std::vector<std::string> command{"ffprobe", "-v",           "warning",      "-of",
                                   "json",    "-show_format", "-show_streams"};
  std::ranges::copy(ffmpeg_input(path), std::back_inserter(command));
  FfmpegProcess process(command, &file);
  ByteStream output(process.output().duplicate());
  std::string text;
  for (std::string block; !(block = output.read(1 << 16)).empty();) text += block;
  const auto says = [&](const char* words) { return process.messages().find(words) != std::string::npos; };
  if (!process.wait()) {
    if (says("not on whitelist"))
      fail("cannot read it as audio: it is a playlist, or another format that is no recording");
    fail("cannot read it as audio: ", says("misdetection possible") ? kUnknownFormat : process.reason());
  }
  try {
    return describe(json::parse(text), says("Estimating duration"));
  } catch (const json::exception&) {
    fail("cannot read it as audio: ffprobe does not describe it");
  }
}

}  // namespace earshot
