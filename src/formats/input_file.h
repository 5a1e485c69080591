#pragma once

#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's own name

namespace vmscope::formats {

/// A source file or pipe, which may be gzipped. It is read once, so call either `bytes` or `text`. Every
/// member throws Error if the file cannot be read.
class InputFile {
 public:
  /// The most that text, or anything that is unpacked, may take.
  static constexpr size_t kSizeLimit = size_t{1} << 30;

  explicit InputFile(std::string path);

  /// The first few kilobytes, to tell the kind by: a foreign file may be huge or endless.
  std::string_view head() const { return content_; }
  /// False only if the head is binary, and the file too large to search.
  bool may_be_text() const;

  std::string bytes();
  /// As UTF-8 with LF line ends, plain spaces and no byte order mark. UTF-16 is told by its mark.
  std::string text();
  /// Once the content is read: whether it stops short because the gzip stream is cut off or damaged.
  bool is_partly_unpacked() const { return is_partly_unpacked_; }

 private:
  bool read_more(size_t count);
  std::string read_rest(size_t limit);

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  size_t size_on_disk_ = 0;
  std::string content_;
  bool is_partly_unpacked_ = false;
};

}  // namespace vmscope::formats
