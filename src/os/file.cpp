#include "os/file.h"

#include <fcntl.h>

#include <array>
#include <cerrno>

namespace vmscope::os {

std::optional<std::string> read_all(const Fd& file) {
  std::string content;
  std::array<char, 65536> chunk;
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file.get(), chunk.data(), chunk.size()));
    if (count < 0) return std::nullopt;
    if (count == 0) return content;
    content.append(chunk.data(), count);
  }
}

std::optional<std::string> read_file(const std::string& path) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? read_all(file) : std::nullopt;
}

bool write_all(const Fd& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(file.get(), bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace vmscope::os
