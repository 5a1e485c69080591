#include "views/assembly/rows.h"

#include <algorithm>

#include "analysis/coverage.h"
#include "views/assembly/arrows.h"
#include "views/assembly/row_wording.h"
#include "views/assembly/wording.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::Listing;
using RoleKind = analysis::Role::Kind;

constexpr size_t kWidestText = 46;
constexpr size_t kRoleWidth = 30;
constexpr double kHotShare = 0.05;
constexpr fmt::text_style kRole = fmt::fg(fmt::terminal_color::cyan);
constexpr fmt::text_style kSource = fmt::fg(fmt::terminal_color::green);

std::string lead(std::string_view share, std::string_view offset, bool is_guess, std::string_view margin) {
  return fmt::format("{:>7} {:>6}{} {} ", share, offset, is_guess ? '~' : ' ', margin);
}

/// How many of the outer frames the chains have in common, as far as a reader can tell.
size_t shared_frames(const Listing::Origin& first, const Listing::Origin& second) {
  const auto is_same = [](const Listing::Frame& one, const Listing::Frame& other) {
    return one.method == other.method && one.line == other.line;
  };
  const auto& frames = first.frames;
  const auto end =
      std::mismatch(frames.rbegin(), frames.rend(), second.frames.rbegin(), second.frames.rend(), is_same);
  return end.first - frames.rbegin();
}

}  // namespace

AssemblyRows::AssemblyRows(const analysis::CodeIndex& index, const Listing& listing,
                           const SourceLines& source, const Terminal& terminal, Lines& lines)
    : index_(index),
      listing_(listing),
      source_(source),
      terminal_(terminal),
      lines_(lines),
      start_(index.code()[listing.compilation].start) {}

bool AssemblyRows::fits(std::string_view left, std::string_view right) const {
  return !terminal_.width || left.size() + display_width(right) <= *terminal_.width;
}

void AssemblyRows::add_data(const Listing::Data& data, std::string_view margin) {
  lines_.row(lead("", offset_text(start_, data.address), false, margin), data_text(data), kFaint);
}

void AssemblyRows::add_origin(const Listing::Instruction& instruction, std::string_view margin) {
  const Listing::Origin& origin = listing_.origins[instruction.origin];
  const size_t depth = origin.frames.size();
  const size_t shared = shown_chain_ != nullptr ? shared_frames(origin, *shown_chain_) : 0;
  if (shared == depth && shown_chain_->frames.size() == depth) return;
  shown_chain_ = &origin;

  // Of the callers that are the same as above, one is enough to find the place.
  const size_t count = std::min(depth - shared + 1, depth);
  const std::string left = lead("", "", !instruction.is_exact, margin);
  constexpr std::string_view kMore = " in ...";
  std::string chain = "; " + frame_name(index_, origin.frames.front());
  size_t written = 1;
  for (; written < count; ++written) {
    const std::string longer = chain + " in " + frame_name(index_, origin.frames[written]);
    if (!fits(left, longer + std::string(kMore))) break;
    chain = longer;
  }
  if (written < depth) chain += kMore;
  lines_.row(left, chain, kFaint);

  std::string line = source_ ? source_(origin.frames.front()) : "";
  std::ranges::replace(line, '\t', ' ');
  line.erase(0, line.find_first_not_of(' '));
  if (!line.empty()) lines_.row(left, ";   " + printable(line), kSource);
}

void AssemblyRows::add_instruction(const Listing::Instruction& instruction, std::string_view margin,
                                   std::string_view margin_below) {
  const double share = analysis::share(instruction.cost.time, listing_.cost.time);
  std::string left = lead(instruction.cost.samples == 0 ? "" : format_percent(share),
                          offset_text(start_, instruction.address), !instruction.is_exact, margin);
  left += fmt::format("{:<{}}  ", instruction_text(start_, listing_, instruction), text_width_);
  std::string right = instruction_remark(listing_, instruction);

  const Listing::Origin& origin = listing_.origins[instruction.origin];
  if (instruction.is_exact && instruction.role.kind != RoleKind::kPadding && !origin.bytecode.empty() &&
      std::exchange(shown_bytecode_, &origin) != &origin) {
    const std::string with_bytecode =
        fmt::format("{}{}[{}: {}]", right, right.empty() ? "" : "  ", origin.frames.front().bci,
                    without_packages(origin.bytecode));
    if (fits(left, with_bytecode)) right = with_bytecode;
  }
  const fmt::text_style style = instruction.role ? kRole : kFaint;
  const bool is_beside = !right.empty() && fits(left, right);
  if (!is_beside) left.erase(left.find_last_not_of(' ') + 1);
  lines_.add(left, share >= kHotShare ? kAlert : kPlain, is_beside ? right : "", style);
  if (!is_beside && !right.empty())
    lines_.add(lead("", "", false, margin_below) + "  ^ ", kPlain, right, style);
}

void AssemblyRows::add(const Listing::Region& region, bool is_whole) {
  const auto& instructions = listing_.instructions;
  const Arrows arrows(listing_, region);
  const std::string blank(arrows.at(region.begin).size(), ' ');
  // In a narrow terminal, long instructions push their own role aside, and not everyone's.
  const size_t taken = lead("", "", false, blank).size() + kRoleWidth;
  const size_t widest = std::min(std::max(terminal_.width.value_or(SIZE_MAX), taken) - taken, kWidestText);
  text_width_ = 0;
  for (uint32_t at = region.begin; at < region.end && text_width_ < widest; ++at)
    text_width_ =
        std::clamp(instruction_text(start_, listing_, instructions[at]).size(), text_width_, widest);
  shown_chain_ = shown_bytecode_ = nullptr;
  if (!std::exchange(has_column_heads_, true))
    lines_.row(lead("Time", "Offset", false, blank) + fmt::format("{:<{}}  ", "Instruction", text_width_),
               "Role [bytecode]", kFaint);

  auto data = std::ranges::lower_bound(listing_.data, is_whole ? 0 : instructions[region.begin].address, {},
                                       &Listing::Data::address);
  for (uint32_t at = region.begin; at < region.end; ++at) {
    const Listing::Instruction& instruction = instructions[at];
    for (; data != listing_.data.end() && data->address < instruction.address; ++data)
      add_data(*data, arrows.above(at));
    if (instruction.loop && listing_.loops[*instruction.loop].header == at)
      lines_.row(lead("", "", false, arrows.above(at)), loop_title(listing_, *instruction.loop), kStrong);
    if (instruction.role.kind != RoleKind::kPadding) add_origin(instruction, arrows.above(at));
    add_instruction(instruction, arrows.at(at), at + 1 < region.end ? arrows.above(at + 1) : blank);
  }
  for (; is_whole && data != listing_.data.end(); ++data) add_data(*data, blank);
}

}  // namespace vmscope::views
