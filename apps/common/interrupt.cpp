#include "common/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <initializer_list>

namespace earshot::apps {
namespace {

std::atomic<int> count = 0;
std::atomic<std::int64_t> counted_at_ms = 0;

void on_signal(int signal) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
  if (count > 0 && (signal == SIGPIPE || now_ms < counted_at_ms + 1000)) return;
  counted_at_ms = now_ms;
  if (++count < 3) return;
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    const bool is_under_nohup = signal == SIGHUP && before.sa_handler == SIG_IGN;
    if (!is_under_nohup) sigaction(signal, &action, nullptr);
  }
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // the write then fails, as on a full disk
}

int interrupts() { return count; }

}  // namespace earshot::apps
