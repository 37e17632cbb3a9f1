#include "earshot/diarize/beamformer.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/extract/conversation.hpp"
#include "earshot/pipeline/diarize.hpp"
#include "earshot/speaker/embedding.hpp"
#include "support/support.hpp"

namespace earshot {
namespace {

using LongCall = std::function<void(AudioSource&, int threads, const Progress&)>;

const Timeline& turns() {
  static const Timeline turns{{0, 5, "0"}, {4, 9, "1"}};
  return turns;
}

std::vector<Position> circle() { return scenes::circular_array(4, 0.1); }

void ignore(std::span<const float> /*samples*/) {}
void ignore_track(std::size_t /*speaker*/, std::span<const float> /*samples*/) {}

std::map<std::string, LongCall> long_calls() {
  return {
      {"enhance",
       [](AudioSource& source, int threads, const Progress& progress) {
         enhance::enhance(source, ignore, {.threads = threads}, progress);
       }},
      {"detect_speech",
       [](AudioSource& source, int threads, const Progress& progress) {
         speaker::detect_speech(source, {.threads = threads}, progress);
       }},
      {"embed", [](AudioSource& source, int threads,
                   const Progress& progress) { speaker::embed(source, {.threads = threads}, progress); }},
      {"find_speakers",
       [](AudioSource& source, int threads, const Progress& progress) {
         extract::find_speakers(source, {.threads = threads}, progress);
       }},
      {"estimate_voices",
       [](AudioSource& source, int threads, const Progress& progress) {
         extract::estimate_voices(source, turns(), {.threads = threads}, progress);
       }},
      {"separate",
       [](AudioSource& source, int threads, const Progress& progress) {
         extract::separate(source, turns(), {}, ignore_track, {.threads = threads}, progress);
       }},
      {"extract",
       [](AudioSource& source, int threads, const Progress& progress) {
         static const extract::Voice voice(excerpt(speech(Talker::kWoman), 12, 5));
         extract::extract(source, voice, ignore, {.threads = threads, .fast = true}, progress);
       }},
      {"learn_dictionary",
       [](AudioSource& source, int threads, const Progress& progress) {
         diarize::learn_dictionary(source, {.threads = threads}, progress);
       }},
      {"diarize",
       [](AudioSource& source, int threads, const Progress& progress) {
         const std::vector<Position> microphones = circle();
         diarize::diarize(source, diarize::MicrophoneArray({microphones.begin(), microphones.end()}),
                          {.threads = threads}, progress);
       }},
      {"beamform",
       [](AudioSource& source, int threads, const Progress& progress) {
         diarize::beamform(source, turns(), ignore_track, {.threads = threads}, progress);
       }},
      {"pipeline",
       [](AudioSource& source, int threads, const Progress& progress) {
         pipeline::diarize(source, {.threads = threads}, progress);
       }},
  };
}

TEST(LongCalls, ReportRisingProgressAndStopWhenItSaysSo) {
  const Audio meeting = scenes::meeting(circle(), {{Talker::kReader, 60}, {Talker::kWoman, 200}}, turns(), 9);
  for (const auto& [name, call] : long_calls()) {
    SCOPED_TRACE(name);
    std::vector<double> shares;
    MemorySource whole(meeting);
    call(whole, 1, [&](double share) {
      shares.push_back(share);
      return true;
    });
    ASSERT_FALSE(shares.empty());
    EXPECT_TRUE(std::ranges::is_sorted(shares)) << testing::PrintToString(shares);
    EXPECT_GE(shares.front(), 0);
    EXPECT_LE(shares.back(), 1);

    for (const auto& [threads, last] : {std::pair{1, std::size_t{0}}, {3, shares.size() / 2}}) {
      MemorySource source(meeting);
      std::size_t calls = 0;
      const Progress progress = [&, stop = last](double /*share*/) { return calls++ < stop; };
      EXPECT_THROW(call(source, threads, progress), Cancelled);
      EXPECT_EQ(calls, last + 1) << "no call follows the one that cancels";
    }
  }
}

}  // namespace
}  // namespace earshot
