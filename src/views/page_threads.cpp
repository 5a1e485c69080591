#include "views/page_threads.h"

#include <nlohmann/json.hpp>

#include <map>

#include "analysis/lanes.h"
#include "analysis/place.h"
#include "views/text.h"
#include "views/threads/dump_lines.h"
#include "views/threads/summary.h"

namespace vmscope::views {
namespace {

static_assert(model::index(model::kLastThreadState) == 6, "web/src/threads/states.ts must have every state");

/// What a lane's tooltip says of a stack. Stacks that read the same share an entry.
class StackTops {
 public:
  explicit StackTops(const model::Profile& profile) : profile_(profile) {}

  size_t number(model::StackId stack) {
    const auto [known, is_new] = by_stack_.try_emplace(stack);
    if (!is_new) return known->second;
    const auto [entry, is_new_text] = by_text_.try_emplace(rows(stack), texts_.size());
    if (is_new_text) texts_.push_back(entry->first);
    return known->second = entry->second;
  }
  const auto& texts() const { return texts_; }

 private:
  /// The newest frame, then the stack's place if that is further down.
  std::vector<std::string> rows(model::StackId stack) const {
    if (stack == model::Stacks::kEmpty) return {std::string(model::marker::kUnknownStack)};
    const model::Frames& frames = profile_.frames;
    const model::FrameId top = profile_.stacks.leaf(stack);
    std::vector rows{place_text(frames, frames[top].function, frames[top].line, std::nullopt)};
    if (const auto [frame, callee] = analysis::stack_place(profile_, stack); frame && frame != top) {
      rows.push_back(place_text(frames, frames[*frame].function, frames[*frame].line,
                                callee != frames[top].function ? callee : std::nullopt));
    }
    return rows;
  }

  const model::Profile& profile_;
  boost::unordered_flat_map<model::StackId, size_t> by_stack_;
  std::map<std::vector<std::string>, size_t> by_text_;
  std::vector<std::vector<std::string>> texts_;
};

nlohmann::json lane_json(const analysis::Lane& lane, StackTops& tops) {
  nlohmann::json result = {{"thread", lane.thread}, {"spans", nlohmann::json::array()}};
  if (lane.start) result["start"] = lane.start->count();
  if (lane.end) result["end"] = lane.end->count();
  Nanos end{};
  for (const analysis::Lane::Span& span : lane.spans) {
    std::vector<int64_t> numbers{(span.start - end).count(), static_cast<int64_t>(tops.number(span.stack)),
                                 span.is_merged ? 1 : 0};
    end = span.start;
    for (uint32_t state = 0; state < span.states.size(); ++state) {
      if (span.states[state] > Nanos{}) numbers.insert(numbers.end(), {state, span.states[state].count()});
      end += span.states[state];
    }
    result["spans"].push_back(numbers);
  }
  return result;
}

nlohmann::json timeline_json(const analysis::Report& report) {
  const analysis::Lanes lanes = analysis::thread_lanes(report.profile, report.wall_groups);
  StackTops tops(report.profile);
  auto list = nlohmann::json::array();
  for (const analysis::Lane& lane : lanes.lanes) list.push_back(lane_json(lane, tops));
  return {{"nanos", report.profile.totals.duration.count()},
          {"resolution", lanes.resolution.count()},
          {"leftOut", lanes.left_out},
          {"lanes", std::move(list)},
          {"tops", tops.texts()}};
}

std::string_view tone_of(fmt::text_style style) {
  if (style.has_foreground()) return "alert";
  if (!style.has_emphasis()) return "plain";
  return style.get_emphasis() == fmt::emphasis::faint ? "faint" : "strong";
}

nlohmann::json blocking_json(const model::Profile& profile, const analysis::AnalysedDump& analysed) {
  auto trees = nlohmann::json::array();
  // A lead is a heading's title, or else the indent.
  Lines lines([&](std::string_view lead, std::string_view text, fmt::text_style style) {
    if (lead.find_first_not_of(' ') != std::string_view::npos) {
      trees.push_back({{"title", fmt::format("{}{}", lead, text)}, {"rows", nlohmann::json::array()}});
    } else {
      trees.back()["rows"].push_back({{"indent", lead.size()}, {"text", text}, {"tone", tone_of(style)}});
    }
  });
  DumpLines rows(profile, analysed, lines, /*all=*/false);
  rows.write_deadlocks();
  rows.write_blocking_trees();
  std::string title = format_count(analysed.dump.threads.size(), "thread");
  if (analysed.dump.time) title = fmt::format("After {}, {}", format_duration(*analysed.dump.time), title);
  return {{"title", title}, {"verdict", dump_verdict(analysed)}, {"trees", std::move(trees)}};
}

}  // namespace

std::string page_threads(const analysis::Report& report) {
  nlohmann::json result = {{"timeline", timeline_json(report)}, {"dumps", nlohmann::json::array()}};
  if (!report.profile.dumps.empty()) {
    const analysis::DumpReport dumps(report.profile);
    for (const analysis::AnalysedDump& analysed : dumps.dumps)
      result["dumps"].push_back(blocking_json(report.profile, analysed));
  }
  return result.dump();
}

}  // namespace vmscope::views
