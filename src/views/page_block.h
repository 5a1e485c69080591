#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace vmscope::views {

/// Data as the page holds it: gzip, then base64.
class PageBlock {
 public:
  PageBlock();
  ~PageBlock();

  /// Throws Error if there is too much.
  void add(std::string_view bytes);
  /// The size so far, as text, to within a few bytes.
  size_t size() const { return packed_.size() / 3 * 4; }
  std::string finish();

 private:
  void pack(std::string_view bytes, int flush);

  std::unique_ptr<z_stream_s> stream_;
  std::string packed_;
};

std::string page_block(std::string_view bytes);

}  // namespace vmscope::views
