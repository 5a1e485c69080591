#include "os/installation.h"

#include <fmt/core.h>

#include <filesystem>

#include "os/error.h"

namespace vmscope::os {

std::string bundled_library(std::string_view file_name, std::string_view description) {
  namespace fs = std::filesystem;
  const fs::path library =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/vmscope" / file_name;
  if (!fs::exists(library)) {
    throw Error(fmt::format("{} is missing: {}", description, library.string()),
                "Keep vmscope's bin and lib folders together.");
  }
  return library;
}

}  // namespace vmscope::os
