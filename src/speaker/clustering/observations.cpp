#include "speaker/clustering/observations.hpp"

namespace earshot::speaker {

Observations::Observations(Segmentation found, std::vector<Window> cut, Matrix embedded)
    : segmentation(std::move(found)), windows(std::move(cut)), embeddings(std::move(embedded)) {
  for (const LocalSpeakers& local : segmentation.local) {
    const auto first = std::ranges::lower_bound(windows, local.frames.first, {},
                                                [](const Window& window) { return window.frames.first; });
    const auto end = std::find_if(first, windows.end(),
                                  [&](const Window& window) { return window.frames.end > local.frames.end; });
    Group& group = groups.emplace_back(Group{first - windows.begin(), {end - first, LocalSpeakers::kCount}});
    for (auto window = first; window != end; ++window) {
      group.seconds.row(window - first) =
          window->seconds *
          local.activity.middleRows(window->frames.first - local.frames.first, window->frames.count())
              .colwise()
              .mean();
    }
  }
}

}  // namespace earshot::speaker
