#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/frames.h"

namespace vmscope::formats {

/// Finds the source files of Java methods in folders and in jar or zip files.
///
/// A file matches if its path ends with the package and the file name, and it declares that package. One that
/// lies directly under a root is preferred. If the best matches differ, there is no match.
class SourceFiles {
 public:
  /// Throws Error if a root is neither a folder nor an archive that can be read.
  explicit SourceFiles(const std::vector<std::string>& roots);
  ~SourceFiles();

  /// The lines of the file that holds `method`, without their ends; none if it is not found. They may be any
  /// bytes, and stay valid for as long as this object lives.
  const std::vector<std::string>& lines_of(const model::Function& method);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vmscope::formats
