#pragma once

#include "speaker/embedding/windows.hpp"

namespace earshot::speaker {

/// What clustering and resegmentation know of a recording.
struct Observations {
  /// The windows that lie within one window of the segmentation model.
  struct Group {
    Eigen::Index first_window;
    /// For each of them from the first on: the seconds in it of each local speaker.
    Eigen::Matrix<float, Eigen::Dynamic, LocalSpeakers::kCount, Eigen::RowMajor> seconds;
  };

  Observations(Segmentation found, std::vector<Window> cut, Matrix embedded);

  Segmentation segmentation;
  std::vector<Window> windows;
  Matrix embeddings;          ///< A unit row for each window.
  std::vector<Group> groups;  ///< One for each of `segmentation.local`.
};

}  // namespace earshot::speaker
