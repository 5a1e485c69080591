#include "formats/source_files.h"

#include <dirent.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "formats/sources/text.h"
#include "formats/sources/zip_archive.h"
#include "os/error.h"
#include "os/file.h"

namespace vmscope::formats {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

constexpr size_t kLongestFile = size_t{32} << 20;

/// A file directly under a root is a better match than one under some folder in it.
enum class Depth : uint8_t { kDirect, kNested };

bool is_source_file(std::string_view name) {
  return name.ends_with(".java") || name.ends_with(".kt") || name.ends_with(".scala") ||
         name.ends_with(".groovy");
}

std::string_view last_part(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// All before the last separator; empty if there is none.
std::string_view parent_of(std::string_view path, char separator = '/') {
  const size_t end = path.rfind(separator);
  return path.substr(0, end == std::string_view::npos ? 0 : end);
}

class Root {
 public:
  virtual ~Root() = default;
  /// The content of each file whose path is `path` or, if nested, ends with it.
  virtual std::vector<std::string> find(const std::string& path, Depth depth) = 0;
};

class Folder final : public Root {
 public:
  explicit Folder(const std::string& path) : top_((fs::canonical(path) / "").string()) {}

  std::vector<std::string> find(const std::string& path, Depth depth) override {
    std::vector<std::string> found;
    if (depth == Depth::kDirect) {
      read(top_ + path, found);
      return found;
    }
    if (!std::exchange(is_listed_, true)) list();
    for (const std::string& folder : package_trees_) read(folder + path, found);
    const std::string ending = '/' + path;
    for (const std::string& file : other_files_) {
      if (file.ends_with(ending)) read(file, found);
    }
    return found;
  }

 private:
  /// Whether by convention only packages are below it: `src/main/java`, `target/classes`. Such folders hold
  /// most of a project's files, and need not be listed.
  static bool is_package_tree(std::string_view path) {
    const std::string_view name = last_part(path);
    const std::string_view parent = last_part(parent_of(path));
    if (name.ends_with("classes")) return parent == "target" || parent == "build";
    return (name == "java" || name == "kotlin" || name == "scala" || name == "groovy" ||
            name == "resources") &&
           last_part(parent_of(parent_of(path))) == "src";
  }

  /// With `readdir`, since std::filesystem takes several times as long.
  void list() {
    for (std::vector<std::string> pending{top_}; !pending.empty();) {
      const std::string folder = std::move(pending.back());
      pending.pop_back();
      const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.c_str()), closedir);
      while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
        const std::string_view name = entry->d_name;
        if (name.starts_with('.') || name == "node_modules") continue;
        std::string path = folder + entry->d_name;
        std::error_code error;
        if (entry->d_type == DT_UNKNOWN ? fs::is_directory(fs::symlink_status(path, error))
                                        : entry->d_type == DT_DIR) {
          (is_package_tree(path) ? package_trees_ : pending).push_back(path + '/');
        } else if (is_source_file(name)) {
          other_files_.push_back(std::move(path));
        }
      }
    }
  }

  void read(const std::string& path, std::vector<std::string>& found) const {
    std::error_code error;
    if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > kLongestFile) return;
    const std::string real = fs::canonical(path, error);
    if (!real.starts_with(top_)) return;  // A link leads out.
    if (auto content = os::read_file(real)) found.push_back(std::move(*content));
  }

  std::string top_;  ///< Ends with a slash, as every folder here does.
  bool is_listed_ = false;
  std::vector<std::string> package_trees_;
  std::vector<std::string> other_files_;
};

class Archive final : public Root {
 public:
  explicit Archive(const std::string& path) : zip_(path) {
    zip_.for_each([&](std::string_view name, ZipArchive::Entry entry) {
      if (is_source_file(name)) files_.emplace_back(name, entry);
    });
  }

  std::vector<std::string> find(const std::string& path, Depth depth) override {
    std::vector<std::string> found;
    const std::string ending = '/' + path;
    for (const auto& [name, entry] : files_) {
      if (name != path && !name.ends_with(ending)) continue;
      // Of a multi-release jar, any version may be the one that ran.
      const bool is_direct = name == path || name.starts_with("META-INF/versions/");
      if (is_direct != (depth == Depth::kDirect)) continue;
      if (auto content = zip_.read(entry, kLongestFile)) found.push_back(std::move(*content));
    }
    return found;
  }

 private:
  ZipArchive zip_;
  std::vector<std::pair<std::string, ZipArchive::Entry>> files_;
};

/// `a.b` for `a.b.Outer$Inner.method`.
std::string package_of(std::string_view method) {
  return std::string(parent_of(parent_of(method, '.'), '.'));
}

bool is_plain_name(std::string_view name) {
  return name.find('/') == std::string_view::npos && name.find('\0') == std::string_view::npos;
}

}  // namespace

struct SourceFiles::State {
  std::vector<std::unique_ptr<Root>> roots;
  std::map<std::pair<std::string, std::string>, Lines> files;  ///< By package and file name.

  Lines load(const std::string& package, const std::string& file) const {
    if (!is_source_file(file) || !is_plain_name(file) || !is_plain_name(package)) return {};
    std::string path = package.empty() ? "" : package + '.';
    std::ranges::replace(path, '.', '/');  // So no `..` is left.
    path += file;

    for (const Depth depth : {Depth::kDirect, Depth::kNested}) {
      std::optional<Lines> match;
      for (const auto& root : roots) {
        for (const std::string& content : root->find(path, depth)) {
          // The path alone would take a file of `com.example` for one of `example`.
          if (declared_package(content) != package) continue;
          Lines lines = source_lines(content);
          if (match && *match != lines) return {};
          match = std::move(lines);
        }
      }
      if (match) return std::move(*match);
    }
    return {};
  }
};

SourceFiles::SourceFiles(const std::vector<std::string>& roots) : state_(std::make_unique<State>()) {
  for (const std::string& path : roots) {
    try {
      std::error_code error;
      if (!fs::is_directory(path, error)) {
        state_->roots.push_back(std::make_unique<Archive>(path));
      } else if (access(path.c_str(), R_OK | X_OK) == 0) {
        state_->roots.push_back(std::make_unique<Folder>(path));
      } else {
        throw Error(fmt::format("cannot open {}: {}", path, errno_text()));
      }
    } catch (const Error& error) {
      throw Error(error.what(), "Sources can be in a folder, or in a jar or zip file.");
    }
  }
}

SourceFiles::~SourceFiles() = default;

const std::vector<std::string>& SourceFiles::lines_of(const model::Function& method) {
  const auto [file, is_new] = state_->files.try_emplace({package_of(method.name), method.file});
  if (is_new) file->second = state_->load(file->first.first, method.file);
  return file->second;
}

}  // namespace vmscope::formats
