#include "support/temp_dir.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "os/error.h"
#include "os/file.h"

namespace vmscope::test {

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "vmscope-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw Error("cannot create " + path_ + ": " + errno_text());
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(const std::string& name, std::string_view content) const {
  std::string path = *this / name;
  const os::Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  if (!file || !os::write_all(file, content)) throw Error("cannot write " + path + ": " + errno_text());
  return path;
}

}  // namespace vmscope::test
