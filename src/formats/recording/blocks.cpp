#include "formats/recording/blocks.h"

#include <boost/endian/buffers.hpp>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>

#include "formats/recording/bytes.h"
#include "os/error.h"

namespace vmscope::formats::recording {
namespace {

using Word = boost::endian::little_uint32_buf_t;

/// On javac, level 1 takes 8% more space, and level 6 takes 2% less for a third more time.
constexpr int kCompressionLevel = 5;
constexpr int kWindowLog = 20;
constexpr int kMaxWindowLog = 23;
constexpr size_t kMaxContentSize = size_t{1} << 31;
/// A block takes at least this fraction of its content's size, so a small file cannot fill a reader's memory.
constexpr size_t kMaxExpansion = 64;

struct BlockHeader {
  Word checksum;
  Word content_size;
  Word packed_size;

  size_t block_size() const {
    return sizeof(BlockHeader) + std::max<size_t>(packed_size.value(), content_size.value() / kMaxExpansion);
  }
};

/// Starting from the previous block's checksum exposes blocks that are missing or out of order.
uint32_t checksum(uint32_t previous, std::string_view block) {
  block.remove_prefix(sizeof(BlockHeader::checksum));
  return static_cast<uint32_t>(crc32_z(previous, reinterpret_cast<const Bytef*>(block.data()), block.size()));
}

}  // namespace

std::string file_header() {
  const Word version(kVersion);
  return std::string(kMagic).append(reinterpret_cast<const char*>(version.data()), sizeof version);
}

BlockPacker::BlockPacker() : stream_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!stream_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(stream_.get(), ZSTD_c_compressionLevel, kCompressionLevel);
  ZSTD_CCtx_setParameter(stream_.get(), ZSTD_c_windowLog, kWindowLog);
}

std::string BlockPacker::pack(std::string_view content) {
  if (content.size() > kMaxContentSize) throw Error("too much data for one block of a recording");
  std::string block(sizeof(BlockHeader) + ZSTD_compressBound(content.size()), '\0');
  ZSTD_inBuffer input{content.data(), content.size(), 0};
  ZSTD_outBuffer output{block.data(), block.size(), sizeof(BlockHeader)};
  const size_t pending = ZSTD_compressStream2(stream_.get(), &output, &input, ZSTD_e_flush);
  if (pending != 0) throw Error(fmt::format("cannot compress the recording: {}", ZSTD_getErrorName(pending)));

  BlockHeader header{};
  header.content_size = static_cast<uint32_t>(content.size());
  header.packed_size = static_cast<uint32_t>(output.pos - sizeof header);
  block.resize(output.pos);
  block.resize(header.block_size());
  std::memcpy(block.data(), &header, sizeof header);
  header.checksum = checksum_ = checksum(checksum_, block);
  std::memcpy(block.data(), &header, sizeof header);
  return block;
}

BlockUnpacker::BlockUnpacker(std::string_view file, const std::string& path)
    : stream_(ZSTD_createDCtx(), ZSTD_freeDCtx), file_(file), offset_(kMagic.size() + sizeof(Word)) {
  if (!stream_) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax, kMaxWindowLog);
  if (file.size() < offset_) throw Error(path + " is cut off within its header", "Copy or record it again.");
  Word version{};
  std::memcpy(&version, file.data() + kMagic.size(), sizeof version);
  if (version.value() != kVersion) {
    throw Error(fmt::format("{} is a recording of format version {}; this vmscope reads version {}", path,
                            version.value(), kVersion),
                "Open it with the vmscope that recorded it, or a newer one.");
  }
}

std::optional<std::string> BlockUnpacker::next() {
  const std::string_view rest = file_.substr(offset_);
  BlockHeader header{};
  if (rest.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, rest.data(), sizeof header);
  if (rest.size() < header.block_size()) return std::nullopt;
  checksum_ = checksum(checksum_, rest.substr(0, header.block_size()));
  if (checksum_ != header.checksum.value()) throw Malformed("a wrong checksum");

  // The spare byte shows whether there is more content than the header says.
  std::string content(size_t{header.content_size.value()} + 1, '\0');
  ZSTD_inBuffer input{rest.data() + sizeof header, header.packed_size.value(), 0};
  ZSTD_outBuffer output{content.data(), content.size(), 0};
  const size_t result = ZSTD_decompressStream(stream_.get(), &output, &input);
  if (ZSTD_isError(result) || input.pos != input.size || output.pos != header.content_size.value()) {
    throw Malformed("compressed data that does not match its sizes");
  }
  content.pop_back();
  offset_ += header.block_size();
  return content;
}

}  // namespace vmscope::formats::recording
