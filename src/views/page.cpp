#include "views/page.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/core.h>
#include <zlib.h>

#include "os/error.h"
#include "views/page_data.h"

// The assembler copies in what esbuild made of web/. See cmake/web.cmake.
asm(".pushsection .rodata\n"
    "vmscope_page_script: .incbin \"" VMSCOPE_WEB_BUNDLE
    "/main.js\"\n.byte 0\n"
    "vmscope_page_style: .incbin \"" VMSCOPE_WEB_BUNDLE
    "/main.css\"\n.byte 0\n"
    ".popsection");
extern const char kScript[] asm("vmscope_page_script");
extern const char kStyle[] asm("vmscope_page_style");

namespace vmscope::views {
namespace {

// Text from the target is only in the base64 blocks, so none of it can become markup.
constexpr std::string_view kTemplate = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>vmscope</title>
<style>{style}</style>
</head>
<body>
<noscript>This vmscope report needs JavaScript.</noscript>
<script id="summary" type="application/gzip">{summary}</script>
<script id="tree" type="application/gzip">{tree}</script>
<script type="module">{script}</script>
</body>
</html>
)";

std::string gzip(std::string bytes) {
  constexpr int kLevel = 3;  // Higher levels take several times as long, for a few percent.
  constexpr int kGzipHeader = 16;
  z_stream stream{};
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, MAX_WBITS + kGzipHeader, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  const bool whole = deflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_in == bytes.size();
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (!whole)
    throw Error("the profile is too large for a page", "Record for less time, or with a longer -i.");
  return packed;
}

/// Without padding, which browsers do not need.
std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Encoder(bytes.data()), Encoder(bytes.data() + bytes.size())};
}

}  // namespace

std::string html_page(const analysis::Report& report) {
  return fmt::format(kTemplate, fmt::arg("style", &kStyle[0]), fmt::arg("script", &kScript[0]),
                     fmt::arg("summary", base64(gzip(page_summary(report)))),
                     fmt::arg("tree", base64(gzip(page_tree(report)))));
}

}  // namespace vmscope::views
