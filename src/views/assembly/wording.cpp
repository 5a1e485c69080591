#include "views/assembly/wording.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/coverage.h"
#include "views/code_wording.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::Listing;
using analysis::Role;

std::string_view role_kind_name(Role::Kind kind) {
  using enum Role::Kind;
  // clang-format off
  switch (kind) {
    case kNone: return "";
    case kFrameSetUp: return "frame set-up";
    case kFrameTearDown: return "frame tear-down";
    case kEntryBarrier: return "method entry barrier";
    case kInlineCache: return "inline cache";
    case kNullCheck: return "null check";
    case kImplicitNullCheck: return "null check, implicit";
    case kRangeCheck: return "range check";
    case kTypeCheck: return "type check";
    case kZeroCheck: return "zero check";
    case kLoopCheck: return "check before a loop";
    case kSafepointPoll: return "safepoint poll";
    case kAllocation: return "allocation fast path";
    case kSlowAllocation: return "allocation slow path";
    case kGcBarrier: return "GC barrier";
    case kLock: return "lock";
    case kUnlock: return "unlock";
    case kUncommonTrap: return "uncommon trap";
    case kSpill: return "spill";
    case kReload: return "spill, reload";
    case kVector: return "vector instruction";
    case kDivision: return "division";
    case kDirectCall: return "call, direct";
    case kCachedCall: return "call, inline cache";
    case kMegamorphicCall: return "call, megamorphic";
    case kRuntimeCall: return "call into the JVM";
    case kProfiling: return "profiling counter";
    case kException: return "exception";
    case kCallStub: return "stub to the interpreter";
    case kDeoptHandler: return "deoptimisation handler";
    case kPatching: return "patching on first use";
    case kRetiredEntry: return "retired entry";
    case kPadding: return "padding";
  }
  // clang-format on
  return "";
}

}  // namespace

std::string role_name(const Role& role) {
  if (role.vector_bits != 0) return fmt::format("{}, {} bits", role_kind_name(role.kind), role.vector_bits);
  if (!role.trap_reason.empty())
    return fmt::format("{}: {}", role_kind_name(role.kind), printable(role.trap_reason));
  return std::string(role_kind_name(role.kind));
}

std::string_view data_name(Listing::Data::Kind kind) {
  constexpr std::array<std::string_view, 6> kNames = {
      "constant", "jump table", "padding", "patch record", "overwritten instruction", "unknown bytes"};
  return kNames[static_cast<size_t>(kind)];
}

std::string without_packages(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const std::string_view word = text.substr(at, std::min(text.find(' ', at), text.size() - 1) + 1 - at);
    at += word.size();
    // A package's name starts with a small letter. Without a part that does not, the word is kept whole.
    size_t start = 0;
    while (start < word.size() && word[start] >= 'a' && word[start] <= 'z')
      start = std::min(word.find('.', start), word.size()) + 1;
    result += start < word.size() ? word.substr(start) : word;
  }
  return printable(result);
}

std::string frame_name(const analysis::CodeIndex& index, const Listing::Frame& frame) {
  const std::string name = without_packages(index.name(frame.method));
  return frame.line == 0 ? name : fmt::format("{}:{}", name, frame.line);
}

std::string attribution_warning(const analysis::CodeIndex& index, const Listing& listing) {
  const model::Compilation& compilation = index.code()[listing.compilation];
  const bool is_sound = compilation.is_precise && !listing.has_stale_positions;
  if (is_sound || compilation.tier == 0 || listing.instructions.empty()) return {};
  const std::string affected =
      listing.cost.samples == 0
          ? ""
          : fmt::format(", which affects {} of the samples",
                        format_percent(analysis::share(listing.guessed.time, listing.cost.time)));
  if (listing.has_stale_positions) {
    return fmt::format(
        "Lines are approximate: by a fault of the JIT's, its debug information puts much of this code on the "
        "line of one call that boxes a number. Those instructions take the line of the last sound one before "
        "them{}. The JVM option -XX:-EliminateAutoBox avoids the fault, but changes the code.",
        affected);
  }
  return fmt::format(
      "Lines are approximate: this code was compiled while vmscope's agent was not attached. Only calls, "
      "safepoints and checks have exact lines. Other instructions take the line and inlined method of the "
      "next "
      "call or safepoint{}. For exact lines, record with `--recompile {}`.",
      affected, shell_word(index.name(listing.compilation)));
}

std::string why_not_kept(const analysis::CodeIndex& index, model::CompilationId id) {
  return fmt::format(
      "{} is compiled, but the recording keeps only machine code in which a sample fell. Give a pid as the "
      "SOURCE, or record with `--code {}`.",
      printable(index.name(id)), shell_word(index.name(id)));
}

std::string also_inlined(const analysis::CodeIndex& index, const analysis::MethodSearch& search) {
  const auto host = std::ranges::find_if(search.hosts, [&](const analysis::MethodSearch::Host& candidate) {
    return !search.matches[model::index(index.code()[candidate.compilation].method())];
  });
  if (host == search.hosts.end() || index[host->compilation].self.samples == 0) return {};
  return fmt::format("The method also runs inlined into {}: `vmscope asm SOURCE --id {}` shows it there.",
                     printable(index.name(host->compilation)), index.code()[host->compilation].compile_id);
}

}  // namespace vmscope::views
