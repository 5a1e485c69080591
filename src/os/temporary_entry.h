#pragma once

#include <string>

#include "os/process.h"

namespace vmscope::os {

/// An unguessable name in a process's own /tmp, which may be in a container. Whatever has been made under
/// that name is removed again by the destructor.
class TemporaryEntry {
 public:
  /// Throws Error if the folder is out of reach.
  TemporaryEntry(const Process& viewer, std::string_view suffix);
  TemporaryEntry(const TemporaryEntry&) = delete;
  ~TemporaryEntry();

  std::string path_for_viewer() const { return "/tmp/" + name_; }
  /// Leads through no link that the viewer's user could plant on the way to the folder.
  std::string path_for_us() const { return folder_.path() + "/" + name_; }

 private:
  Fd folder_;
  std::string name_;
};

}  // namespace vmscope::os
