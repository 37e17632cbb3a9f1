#include "core/io/ffmpeg_process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "core/io/file_errors.hpp"
#include "core/text/text.hpp"

namespace earshot {

FfmpegProcess::FfmpegProcess(const std::vector<std::string>& command, const Descriptor* input) {
  // Unlike a pipe, a socket can be written without the risk of SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot start ", command.front(), ": ", system_reason());
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, (input != nullptr ? *input : far_end).get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, far_end.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, messages_.get(), STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&id_, words.front(), &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == ENOENT) {
    fail("a format other than PCM or FLAC needs FFmpeg, and its program ", command.front(),
         " is not on the PATH; on Debian or Ubuntu: sudo apt install ffmpeg");
  }
  if (error != 0) fail("cannot start ", command.front(), ": ", std::generic_category().message(error));
}

FfmpegProcess::~FfmpegProcess() {
  if (id_ != 0 && waitpid(id_, nullptr, WNOHANG) == 0) kill(id_, SIGKILL);
  wait();
}

bool FfmpegProcess::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool FfmpegProcess::wait() {
  shutdown(socket_.get(), SHUT_WR);
  while (id_ != 0 && waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return status_ == 0;
}

std::string FfmpegProcess::reason() const {
  const std::string text = messages();
  const std::vector<std::string_view> lines = split(text, "\n");
  if (lines.empty()) return "FFmpeg ended early";
  // A line may start with "[mp3 @ 0x5a3c] ", or with the file's name.
  std::string_view line = lines.front();
  while (line.starts_with('[') && line.find("] ") != std::string_view::npos)
    line.remove_prefix(line.find("] ") + 2);
  if (line.find("file:") != std::string_view::npos && line.find(": ") != std::string_view::npos)
    line.remove_prefix(line.rfind(": ") + 2);
  return std::string(line);
}

}  // namespace earshot
