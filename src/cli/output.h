#pragma once

#include <string>
#include <string_view>

#include "os/file.h"

namespace vmscope::cli {

/// Prints one line on stderr. It may quote the target: it is made printable here.
void tell(std::string_view line);

/// Where a command's result goes: a file, or standard output. Every member throws Error if it fails.
///
/// Construct it before the work, so that a wrong path is reported at once. An existing file keeps its content
/// until the first write, and a new one is removed again unless `finish` is reached.
class Output {
 public:
  /// A `path` of `-` means standard output. Refuses to write to the file at `input_path`.
  Output(std::string path, const std::string& input_path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  bool is_standard_output() const { return path_ == "-"; }

  /// Not buffered.
  void write(std::string_view bytes);
  void finish();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  os::Fd file_;
  bool remove_at_end_ = false;
  bool holds_old_content_ = false;
};

}  // namespace vmscope::cli
