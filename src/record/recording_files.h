#pragma once

#include <string>

#include "model/profile.h"
#include "os/file.h"

namespace vmscope::record {

/// Names and creates the files of one `record` command. Every member throws Error if that fails.
class RecordingFiles {
 public:
  struct File {
    os::Fd fd;
    std::string path;
  };

  /// Checks now that `output` can be written, but leaves what is there until `create`.
  /// If it is empty, names are made from the program's and the time, in the current folder.
  explicit RecordingFiles(std::string output);

  /// The first JVM gets `output`; later ones get their pid before its extension.
  File create(const model::Origin& origin);

 private:
  std::string output_;
  bool output_used_ = false;
};

}  // namespace vmscope::record
