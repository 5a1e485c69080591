#include "views/page.h"

#include <fmt/core.h>

#include "views/page_block.h"
#include "views/page_code.h"
#include "views/page_data.h"
#include "views/page_threads.h"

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
<script id="threads" type="application/gzip">{threads}</script>
<script id="compilations" type="application/gzip">{compilations}</script>
<script id="listings" type="application/gzip">{listings}</script>
<script type="module">{script}</script>
</body>
</html>
)";

}  // namespace

std::string html_page(const analysis::Report& report, const PageOptions& options) {
  const CodeBlocks code = page_code(report, options);
  const PageData data = page_data(report);
  return fmt::format(kTemplate, fmt::arg("style", &kStyle[0]), fmt::arg("script", &kScript[0]),
                     fmt::arg("summary", page_block(data.summary)), fmt::arg("tree", page_block(data.trees)),
                     fmt::arg("threads", page_block(page_threads(report))),
                     fmt::arg("compilations", code.compilations), fmt::arg("listings", code.listings));
}

}  // namespace vmscope::views
