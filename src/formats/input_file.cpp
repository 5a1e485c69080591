#include "formats/input_file.h"

#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>

#include "os/error.h"

namespace vmscope::formats {
namespace {

constexpr size_t kHeadSize = 4096;
constexpr size_t kChunkSize = size_t{1} << 18;
constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

bool is_utf16(std::string_view text) {
  return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
}

[[noreturn]] void throw_unreadable(const std::string& path) {
  throw Error(fmt::format("cannot read {}: {}", path, errno_text()));
}

std::string from_utf16(std::string text, const std::string& path) {
  iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) throw Error(path + " is UTF-16, which iconv lacks here");
  std::string converted(text.size() / 2 * 3, '\0');
  char* in = text.data();
  char* out = converted.data();
  size_t in_left = text.size();
  size_t out_left = converted.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  converted.resize(converted.size() - out_left);
  return converted;
}

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\r');
}

/// Text that was copied from a web page has these for spaces.
void replace_no_break_spaces(std::string& text) {
  constexpr std::string_view kSpace = "\u00a0";
  size_t from = text.find(kSpace);
  if (from == std::string::npos) return;
  size_t to = from;
  while (from < text.size()) {
    const bool is_space = std::string_view(text).substr(from).starts_with(kSpace);
    text[to++] = is_space ? ' ' : text[from];
    from += is_space ? kSpace.size() : 1;
  }
  text.resize(to);
}

}  // namespace

InputFile::InputFile(std::string path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  struct stat status {};
  if (!file_ || stat(path_.c_str(), &status) != 0) throw_unreadable(path_);
  if (S_ISDIR(status.st_mode)) throw Error(path_ + " is a folder", "Name a file in it.");
  size_on_disk_ = status.st_size;
  read_more(kHeadSize);
}

bool InputFile::may_be_text() const {
  // A log that was truncated under its writer starts with NULs.
  const bool is_bounded = size_on_disk_ > 0 && size_on_disk_ <= kSizeLimit;
  return is_bounded || is_utf16(content_) || content_.find('\0') == std::string::npos;
}

std::string InputFile::bytes() {
  return read_rest(gzdirect(file_.get()) != 0 ? SIZE_MAX : kSizeLimit);
}

std::string InputFile::text() {
  std::string text = read_rest(kSizeLimit);
  if (is_utf16(text)) text = from_utf16(std::move(text), path_);
  if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
  unify_line_ends(text);
  replace_no_break_spaces(text);
  return text;
}

bool InputFile::read_more(size_t count) {
  const size_t before = content_.size();
  content_.resize(before + count);
  const int got = gzread(file_.get(), &content_[before], count);
  content_.resize(before + std::max(got, 0));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw_unreadable(path_);
  is_partly_unpacked_ |= status != Z_OK;
  return got > 0;
}

std::string InputFile::read_rest(size_t limit) {
  if (size_on_disk_ <= limit) {
    content_.reserve(size_on_disk_ + 2 * kChunkSize);
    while (content_.size() <= limit && read_more(kChunkSize)) continue;
  }
  if (std::max(size_on_disk_, content_.size()) > limit) {
    throw Error(fmt::format("{} holds more than the {} GiB that vmscope reads", path_, kSizeLimit >> 30),
                "Cut out the part that you need, for example with `tail -c 500M`.");
  }
  return std::move(content_);
}

}  // namespace vmscope::formats
