// libFuzzer's entry. EARSHOT_PARSER names the parser, and the mutation test writes seeds for each.

#include <cstdlib>

#include "core/io/scratch_file.hpp"
#include "earshot/core/files.hpp"
#include "fuzz/parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const char* const name = std::getenv("EARSHOT_PARSER");
  static const earshot::ScratchFile file;
  earshot::write_file(file.path(), {bytes, size});
  try {
    earshot::parsers().at(name == nullptr ? "rttm" : name)(file.path());
  } catch (const earshot::Error&) {
    return 0;
  }
  return 0;
}
