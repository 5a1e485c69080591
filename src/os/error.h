#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace vmscope {

/// A failure for the user to read: `what()` is the cause, `remedy()` what to do about it.
/// Both are plain text that may quote the target; whoever prints them escapes them.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, std::string remedy = {})
      : std::runtime_error(cause), remedy_(std::move(remedy)) {}

  const std::string& remedy() const { return remedy_; }

 private:
  std::string remedy_;
};

/// The command line asks for something that cannot be meant.
class UsageError : public Error {
  using Error::Error;
};

inline std::string errno_text(int code = errno) {
  return std::generic_category().message(code);
}

}  // namespace vmscope
