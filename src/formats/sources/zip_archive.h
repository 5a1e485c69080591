#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace vmscope::formats {

/// A zip or jar file, open for reading.
class ZipArchive {
 public:
  struct Entry {
    uint64_t directory_offset = 0;
    uint64_t number = 0;
  };

  /// Throws Error if the file cannot be read or is no archive.
  explicit ZipArchive(const std::string& path);
  ~ZipArchive();

  /// Stops early where the archive's directory is damaged.
  void for_each(const std::function<void(std::string_view name, Entry entry)>& visit);
  /// Nothing if the entry is damaged, encrypted or longer than `limit`.
  std::optional<std::string> read(Entry entry, size_t limit);

 private:
  class Input;
  std::unique_ptr<Input> input_;
  void* zip_ = nullptr;
};

}  // namespace vmscope::formats
