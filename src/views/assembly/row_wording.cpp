#include "views/assembly/row_wording.h"

#include <fmt/core.h>

#include "views/assembly/wording.h"
#include "views/text.h"

namespace vmscope::views {

using analysis::Listing;

std::string offset_text(uint64_t start, uint64_t address) {
  const auto offset = static_cast<int64_t>(address - start);
  return offset < 0 ? fmt::format("-{:04x}", start - address) : fmt::format("{:04x}", offset);
}

std::string instruction_text(uint64_t start, const Listing& listing,
                             const Listing::Instruction& instruction) {
  const std::string& text = instruction.text;
  if (!instruction.jump_target) return text;
  return text.substr(0, text.rfind("0x")) +
         offset_text(start, listing.instructions[*instruction.jump_target].address);
}

std::string instruction_remark(const Listing& listing, const Listing::Instruction& instruction) {
  constexpr auto kTrap = analysis::Role::Kind::kUncommonTrap;
  std::string text = role_name(instruction.role);
  if (instruction.role.kind == analysis::Role::Kind::kUncommonTrap && instruction.transfers_control)
    return text;
  if (instruction.role.kind == kTrap && instruction.transfers_control) return text;
  if (!text.empty() && !instruction.note.empty()) text += ": ";
  text += instruction.transfers_control ? without_packages(instruction.note) : printable(instruction.note);
  if (!text.empty() || !instruction.jump_target) return text;
  // The trap is cold, and so not likely to be shown.
  const analysis::Role& there = listing.instructions[*instruction.jump_target].role;
  return there.kind == kTrap ? "to " + role_name(there) : "";
}

std::string data_text(const Listing::Data& data) {
  std::string text = printable(data.text);
  if (data.kind == Listing::Data::Kind::kPadding) text = format_count(data.size, "byte");
  if (data.kind == Listing::Data::Kind::kJumpTable) text = format_count(data.size / sizeof(uint64_t), "case");
  return fmt::format("({}: {})", data_name(data.kind), text);
}

std::string loop_title(const Listing& listing, uint32_t number) {
  const Listing::Loop& loop = listing.loops[number];
  std::string title = fmt::format("Loop {}", number + 1);
  if (loop.parent) title += fmt::format(", within loop {}", *loop.parent + 1);
  if (loop.vector_bits != 0) title += ", vectorised";
  if (loop.unrolled) title += fmt::format(", {} iterations in a pass", *loop.unrolled);
  return title;
}

}  // namespace vmscope::views
