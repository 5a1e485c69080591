#include "os/temporary_entry.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <random>

#include "os/error.h"

namespace vmscope::os {

TemporaryEntry::TemporaryEntry(const Process& viewer, std::string_view suffix)
    : folder_(viewer.open_in_root("/tmp", O_PATH | O_DIRECTORY)) {
  if (!folder_) {
    throw Error(fmt::format("cannot open /tmp of process {}: {}", viewer.pid(), errno_text()),
                "Give the JVM a /tmp that can be written to.");
  }
  std::random_device random;
  name_ = fmt::format(".vmscope-{:08x}{:08x}{}", random(), random(), suffix);
}

TemporaryEntry::~TemporaryEntry() {
  unlinkat(folder_.get(), name_.c_str(), 0);
}

}  // namespace vmscope::os
