#include "record/recording_files.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>

#include "os/error.h"

namespace vmscope::record {
namespace {

namespace fs = std::filesystem;

Error cannot_write(const std::string& path, int code) {
  return Error(fmt::format("cannot write {}: {}", path, errno_text(code)), "Choose another file with -o.");
}

/// `Shop` for `com.example.Shop`, `shop` for `lib/shop.jar`, and only characters that a shell takes as they
/// are.
std::string short_name(std::string name) {
  if (name.ends_with(".jar") || name.ends_with(".java"))
    name.erase(name.rfind('.'));
  else
    name.erase(0, name.rfind('.') + 1);
  name = name.substr(name.rfind('/') + 1, 40);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '.'; }, '_');
  return name.empty() || name[0] == '-' || name[0] == '.' ? "jvm" + name : name;
}

}  // namespace

RecordingFiles::RecordingFiles(std::string output) : output_(std::move(output)) {
  std::error_code unknown;
  const fs::path path = fs::absolute(output_.empty() ? "recording" : output_);
  if (fs::is_directory(output_, unknown)) throw cannot_write(output_, EISDIR);
  const fs::path needed = !output_.empty() && fs::exists(path, unknown) ? path : path.parent_path();
  if (access(needed.c_str(), W_OK) != 0)
    throw cannot_write(output_.empty() ? "to the current folder" : output_, errno);
}

RecordingFiles::File RecordingFiles::create(const model::Origin& origin) {
  std::string path = output_;
  int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
  if (output_.empty()) {
    const std::time_t start = std::chrono::floor<std::chrono::seconds>(origin.start).count();
    const std::string stem =
        fmt::format("{}-{}-{:%Y%m%d-%H%M%S}", short_name(origin.program), origin.pid, fmt::localtime(start));
    path = stem + ".vmscope";
    for (int number = 2; fs::exists(path); ++number) path = fmt::format("{}-{}.vmscope", stem, number);
    flags |= O_EXCL;
  } else if (std::exchange(output_used_, true)) {
    path = fs::path(output_).replace_extension(
        fmt::format("{}{}", origin.pid, fs::path(output_).extension().string()));
    flags |= O_NOFOLLOW;
  }
  os::Fd file(open(path.c_str(), flags, 0666));
  if (!file) throw cannot_write(path, errno);
  if (fs::is_regular_file(path)) {
    if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw Error(fmt::format("another vmscope is writing {}", path), "Choose another file with -o.");
    }
    if (ftruncate(file.get(), 0) != 0) throw cannot_write(path, errno);
  }
  return {std::move(file), path};
}

}  // namespace vmscope::record
