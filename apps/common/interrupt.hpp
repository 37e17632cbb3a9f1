#pragma once

namespace earshot::apps {

/// From now on, the signals that would end the program are only counted, so that work can be saved or cleared
/// away. The third ends it.
void catch_interrupts();
/// Signals within a second count as one, since a terminal or `timeout` may send two.
int interrupts();
inline bool interrupted() { return interrupts() > 0; }

}  // namespace earshot::apps
