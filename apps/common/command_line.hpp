#pragma once

#include <CLI/CLI.hpp>

#include "common/batch_options.hpp"

namespace earshot::apps {

/// Runs `body`, which declares the flags, parses them and does the work. Whatever it throws becomes
/// a message and an exit status.
int run_tool(const std::string& name, const std::string& description, int (*body)(CLI::App&, int, char**),
             int argc, char** argv);

/// Declares the inputs and the flags that every processing tool has.
void add_batch_flags(CLI::App& app, BatchOptions& options);

}  // namespace earshot::apps
