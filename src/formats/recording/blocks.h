#pragma once

// The outside of a recording: its header, and the checksummed blocks that carry one zstd stream.

#include <zstd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace vmscope::formats::recording {

constexpr std::string_view kMagic = "\x89vmscope";
constexpr uint32_t kVersion = 1;

/// The bytes before the first block.
std::string file_header();

/// Turns the content of successive blocks into the bytes to store.
class BlockPacker {
 public:
  BlockPacker();

  /// Throws Error if `content` is too large for a block.
  std::string pack(std::string_view content);

 private:
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> stream_;
  uint32_t checksum_ = 0;
};

/// Gives back the content of a file's blocks, in order.
class BlockUnpacker {
 public:
  /// `file` starts with kMagic and outlives this; `path` is for messages. Throws Error if the header is cut
  /// off or names another version.
  BlockUnpacker(std::string_view file, const std::string& path);

  /// Nothing if no whole block is left. Throws Malformed for a damaged one.
  std::optional<std::string> next();

  /// Where the next block starts.
  size_t offset() const { return offset_; }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> stream_;
  std::string_view file_;
  size_t offset_ = 0;
  uint32_t checksum_ = 0;
};

}  // namespace vmscope::formats::recording
