#include "earshot/eval/annotations.hpp"

#include <algorithm>
#include <set>

#include "core/check.hpp"
#include "core/rttm.hpp"
#include "core/text/text.hpp"
#include "core/text/text_file.hpp"

namespace earshot::eval {
namespace {

void for_each_region(
    const std::filesystem::path& uem,
    const std::function<void(const std::string& recording, const std::string& channel, Interval)>& visit) {
  for (const TextLine& line : read_lines(uem)) {
    const std::vector<std::string_view> fields = split(line.text);
    if (fields.size() != 4) fail(line.place, ": expected \"recording channel start end\"");
    const Interval region{parse_number(fields[2], line.place), parse_number(fields[3], line.place)};
    if (region.end_s < region.start_s) fail(line.place, ": the region ends before it starts");
    visit(std::string(fields[0]), lower_case(std::string(fields[1])), region);
  }
}

/// md-eval takes the part from the first dot to the next for the type.
std::string without_folder_and_type(std::string name) {
  name.erase(0, name.rfind('/') + 1);
  const std::size_t dot = std::min(name.find('.'), name.size());
  return name.erase(dot, name.find('.', dot + 1) - dot);
}

template <class Value>
const Value* counterpart(const ByChannel<Value>& values, const std::string& channel, bool is_only_channel) {
  const auto found = is_only_channel && values.size() == 1 ? values.begin() : values.find(channel);
  return found == values.end() ? nullptr : &found->second;
}

}  // namespace

std::map<std::string, ByChannel<Annotation>> read_annotations(const std::filesystem::path& rttm) {
  static const std::set<std::string> of_no_speech{"noscore", "no_rt_metadata", "non-speech"};
  std::map<std::string, ByChannel<Annotation>> recordings;
  for_each_rttm_record(rttm, [&](const RttmRecord& record) {
    if (record.type == "spkr-info") return;
    const Turn turn = record.turn();
    const Interval times{turn.start_s, turn.end_s};
    Annotation& channel = recordings[record.recording()][lower_case(std::string(record.channel()))];
    if (record.type == "speaker") channel.turns.push_back(turn);
    if (record.type == "noscore") channel.no_score.push_back(times);
    if (record.type == "non-lex") channel.non_lexical.push_back(times);
    if (record.type == "lexeme") channel.words.push_back(times);
    if (of_no_speech.contains(record.type)) return;
    const Interval so_far = channel.extent.value_or(times);
    channel.extent = {std::min(so_far.start_s, times.start_s), std::max(so_far.end_s, times.end_s)};
  });
  for (auto& [name, channels] : recordings)
    std::erase_if(channels, [](const auto& channel) { return channel.second.turns.empty(); });
  std::erase_if(recordings, [](const auto& recording) { return recording.second.empty(); });
  return recordings;
}

std::map<std::string, std::vector<Interval>> read_uem(const std::filesystem::path& path) {
  std::map<std::string, std::vector<Interval>> regions;
  for_each_region(path, [&](const std::string& name, const std::string& /*channel*/, Interval region) {
    regions[name].push_back(region);
  });
  return regions;
}

std::map<std::string, ByChannel<std::vector<Interval>>> read_regions(const std::filesystem::path& uem) {
  std::map<std::string, ByChannel<std::vector<Interval>>> regions;
  for_each_region(uem, [&](const std::string& name, const std::string& channel, Interval region) {
    for (const std::string& spelling : std::set{name, without_folder_and_type(name)})
      regions[spelling][channel].push_back(region);
  });
  return regions;
}

DiarizationError recording_error(const ByChannel<Annotation>& reference, const ByChannel<Annotation>& system,
                                 const DerOptions& options,
                                 const std::optional<ByChannel<std::vector<Interval>>>& regions) {
  DiarizationError sum;
  for (const auto& [channel, truth] : reference) {
    DerOptions own = options;
    if (const auto* listed = regions ? counterpart(*regions, channel, reference.size() == 1) : nullptr) {
      own.regions = *listed;
    } else if (regions) {
      own.regions = {truth.extent.value_or(Interval())};
    }
    const Annotation* found = counterpart(system, channel, reference.size() == 1);
    sum += annotated_error(truth, found != nullptr ? found->turns : Timeline(), own);
  }
  return sum;
}

}  // namespace earshot::eval
