#include "views/page_block.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <climits>

#include "os/error.h"

namespace vmscope::views {

PageBlock::PageBlock() : stream_(std::make_unique<z_stream>()) {
  constexpr int kLevel = 3;  // Higher levels take several times as long, for a few percent.
  constexpr int kGzipHeader = 16;
  if (deflateInit2(stream_.get(), kLevel, Z_DEFLATED, MAX_WBITS + kGzipHeader, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

PageBlock::~PageBlock() {
  deflateEnd(stream_.get());
}

void PageBlock::pack(std::string_view bytes, int flush) {
  if (bytes.size() > UINT_MAX)
    throw Error("the profile is too large for a page", "Record for less time, or with a longer -i.");
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = bytes.size();
  std::array<char, 16384> part;
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(part.data());
    stream_->avail_out = part.size();
    deflate(stream_.get(), flush);
    packed_.append(part.data(), part.size() - stream_->avail_out);
  } while (stream_->avail_out == 0);
}

void PageBlock::add(std::string_view bytes) {
  pack(bytes, Z_BLOCK);
}

std::string PageBlock::finish() {
  pack({}, Z_FINISH);
  // Without padding, which browsers do not need.
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Encoder(packed_.data()), Encoder(packed_.data() + packed_.size())};
}

std::string page_block(std::string_view bytes) {
  PageBlock block;
  block.add(bytes);
  return block.finish();
}

}  // namespace vmscope::views
