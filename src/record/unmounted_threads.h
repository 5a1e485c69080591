#pragma once

#include "hotspot/vm.h"
#include "model/profile.h"

// Virtual threads that are not mounted. Only the JVM can list them, and it runs Java code for that.
namespace vmscope::record {

/// Why asking could harm the JVM or would not be answered; nothing if it is safe.
std::optional<std::string> reason_not_to_ask(const hotspot::Vm& vm);

/// Adds the virtual threads of `theirs`, a `Thread.dump_to_file`, to `ours`, with their monitors.
void add_unmounted_threads(model::ThreadDump theirs, model::ThreadDump& ours, model::Profile& profile);

/// Forgets the locks' objects of each virtual thread in `first` that does not stand the same in `second`.
void keep_only_steady_locks(model::ThreadDump& first, const model::ThreadDump& second);

}  // namespace vmscope::record
