#include "eval/metrics/assignment.hpp"

#include <limits>
#include <tuple>

namespace earshot::eval {

std::vector<Eigen::Index> best_assignment(const Eigen::MatrixXd& gain) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  constexpr Eigen::Index kFree = -1;
  const Eigen::Index size = gain.rows();
  const Eigen::Index root = size;  // an extra column, from which each row's search starts
  std::vector<double> row_price(size, 0);
  std::vector<double> column_price(size + 1, 0);
  std::vector<Eigen::Index> row_of(size + 1, kFree);
  for (Eigen::Index new_row = 0; new_row < size; ++new_row) {
    // Dijkstra's search for the cheapest chain of swaps that ends at a free column.
    std::vector<double> cost(size, kFar);
    std::vector<Eigen::Index> came_from(size, root);
    std::vector<bool> reached(size + 1, false);
    Eigen::Index column = root;
    for (row_of[root] = new_row; row_of[column] != kFree;) {
      reached[column] = true;
      const Eigen::Index row = row_of[column];
      Eigen::Index nearest = kFree;
      for (Eigen::Index next = 0; next < size; ++next) {
        if (reached[next]) continue;
        const double reduced = -gain(row, next) - row_price[row] - column_price[next];
        if (reduced < cost[next]) std::tie(cost[next], came_from[next]) = std::pair(reduced, column);
        if (nearest == kFree || cost[next] < cost[nearest]) nearest = next;
      }
      const double step = cost[nearest];
      for (Eigen::Index other = 0; other <= size; ++other) {
        if (reached[other]) {
          row_price[row_of[other]] += step;
          column_price[other] -= step;
        } else {
          cost[other] -= step;
        }
      }
      column = nearest;
    }
    for (; column != root; column = came_from[column]) row_of[column] = row_of[came_from[column]];
  }
  std::vector<Eigen::Index> column_of(size);
  for (Eigen::Index column = 0; column < size; ++column) column_of[row_of[column]] = column;
  return column_of;
}

}  // namespace earshot::eval
