#include "common/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace earshot::apps {

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, '?');
  return text;
}

Console::Console(std::size_t files, bool wants_bar)
    : files_(files), has_bar_(wants_bar && isatty(STDERR_FILENO) == 1) {}

Console::~Console() { clear_bar(); }

void Console::clear_bar() {
  if (shown_percent_ >= 0) std::cerr << "\r\x1B[K";
  shown_percent_ = -1;
}

void Console::message(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  clear_bar();
  std::cerr << printable(line) + '\n';
}

void Console::result(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  clear_bar();
  std::cout << line << '\n' << std::flush;
}

void Console::advance(double share) {
  if (!has_bar_) return;
  const std::scoped_lock lock(mutex_);
  done_ += share;
  const int percent = std::clamp(static_cast<int>(100 * done_ / static_cast<double>(files_)), 0, 100);
  if (percent == shown_percent_) return;
  shown_percent_ = percent;
  std::string bar(percent / 4, '#');
  bar.resize(25, ' ');
  std::cerr << "\r[" + bar + "] " + std::to_string(percent) + "%\x1B[K";
}

}  // namespace earshot::apps
