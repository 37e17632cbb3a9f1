#pragma once

namespace earshot::apps {

/// Ends the program with a message if the processor lacks an instruction set that it was built for. It runs
/// on any processor, and must come before all other code.
void check_processor();

}  // namespace earshot::apps
