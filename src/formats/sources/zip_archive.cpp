#include "formats/sources/zip_archive.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <minizip/unzip.h>
#include <sys/stat.h>

#include <array>
#include <cstring>

#include "os/error.h"
#include "os/file.h"

namespace vmscope::formats {

/// The file as minizip reads it. It seeks for each entry and reads byte by byte, which through stdio takes
/// over 80 ms for the JDK's src.zip.
class ZipArchive::Input {
 public:
  explicit Input(const std::string& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status {};
    if (!file_ || fstat(file_.get(), &status) != 0)
      throw Error(fmt::format("cannot open {}: {}", path, errno_text()));
    size_ = status.st_size;
  }

  zlib_filefunc64_def functions() {
    return {.zopen64_file = [](void* self, const void* /*path*/, int /*mode*/) { return self; },
            .zread_file = [](void* self, void*, void* to, uLong size) { return of(self).read(to, size); },
            .ztell64_file = [](void* self, void*) -> ZPOS64_T { return of(self).position_; },
            .zseek64_file = [](void* self, void*, ZPOS64_T offset,
                               int from) { return of(self).seek(offset, from); },
            .zclose_file = [](void*, void*) { return 0; },
            .zerror_file = [](void*, void*) { return 1; },  // Asked after a short read.
            .opaque = this};
  }

 private:
  static Input& of(void* self) { return *static_cast<Input*>(self); }

  long seek(uint64_t offset, int from) {
    position_ = offset + (from == ZLIB_FILEFUNC_SEEK_CUR   ? position_
                          : from == ZLIB_FILEFUNC_SEEK_END ? size_
                                                           : 0);
    return 0;
  }

  uLong read(void* to, size_t size) {
    size_t done = 0;
    while (done < size && (position_ - buffer_start_ < buffered_ || fill())) {
      const size_t skipped = position_ - buffer_start_;
      const size_t count = std::min(size - done, buffered_ - skipped);
      std::memcpy(static_cast<char*>(to) + done, &buffer_[skipped], count);
      done += count;
      position_ += count;
    }
    return done;
  }

  bool fill() {
    buffer_start_ = position_;
    buffered_ = std::max<ssize_t>(pread(file_.get(), buffer_.data(), buffer_.size(), position_), 0);
    return buffered_ > 0;
  }

  os::Fd file_;
  uint64_t size_ = 0;
  uint64_t position_ = 0;
  std::array<char, size_t{1} << 16> buffer_{};
  uint64_t buffer_start_ = 0;
  size_t buffered_ = 0;
};

ZipArchive::ZipArchive(const std::string& path) : input_(std::make_unique<Input>(path)) {
  zlib_filefunc64_def functions = input_->functions();
  zip_ = unzOpen2_64(path.c_str(), &functions);
  if (zip_ == nullptr) throw Error(fmt::format("{} is not a jar or zip file, or is damaged", path));
}

ZipArchive::~ZipArchive() {
  unzClose(zip_);
}

void ZipArchive::for_each(const std::function<void(std::string_view, Entry)>& visit) {
  std::array<char, 4096> name{};
  for (int status = unzGoToFirstFile(zip_); status == UNZ_OK; status = unzGoToNextFile(zip_)) {
    unz_file_info64 info;
    unz64_file_pos position;
    if (unzGetCurrentFileInfo64(zip_, &info, name.data(), name.size(), nullptr, 0, nullptr, 0) == UNZ_OK &&
        info.size_filename < name.size() && unzGetFilePos64(zip_, &position) == UNZ_OK) {
      visit({name.data(), info.size_filename}, {position.pos_in_zip_directory, position.num_of_file});
    }
  }
}

std::optional<std::string> ZipArchive::read(Entry entry, size_t limit) {
  const unz64_file_pos position{entry.directory_offset, entry.number};
  unz_file_info64 info;
  if (unzGoToFilePos64(zip_, &position) != UNZ_OK ||
      unzGetCurrentFileInfo64(zip_, &info, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
      info.uncompressed_size > limit || unzOpenCurrentFile(zip_) != UNZ_OK) {
    return std::nullopt;
  }
  std::string content(info.uncompressed_size, '\0');
  const int size = unzReadCurrentFile(zip_, content.data(), content.size());
  const bool has_right_checksum = unzCloseCurrentFile(zip_) == UNZ_OK;
  if (!has_right_checksum || static_cast<size_t>(size) != content.size()) return std::nullopt;
  return content;
}

}  // namespace vmscope::formats
