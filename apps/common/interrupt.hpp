#pragma once

namespace earshot::apps {

/// From now on, the first SIGINT or SIGTERM only sets `interrupted`, so that work can be saved or cleared
/// away.
void catch_interrupts();
bool interrupted();

}  // namespace earshot::apps
