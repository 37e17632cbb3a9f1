#include <atomic>
#include <numeric>
#include <thread>

#include "core/parallel/clips.hpp"
#include "earshot/core/error.hpp"
#include "support/support.hpp"

namespace earshot {
namespace {

using Threads = InScratchFolder;

TEST_F(Threads, ClipsCoverARecordingInOrderAndComeBackToTheCaller) {
  std::mt19937 random(3);
  const std::thread::id caller = std::this_thread::get_id();
  for (int trial = 0; trial < 100; ++trial) {
    Audio ramp{{8000, 2}, std::vector<float>(2 * (random() % 3000))};
    std::iota(ramp.samples.begin(), ramp.samples.end(), 0.F);
    const ClipLayout layout{random() % 300, 1 + random() % 200, random() % 300};
    MemorySource source(ramp);
    std::vector<float> joined;
    for_each_clip(source, layout, 1 + trial % 3, {}, [&](const Clip& clip) -> HandOn {
      return [&, clip] {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        const std::size_t middle = joined.size() / 2;
        const std::size_t first = middle - std::min(middle, layout.before);
        const std::size_t end = std::min<std::size_t>(middle + layout.kept + layout.after, ramp.frames());
        EXPECT_EQ(clip.start, first);
        EXPECT_TRUE(
            std::ranges::equal(clip.samples, std::span(ramp.samples).first(2 * end).subspan(2 * first)));
        append_to(joined)(clip.samples.subspan(2 * clip.lead, 2 * clip.kept));
      };
    });
    ASSERT_EQ(joined, ramp.samples);
  }
}

TEST_F(Threads, AnErrorInOrderedWorkReachesTheCallerAfterTheResultsBeforeIt) {
  for (const int threads : {1, 2, 8}) {
    int handed_on = 0;
    const auto run = [&] {
      OrderedWork work(threads);
      for (int piece = 0; piece < 50; ++piece) {
        work.add([&, piece]() -> HandOn {
          if (piece == 20) throw Error("the piece failed");
          return [&] { ++handed_on; };
        });
      }
      work.finish();
    };
    EXPECT_THAT(run, testing::ThrowsMessage<Error>("the piece failed"));
    EXPECT_EQ(handed_on, 20);
  }
}

TEST_F(Threads, WorkThatIsAbandonedStartsNoPieceAfterADroppedOne) {
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<std::atomic<bool>, 12> started{};
    {
      OrderedWork work(4);
      for (std::atomic<bool>& flag : started) {
        work.add([&]() -> HandOn {
          flag = true;
          return [] {};
        });
      }
    }
    ASSERT_TRUE(std::ranges::is_partitioned(started, [](const auto& flag) { return flag.load(); }));
  }
}

}  // namespace
}  // namespace earshot
