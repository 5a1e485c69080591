#include <fmt/format.h>

#include <algorithm>

#include "analysis/assembly/summary.h"
#include "analysis/coverage.h"
#include "views/assembly/wording.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::AssemblySummary;
using analysis::Listing;
using Contents = AssemblySummary::Contents;
using RoleKind = analysis::Role::Kind;
using Phrases = std::vector<std::string>;

constexpr size_t kMostListed = 4;
constexpr double kLeastListed = 0.03;

/// `a`, `a and b`, `a, b and c`
std::string listed(const Phrases& phrases, std::string_view conjunction = "and") {
  if (phrases.size() < 2) return phrases.empty() ? "" : phrases[0];
  return fmt::format("{} {} {}", fmt::join(phrases.begin(), phrases.end() - 1, ", "), conjunction,
                     phrases.back());
}

/// ` (a, b, ...)` without repeats, or nothing.
std::string examples(const Phrases& phrases) {
  constexpr size_t kMost = 3;
  Phrases distinct;
  for (const std::string& phrase : phrases) {
    if (phrase.empty() || std::ranges::count(distinct, phrase) != 0) continue;
    distinct.push_back(distinct.size() == kMost ? "..." : phrase);
    if (distinct.size() > kMost) break;
  }
  return distinct.empty() ? "" : fmt::format(" ({})", fmt::join(distinct, ", "));
}

std::string work_name(RoleKind kind) {
  switch (kind) {
    case RoleKind::kNone:
      return "ordinary instructions";
    case RoleKind::kAllocation:
      return "allocation";
    case RoleKind::kLock:
      return "locking";
    case RoleKind::kUnlock:
      return "unlocking";
    case RoleKind::kReload:
      return "reloading spilled values";
    case RoleKind::kDirectCall:
      return "direct calls";
    case RoleKind::kCachedCall:
      return "calls through inline caches";
    case RoleKind::kMegamorphicCall:
      return "megamorphic calls";
    case RoleKind::kRuntimeCall:
      return "calls into the JVM";
    case RoleKind::kLoopCheck:
      return "checks before loops";
    case RoleKind::kFrameSetUp:
    case RoleKind::kFrameTearDown:
    case RoleKind::kDivision:
    case RoleKind::kPatching:
      return role_name({kind});
    case RoleKind::kCallStub:
    case RoleKind::kRetiredEntry:
    case RoleKind::kEntryBarrier:
      return "the " + role_name({kind});
    default:
      return role_name({kind}) + 's';
  }
}

class Narrator {
 public:
  Narrator(const analysis::CodeIndex& index, const Listing& listing)
      : index_(index), listing_(listing), summary_(analysis::summarize(listing)) {}

  Phrases paragraphs() const {
    Phrases all = {tier()};
    for (const AssemblySummary::Loop& loop : summary_.loops) {
      all.push_back(fmt::format("{} {} {} {}", introduction(loop.loop), shape(loop), checks(loop.contents),
                                deeds(loop.contents)));
    }
    if (summary_.loops.empty()) {
      all.push_back(fmt::format(
          "{} {} {}", listing_.loops.empty() ? "This code has no loop." : "No loop stands out in this code.",
          checks(summary_.whole), deeds(summary_.whole)));
    }
    all.push_back(time_by_role());
    all.push_back(time_by_line());
    std::erase(all, "");
    return all;
  }

 private:
  double share(const analysis::Cost& cost) const { return analysis::share(cost.time, listing_.cost.time); }

  /// Empty unless it is known for certain.
  std::string place_of(uint32_t at) const {
    const Listing::Instruction& instruction = listing_.instructions[at];
    const Listing::Frame& frame = listing_.origins[instruction.origin].frames.front();
    return instruction.is_exact && frame.line != 0 ? frame_name(index_, frame) : "";
  }

  std::string callee_of(uint32_t at) const {
    const Listing::Instruction& call = listing_.instructions[at];
    if (call.role.kind != RoleKind::kMegamorphicCall && !call.note.empty())
      return without_packages(call.note);
    const std::string_view bytecode = listing_.origins[call.origin].bytecode;
    const size_t space = bytecode.find(' ');
    return call.is_exact && space != bytecode.npos ? without_packages(bytecode.substr(space + 1)) : "";
  }

  std::string tier() const {
    const uint32_t tier = index_.code()[listing_.compilation].tier;
    if (tier == 0) return "This is the wrapper through which Java calls a native method.";
    if (tier != 2 && tier != 3) return {};
    return "This is the quick compiler's code, which counts how it runs so that C2 can optimise the method "
           "later.";
  }

  std::string introduction(uint32_t number) const {
    const Listing::Loop& loop = listing_.loops[number];
    const std::string place = place_of(loop.test);
    const std::string name = fmt::format("Loop {}{}", number + 1, place.empty() ? "" : ", at " + place + ",");
    if (listing_.cost.samples == 0) {
      return name + (listing_.loops.size() == 1 ? " is the only one."
                                                : " is the most unrolled or the most deeply nested.");
    }
    const bool is_outer = std::ranges::count(listing_.loops, number, &Listing::Loop::parent) != 0;
    return fmt::format("{} has {} of this code's time{}.", name, format_percent(share(loop.cost)),
                       is_outer ? ", with the loops within it" : "");
  }

  std::string shape(const AssemblySummary::Loop& described) const {
    const Listing::Loop& loop = listing_.loops[described.loop];
    const std::string unrolled =
        loop.unrolled ? fmt::format("unrolled: one pass does {} iterations", *loop.unrolled) : "";
    if (loop.vector_bits != 0) {
      return fmt::format("It is vectorised, with {}-bit registers{}.", loop.vector_bits,
                         loop.unrolled ? ", and " + unrolled : "");
    }
    if (described.contents[RoleKind::kVector] != 0) return "Parts of it use vector instructions.";
    if (loop.unrolled) return fmt::format("It is not vectorised, but {}.", unrolled);
    return loop.counts_by_one ? "It is not vectorised and not unrolled." : "It is not vectorised.";
  }

  std::string checks(const Contents& contents) const {
    Phrases places;
    for (const uint32_t at : contents.range_checks) places.push_back(place_of(at));
    Phrases found;
    for (const RoleKind kind :
         {RoleKind::kRangeCheck, RoleKind::kNullCheck, RoleKind::kTypeCheck, RoleKind::kZeroCheck}) {
      if (contents[kind] == 0) continue;
      // One type check may take several branches, so their number is not known.
      const bool is_uncounted = kind == RoleKind::kTypeCheck && contents[kind] > 1;
      found.push_back(is_uncounted ? work_name(kind) : format_count(contents[kind], role_name({kind})));
      if (kind == RoleKind::kRangeCheck) found.back() += examples(places);
    }
    if (const uint32_t count = contents[RoleKind::kImplicitNullCheck]; count != 0)
      found.push_back(format_count(count, "implicit null check") + " at no cost");
    return found.empty() ? "No checks remain in it."
                         : fmt::format("Checks that remain in it: {}.", listed(found));
  }

  std::string calls(const Contents& contents, bool megamorphic) const {
    Phrases names;
    for (const uint32_t at : contents.calls) {
      if ((listing_.instructions[at].role.kind == RoleKind::kMegamorphicCall) == megamorphic)
        names.push_back(callee_of(at));
    }
    if (names.empty()) return {};
    return fmt::format("{}{}", format_count(names.size(), megamorphic ? "megamorphic call" : "call"),
                       examples(names));
  }

  std::string deeds(const Contents& contents) const {
    Phrases does;
    Phrases does_not;
    const auto add = [&](bool happens, const char* third_person, const char* infinitive) {
      (happens ? does : does_not).emplace_back(happens ? third_person : infinitive);
    };
    add(contents[RoleKind::kAllocation] + contents[RoleKind::kSlowAllocation] != 0, "allocates", "allocate");
    add(contents[RoleKind::kLock] != 0, "takes a lock", "lock");
    if (contents[RoleKind::kDivision] != 0) does.emplace_back("divides");
    Phrases made = {calls(contents, false), calls(contents, true)};
    std::erase(made, "");
    if (made.empty()) does_not.emplace_back("call");

    Phrases sentences;
    if (!does.empty()) sentences.push_back(fmt::format("It {}.", listed(does)));
    if (!made.empty()) sentences.push_back(fmt::format("It has {}.", listed(made)));
    if (!does_not.empty()) {
      sentences.push_back(
          fmt::format("It does not {}{}.", contents.calls.empty() ? "" : "itself ", listed(does_not, "or")));
    }
    if (contents[RoleKind::kMegamorphicCall] != 0)
      sentences.emplace_back(
          "A megamorphic call has met several classes, and looks up its target each time.");
    return fmt::to_string(fmt::join(sentences, " "));
  }

  std::string time_by_role() const {
    Phrases parts;
    for (const auto& [kind, cost] : summary_.roles) {
      if (parts.size() > kMostListed || share(cost) < kLeastListed) break;
      parts.push_back(fmt::format("{} ({})", work_name(kind), format_percent(share(cost))));
    }
    if (listing_.cost.samples == 0) return "No sample fell in this code.";
    return fmt::format("The time goes to {}.", listed(parts));
  }

  std::string time_by_line() const {
    Phrases parts;
    const model::JavaMethodId compiled = index_.code()[listing_.compilation].method();
    for (const auto& [frame, cost] : summary_.lines) {
      if (parts.size() == kMostListed || share(cost) < kLeastListed) break;
      parts.push_back(fmt::format("{} ({}{})", frame_name(index_, frame),
                                  frame.method == compiled ? "" : "inlined, ", format_percent(share(cost))));
    }
    if (parts.empty()) return {};
    const bool is_guess = share(listing_.guessed) >= kLeastListed;
    return fmt::format("{} hottest {} {}.", is_guess ? "As far as can be guessed, the" : "The",
                       parts.size() == 1 ? "line is" : "lines are", listed(parts));
  }

  const analysis::CodeIndex& index_;
  const Listing& listing_;
  AssemblySummary summary_;
};

}  // namespace

std::vector<std::string> summary_sentences(const analysis::CodeIndex& index, const Listing& listing) {
  return listing.instructions.empty() ? Phrases() : Narrator(index, listing).paragraphs();
}

}  // namespace vmscope::views
