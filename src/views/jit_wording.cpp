#include "views/jit_wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::Cost;
using analysis::JitReport;
using ReasonKind = analysis::InlineReason::Kind;

std::string code_text(const analysis::CodeIndex& index) {
  const model::CodeMap& code = index.code();
  uint64_t top_tier = 0;
  uint64_t wrappers = 0;
  uint64_t current = 0;
  uint64_t recent = 0;
  for (const model::CompilationId id : index.by_cost()) {
    top_tier += code[id].tier == model::Compilation::kTopTier ? 1 : 0;
    wrappers += code[id].tier == 0 ? 1 : 0;
    current += index[id].is_current() ? 1 : 0;
    recent += code[id].created ? 1 : 0;
  }
  const uint64_t count = code.compilations.size();
  return fmt::format(
      "{} ({} by C2, {} by C1, {}); {} made while recording, {} in use at the end{}",
      format_count(count, "compilation"), format_count(top_tier), format_count(count - top_tier - wrappers),
      format_count(wrappers, "native wrapper"), format_count(recent), format_count(current),
      code.missed_compilations == 0
          ? ""
          : fmt::format("; {} more could not be read in time", format_count(code.missed_compilations)));
}

std::string cache_text(const std::vector<model::CodeHeapUse>& heaps) {
  std::vector<std::string> parts;
  for (const auto& [name, used, capacity] : heaps) {
    parts.push_back(fmt::format(
        "{} {} of {} ({})", printable(name), format_bytes(used), format_bytes(capacity),
        format_percent(static_cast<double>(used) / static_cast<double>(std::max<uint64_t>(capacity, 1)))));
  }
  return parts.empty() ? "unknown" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::vector<Fact> jit_facts(const JitReport& report) {
  const JitReport::Places& places = report.places;
  const auto percent = [&](Cost cost) {
    return format_percent(analysis::share(cost.time, report.index.total().time));
  };
  std::vector<Fact> facts = {
      {"Runtime", printable(fmt::format("{}, {}", report.index.profile().origin.runtime,
                                        report.index.code().setup->collector))},
      {"Code", code_text(report.index)},
      {"Code cache", cache_text(report.index.code().heaps)}};
  if (report.index.total().samples == 0) {
    facts.push_back({"Samples", "none: the JVM was idle"});
    return facts;
  }
  facts.push_back(
      {"Samples", fmt::format("{}: {} in C2's code, {} in C1's, {} in the interpreter, {} in stubs, {} in "
                              "native code and the JVM",
                              format_count(report.index.total().samples), percent(places.optimized),
                              percent(places.baseline), percent(places.interpreted), percent(places.stubs),
                              percent(places.native))});
  if (places.unmapped.samples != 0)
    facts.push_back(
        {"Not mapped", percent(places.unmapped) + " fell in code that was freed before it could be read"});
  if (places.coarse.samples != 0) {
    facts.push_back({"Coarse (~)", fmt::format("{} fell in {}", percent(places.coarse), kCoarseCode)});
  }
  return facts;
}

std::string_view evidence_name(const analysis::InlineReason& reason) {
  return reason.kind == ReasonKind::kObserved  ? "observed"
         : reason.kind == ReasonKind::kUnknown ? "unknown"
                                               : "inferred";
}

std::string reason_text(const JitReport::Call& call) {
  const auto& [kind, value, limit, message] = call.reason;
  switch (kind) {
    case ReasonKind::kObserved:
      return printable(message);
    case ReasonKind::kNative:
      return "a native method";
    case ReasonKind::kMegamorphic:
      return fmt::format(
          "megamorphic: too many receiver classes, so each call looks its target up ({} sampled)",
          format_count(value, "target"));
    case ReasonKind::kTooBig:
      return fmt::format("too big: {} bytes of bytecode, and {} inlines at most {}{}", format_count(value),
                         call.call.is_top_tier ? "C2" : "C1", limit,
                         call.call.is_top_tier ? " (FreqInlineSize)" : "");
    case ReasonKind::kRecursive:
      return "recursive: the JIT inlines a method into itself only once";
    case ReasonKind::kTooDeep:
      return fmt::format("too deep: the caller is inlined at level {}, and the limit is {} (MaxInlineLevel)",
                         value, limit);
    case ReasonKind::kCompiledBig:
      return fmt::format(
          "already compiled into a big method: {} bytes of machine code, and the limit is {} "
          "(InlineSmallCode)",
          format_count(value), format_count(limit));
    case ReasonKind::kBigIfNotHot:
      return fmt::format(
          "maybe too big for a call that was not hot when compiled: {} bytes of bytecode, and the limit is "
          "{} (MaxInlineSize)",
          value, limit);
    case ReasonKind::kUnknown:
      break;
  }
  return "no limit explains it; `--recompile METHOD` asks the JIT";
}

std::string_view trap_meaning(std::string_view reason) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 19> kMeanings = {{
      {"null_check", "a null where none had been seen"},
      {"null_assert", "an object where only null had been seen"},
      {"range_check", "an index out of bounds"},
      {"class_check", "an object of an unexpected class"},
      {"array_check", "a store into an array of an unexpected class"},
      {"intrinsic", "unexpected arguments of an intrinsic"},
      {"bimorphic", "a third receiver class at a call"},
      {"unloaded", "a class that was not loaded when compiling"},
      {"uninitialized", "a class that was not initialised when compiling"},
      {"unreached", "code that had never run"},
      {"unhandled", "an exception, or other case left to the interpreter"},
      {"div0_check", "a division by zero"},
      {"predicate", "a check that was moved out of a loop"},
      {"profile_predicate", "a check that was moved out of a loop"},
      {"loop_limit_check", "a loop's counter might overflow"},
      {"speculate_class_check", "an object of an unexpected class"},
      {"speculate_null_check", "a null where none had been seen"},
      {"unstable_if", "a branch that had never been taken"},
      {"unstable_fused_if", "a branch that had never been taken"},
  }};
  const auto* found = std::ranges::find(kMeanings, reason, [](const auto& entry) { return entry.first; });
  return found != kMeanings.end() ? found->second : "";
}

std::string state_text(const analysis::CodeIndex::Entry& entry) {
  return entry.freed ? "freed" : entry.retired ? "retired" : "in use";
}

}  // namespace vmscope::views
