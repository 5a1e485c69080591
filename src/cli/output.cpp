#include "cli/output.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "os/error.h"
#include "views/text.h"

namespace vmscope::cli {

void tell(std::string_view line) {
  std::fputs((views::printable(line) + '\n').c_str(), stderr);
}

Output::Output(std::string path, const std::string& input_path) : path_(std::move(path)) {
  std::error_code absent;
  if (is_standard_output()) {
    file_ = os::Fd(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else {
    remove_at_end_ = !std::filesystem::exists(std::filesystem::symlink_status(path_, absent));
    holds_old_content_ = std::filesystem::is_regular_file(path_, absent);
    file_ = os::Fd(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  }
  if (!file_) fail();
  if (!remove_at_end_ && std::filesystem::equivalent(file_.path(), input_path, absent)) {
    throw UsageError(fmt::format("the output would overwrite the source {}", input_path),
                     "Give another file to -o.");
  }
}

Output::~Output() {
  if (remove_at_end_) ::unlink(path_.c_str());
}

void Output::write(std::string_view bytes) {
  if (std::exchange(holds_old_content_, false) && ::ftruncate(file_.get(), 0) != 0) fail();
  if (!os::write_all(file_, bytes)) fail();
}

void Output::finish() {
  write({});  // An empty result replaces the old content too.
  remove_at_end_ = false;
}

void Output::fail() const {
  const std::string reason = errno_text();
  throw Error(
      fmt::format("cannot write to {}: {}", is_standard_output() ? "standard output" : path_, reason));
}

}  // namespace vmscope::cli
