#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace vmscope::os {

/// Owns a file descriptor. Empty (false) when the call that should have made it failed.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd() {
    if (fd_ >= 0) ::close(fd_);
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

  /// A path that names this open file, for calls that take no descriptor.
  std::string path() const { return "/proc/self/fd/" + std::to_string(fd_); }

 private:
  int fd_ = -1;
};

/// Everything up to the end of the file; nothing, with errno set, on failure.
std::optional<std::string> read_all(const Fd& file);
std::optional<std::string> read_file(const std::string& path);

/// False, with errno set, if not everything could be written.
bool write_all(const Fd& file, std::string_view bytes);

}  // namespace vmscope::os
