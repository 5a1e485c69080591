#include "formats/source.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "formats/recording/reader.h"
#include "os/error.h"
#include "os/file.h"

namespace vmscope::formats {
namespace {

constexpr size_t kHeadSize = 4096;
constexpr const char* kHowToRecord = "Name a .vmscope file; `vmscope record PID` makes one.";

[[noreturn]] void throw_unreadable(const std::string& path) {
  if (errno == EISDIR) throw Error(path + " is a folder", kHowToRecord);
  throw Error(fmt::format("cannot read {}: {}", path, errno_text()));
}

}  // namespace

model::Profile read_source(const std::string& path) {
  const os::Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_unreadable(path);

  // The kind is told from the head alone, since a foreign file may be huge or endless.
  std::string head(kHeadSize, '\0');
  const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), head.data(), head.size()));
  if (count < 0) throw_unreadable(path);
  head.resize(count);
  if (head.empty()) throw Error(path + " is empty", kHowToRecord);
  if (!is_recording(head)) throw Error(path + " is not a vmscope recording", kHowToRecord);

  auto content = os::read_all(file);
  if (!content) throw_unreadable(path);
  return read_recording(content->insert(0, head), path);
}

}  // namespace vmscope::formats
