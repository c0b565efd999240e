// Lets Ctrl-C end a wait for a pipe or for a directory's lock.
#pragma once

namespace rillflow::files {

// Called when a signal interrupts a system call, which is then repeated unless this throws. Set it
// once, before any file is used.
extern void (*handle_signals)();

}  // namespace rillflow::files
