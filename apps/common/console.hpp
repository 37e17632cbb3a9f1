#pragma once

#include <mutex>
#include <string>

namespace earshot::apps {

/// Control characters, which a file's name may hold, become `?`.
std::string printable(std::string text);

/// Keeps the lines of several threads apart, with a progress bar below them on a terminal.
class Console {
 public:
  Console(std::size_t files, bool wants_bar);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// A `printable` line on standard error.
  void message(const std::string& line);
  /// A line on standard output.
  void result(const std::string& line);
  /// Notes that this much more of one file is done.
  void advance(double share);

 private:
  void clear_bar();

  std::mutex mutex_;
  std::size_t files_;
  bool has_bar_;
  double done_ = 0;
  int shown_percent_ = -1;
};

}  // namespace earshot::apps
