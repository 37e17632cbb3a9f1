#include "common/command_line.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <iostream>

#include "common/paths.hpp"
#include "common/processor_check.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot::apps {
namespace {

/// Reads two whole numbers with `separator` between them.
std::pair<int, int> parse_pair(const std::string& text, char separator, const std::string& expected) {
  std::istringstream words(text);
  std::pair<int, int> pair;
  char between = 0;
  if (!(words >> pair.first >> between >> pair.second) || between != separator || !words.eof()) {
    throw UsageError(expected + ", not \"" + text + "\"");
  }
  return pair;
}

/// Before any static object is made.
[[gnu::constructor(101)]] void on_start() { check_processor(); }

void prepare_heap() {
  // Each clip frees and allocates the same memory. Keep it, or the kernel clears it each time.
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
  // Faults of small pages would take a sixth of a short job's time.
  constexpr std::size_t kHugePage = 2 << 20;
  void* start = std::aligned_alloc(kHugePage, 14 * kHugePage);
  madvise(start, 14 * kHugePage, MADV_HUGEPAGE);
  std::free(start);
}

/// CLI11 takes a word in brackets for a list, so a path such as `[2024]` needs another spelling.
std::string shielded(const std::string& word) {
  return word.starts_with('[') && word.ends_with(']') && is_there(word) ? "./" + word : word;
}

}  // namespace

int run_tool(const std::string& name, const std::string& description, int (*body)(CLI::App&, int, char**),
             int argc, char** argv) {
  prepare_heap();
  CLI::App app(description, name);
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", name + " " EARSHOT_VERSION);
  std::vector<std::string> words;
  std::transform(argv, argv + argc, std::back_inserter(words), shielded);
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  try {
    return body(app, argc, arguments.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitUsage;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return dynamic_cast<const UsageError*>(&error) != nullptr ? kExitUsage : kExitFailed;
  }
}

void add_batch_flags(CLI::App& app, BatchOptions& options) {
  options.tool = app.get_name();
  app.add_option("inputs", options.inputs, "Audio files, folders of them, or - for standard input")
      ->default_str("");
  app.add_option("-o,--output", options.output, "A file, a folder, or - for standard output")
      ->default_str("");
  const std::string group = "Batches";
  app.add_option("--list", options.list,
                 "A file of further inputs: a path, or Kaldi's \"id path\", on each line")
      ->default_str("")
      ->group(group);
  app.add_option("--threads", options.threads, "Threads to use")->check(CLI::Range(1, 1024))->group(group);
  app.add_flag("--skip-existing", options.skip_existing, "Leave out inputs whose result exists")
      ->group(group);
  const auto set_shard = [&](const std::string& text) {
    std::tie(options.shard, options.shards) = parse_pair(text, '/', "--shard takes I/N, such as 1/4");
    if (options.shard < 1 || options.shard > options.shards)
      throw UsageError("--shard I/N needs I from 1 to N");
  };
  app.add_option_function<std::string>("--shard", set_shard,
                                       "Do only the Ith of N equal parts, counting from 1")
      ->type_name("I/N")
      ->group(group);
  const auto set_raw = [&](const std::string& text) {
    const auto layout = parse_pair(text, ',', "--raw takes RATE,CHANNELS, such as 16000,1");
    options.raw = as_usage([&] { return AudioFormat{layout.first, layout.second}.checked(); });
  };
  app.add_option_function<std::string>("--raw", set_raw,
                                       "The inputs are headerless 16-bit little-endian samples")
      ->type_name("RATE,CHANNELS")
      ->group(group);
  const auto set_audio_format = [&](const std::string& text) {
    options.audio_extension = text.starts_with('.') ? text : "." + text;
    if (!has_writable_extension("a" + options.audio_extension)) {
      throw UsageError("--audio-format takes wav, flac, ogg, opus, mp3, aiff or the like, not \"" + text +
                       "\"");
    }
  };
  app.add_option_function<std::string>("--audio-format", set_audio_format,
                                       "Of audio written into a folder: wav, flac, ...")
      ->group(group);
  app.add_option("--report", options.report,
                 "Also write a web page with spectrograms, players and the timeline")
      ->type_name("FILE.html")
      ->group(group);
  app.add_flag("--json", options.json, "Print a line of JSON for each input")->group(group);
  app.add_flag("-q,--quiet", options.quiet, "Print only errors")->group(group);
}

}  // namespace earshot::apps
