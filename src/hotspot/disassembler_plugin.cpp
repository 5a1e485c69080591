#include "hotspot/disassembler_plugin.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "os/error.h"
#include "os/file.h"

namespace vmscope::hotspot {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNameAJdk = "Name a JDK's home folder, or its bin/java.";

std::optional<fs::path> libjvm_under(const fs::path& home) {
  // Since JDK 9; JDK 8; its JRE.
  for (const char* folder : {"lib", "jre/lib/amd64", "lib/amd64"}) {
    const fs::path library = home / folder / "server/libjvm.so";
    std::error_code error;
    if (fs::is_regular_file(library, error)) return library;
  }
  return std::nullopt;
}

/// The folder of the JDK's libjvm.so.
fs::path vm_folder(const std::string& jdk) {
  std::error_code error;
  const fs::path given = fs::canonical(jdk, error);
  if (error) throw Error(fmt::format("cannot open {}: {}", jdk, error.message()), kNameAJdk);

  std::optional<fs::path> library = libjvm_under(given);
  if (!library) {
    // Some packages have the real home further down, and only a link in `bin`.
    const fs::path launcher = fs::canonical(fs::is_directory(given) ? given / "bin/java" : given, error);
    if (launcher.filename() == "java") library = libjvm_under(launcher.parent_path().parent_path());
  }
  if (!library)
    throw Error(fmt::format("{} is not a HotSpot JDK: it has no server/libjvm.so", jdk), kNameAJdk);

  // HotSpot looks beside the real file, which may belong to a JDK that the user does not mean to change.
  if (const fs::path real = fs::canonical(*library); real.parent_path() != library->parent_path()) {
    throw Error(fmt::format("{} is a link to {}", library->string(), real.string()),
                "The JVM looks for the plugin there. Name that JDK, or use LD_LIBRARY_PATH.");
  }
  return library->parent_path();
}

/// The first of the places that HotSpot searches which is taken.
std::optional<fs::path> existing_plugin(const fs::path& folder) {
  for (const fs::path& path : {folder / (std::string("lib") + kDisassemblerPlugin),
                               folder / kDisassemblerPlugin, folder.parent_path() / kDisassemblerPlugin}) {
    std::error_code error;
    if (fs::exists(fs::symlink_status(path, error))) return path;
  }
  return std::nullopt;
}

/// By renaming: to write into a library would crash a JVM that has it mapped.
void replace_file(const std::string& path, std::string_view content) {
  std::string temporary = path + ".XXXXXX";
  const os::Fd file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file && fchmod(file.get(), 0755) == 0 && os::write_all(file, content) &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  if (file) unlink(temporary.c_str());
  throw Error(fmt::format("cannot write {}: {}", path, errno_text(cause)),
              fmt::format("{} LD_LIBRARY_PATH as `vmscope hsdis` shows.",
                          cause == EACCES ? "Run this as the JDK's owner, or use" : "Instead, use"));
}

}  // namespace

InstalledPlugin install_disassembler(const std::string& plugin, const std::string& jdk, bool replace) {
  const std::optional<std::string> content = os::read_file(plugin);
  if (!content) throw Error(fmt::format("cannot read {}: {}", plugin, errno_text()));

  const fs::path folder = vm_folder(jdk);
  const std::optional<fs::path> existing = existing_plugin(folder);
  if (existing) {
    std::error_code error;
    if (fs::is_regular_file(*existing, error) && os::read_file(*existing) == content)
      return {.path = *existing, .was_there = true};
    if (!replace) {
      throw Error(fmt::format("this JDK has a different plugin: {}", existing->string()),
                  "Add --force to replace it.");
    }
  }
  const std::string path = existing.value_or(folder / kDisassemblerPlugin);
  replace_file(path, *content);
  return {.path = path};
}

}  // namespace vmscope::hotspot
