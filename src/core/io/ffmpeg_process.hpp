#pragma once

#include <sys/types.h>

#include <vector>

#include "core/io/descriptor.hpp"

namespace earshot {

/// A run of `ffmpeg` or `ffprobe`. It has no shell, and a process group of its own, so that Ctrl-C reaches
/// only the caller.
class FfmpegProcess {
 public:
  /// `command` starts with the program. It reads `input` as its standard input, or else what is sent.
  explicit FfmpegProcess(const std::vector<std::string>& command, const Descriptor* input = nullptr);
  FfmpegProcess(const FfmpegProcess&) = delete;
  FfmpegProcess& operator=(const FfmpegProcess&) = delete;
  /// Ends the program, if it still runs.
  ~FfmpegProcess();

  /// Its standard output.
  [[nodiscard]] const Descriptor& output() const { return socket_; }
  /// Returns false if the program no longer reads.
  bool send(std::string_view bytes);
  /// Ends what is sent, waits for the program, and returns whether it succeeded.
  bool wait();

  /// What it printed on standard error: the start, if that is long.
  [[nodiscard]] std::string messages() const { return messages_.read_at(0, 1 << 20); }
  /// Why it failed, in one line.
  [[nodiscard]] std::string reason() const;

 private:
  Descriptor socket_;
  Descriptor messages_ = memory_file();
  pid_t id_ = 0;
  int status_ = 0;
};

}  // namespace earshot
