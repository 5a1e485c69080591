#include "views/page_listing.h"

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

#include "analysis/assembly/source_map.h"
#include "views/assembly/row_wording.h"
#include "views/assembly/wording.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::Listing;
using analysis::SourceMap;
using nlohmann::json;

/// Lines without instructions are shown where at most this many lie between two that have some.
constexpr uint32_t kWidestFilledGap = 3;
constexpr size_t kWidestLine = 240;

template <typename Value>
json column(const Listing& listing, Value value) {
  json::array_t values;
  values.reserve(listing.instructions.size());
  for (const Listing::Instruction& instruction : listing.instructions)
    values.emplace_back(value(instruction));
  return values;
}

json instruction_columns(uint64_t start, const Listing& listing) {
  using Row = const Listing::Instruction&;
  json columns;
  // Offsets would be a fifth of the compressed block, and their differences are next to nothing.
  uint64_t previous = start;
  columns["step"] =
      column(listing, [&](Row row) { return row.address - std::exchange(previous, row.address); });
  columns["text"] = column(listing, [&](Row row) { return instruction_text(start, listing, row); });
  columns["remark"] = column(listing, [&](Row row) { return instruction_remark(listing, row); });
  columns["nanos"] = column(listing, [](Row row) { return row.cost.time.count(); });
  columns["samples"] = column(listing, [](Row row) { return row.cost.samples; });
  columns["origin"] = column(listing, [](Row row) { return row.origin; });
  columns["exact"] = column(listing, [](Row row) { return row.is_exact ? 1 : 0; });
  columns["target"] =
      column(listing, [](Row row) { return row.jump_target ? int64_t{*row.jump_target} : -1; });
  columns["loopDepth"] =
      column(listing, [&](Row row) { return row.loop ? listing.loops[*row.loop].depth : 0; });
  return columns;
}

json asides(uint64_t start, const Listing& listing) {
  json rows = json::array();
  auto data = listing.data.begin();
  for (size_t at = 0; at <= listing.instructions.size(); ++at) {
    const Listing::Instruction* below =
        at < listing.instructions.size() ? &listing.instructions[at] : nullptr;
    for (; data != listing.data.end() && (below == nullptr || data->address < below->address); ++data)
      rows.push_back(
          {{"above", at}, {"offset", offset_text(start, data->address)}, {"text", data_text(*data)}});
    if (below == nullptr || !below->loop || listing.loops[*below->loop].header != at) continue;
    rows.push_back({{"above", at},
                    {"offset", ""},
                    {"text", loop_title(listing, *below->loop)},
                    {"loopNanos", listing.loops[*below->loop].cost.time.count()}});
  }
  return rows;
}

struct SourceRow {
  SourceMap::Line line;
  bool has_code = false;
  std::string text;
};

/// Removes the indentation that all of one method's rows have.
void outdent(std::span<SourceRow> rows) {
  size_t shared = std::string::npos;
  for (const SourceRow& row : rows) shared = std::min(shared, row.text.find_first_not_of(' '));
  for (SourceRow& row : rows) row.text = elide(row.text.erase(0, shared), kWidestLine);
}

std::vector<SourceRow> source_rows(const SourceMap& map, const SourceLines& source) {
  const auto text_of = [&](const Listing::Frame& frame) {
    return source && frame.line != 0 ? printable(boost::replace_all_copy(source(frame), "\t", "    ")) : "";
  };
  std::vector<SourceRow> rows;
  size_t method_begin = 0;
  for (size_t i = 0; i < map.lines.size(); ++i) {
    const Listing::Frame& frame = map.lines[i].frame;
    rows.push_back({map.lines[i], true, text_of(frame)});
    if (i + 1 == map.lines.size() || map.lines[i + 1].frame.method != frame.method) {
      outdent(std::span(rows).subspan(std::exchange(method_begin, rows.size())));
      continue;
    }
    const uint32_t next = map.lines[i + 1].frame.line;
    if (rows.back().text.empty() || next - frame.line - 1 > kWidestFilledGap) continue;
    for (Listing::Frame between{frame.method, -1, frame.line + 1}; between.line < next; ++between.line)
      rows.push_back({{between}, false, text_of(between)});
  }
  return rows;
}

std::string source_remark(const std::vector<SourceRow>& rows, bool has_roots) {
  if (!has_roots) return "For the text, write the page with `--source DIR|JAR`";
  const bool lacks_some = std::ranges::any_of(rows, [](const SourceRow& row) {
    return row.has_code && row.line.frame.line != 0 && row.text.empty();
  });
  return lacks_some ? "Some files were not found; add a `--source DIR|JAR`" : "";
}

void add_source(const analysis::CodeIndex& index, const Listing& listing, const SourceLines& source,
                json& result) {
  const SourceMap map = analysis::map_source(listing, analysis::inline_tree(index, listing.compilation));
  const std::vector<SourceRow> rows = source_rows(map, source);
  result["sourceRemark"] = source_remark(rows, source != nullptr);
  json& lines = result["lines"] = json::array();
  std::vector<size_t> row_of_line;
  for (const auto& [line, has_code, text] : rows) {
    if (has_code) row_of_line.push_back(lines.size());
    json& row = lines.emplace_back();
    row["method"] = line.frame.method;
    row["line"] = line.frame.line;
    row["place"] = has_code ? frame_name(index, line.frame) : "";
    row["text"] = text;
    row["self"] = line.self.time.count();
    row["total"] = line.total.time.count();
    row["exact"] = line.is_exact;
  }
  json& origins = result["origins"] = json::array();
  for (size_t i = 0; i < map.origins.size(); ++i) {
    json& origin = origins.emplace_back();
    origin["node"] = map.origins[i].node;
    origin["bytecode"] = without_packages(listing.origins[i].bytecode);
    json& chain = origin["lines"] = json::array();
    for (const uint32_t line : map.origins[i].lines) chain.push_back(row_of_line[line]);
  }
}

}  // namespace

std::string page_listing(const analysis::CodeIndex& index, model::CompilationId id,
                         const SourceLines& source) {
  const Listing listing = analysis::annotate(index, id, machine::Syntax::kIntel);
  const uint64_t start = index.code()[id].start;
  json result;
  result["sentences"] = summary_sentences(index, listing);
  result["warning"] = attribution_warning(index, listing);
  result["instructions"] = instruction_columns(start, listing);
  result["asides"] = asides(start, listing);
  json& regions = result["regions"] = json::array();
  for (const auto& [begin, end, cost] : listing.hot_regions)
    regions.push_back({{"begin", begin}, {"end", end}, {"nanos", cost.time.count()}});
  add_source(index, listing, source, result);
  return result.dump() + '\n';
}

}  // namespace vmscope::views
