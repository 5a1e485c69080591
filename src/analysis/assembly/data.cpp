#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "analysis/assembly/parts.h"

namespace vmscope::analysis::assembly {
namespace {

using machine::Operand;
using Data = Listing::Data;

std::string hexadecimal(std::string_view bytes) {
  constexpr size_t kMostShown = 16;
  std::string text;
  for (const char byte : bytes.substr(0, kMostShown))
    text += fmt::format("{}{:02x}", text.empty() ? "" : " ", static_cast<uint8_t>(byte));
  return bytes.size() > kMostShown ? text + " ..." : text;
}

/// As Java writes it: `1.5f`, `2.0`, `-7`.
std::string number_text(std::string_view bytes, Operand::Element element) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  if (element == Operand::Element::kInteger) {
    const size_t unused = 64 - 8 * bytes.size();
    return fmt::to_string(static_cast<int64_t>(bits << unused) >> unused);
  }
  const bool is_float = element == Operand::Element::kFloat;
  std::string text = is_float ? fmt::to_string(std::bit_cast<float>(static_cast<uint32_t>(bits)))
                              : fmt::to_string(std::bit_cast<double>(bits));
  if (text.ends_with("nan")) return "NaN";
  if (text.ends_with("inf")) return text.starts_with('-') ? "-Infinity" : "Infinity";
  if (text.find_first_of(".e") == text.npos) text += ".0";
  return is_float ? text + 'f' : text;
}

std::string value_text(std::string_view bytes, const machine::Operation& reader) {
  const Operand& operand = *reader.memory();
  const size_t size = operand.element_bits / 8;
  // A plain copy into a vector register does not tell what the elements are.
  const bool is_untyped = reader.kind == machine::Operation::Kind::kMove && reader.vector_bits != 0 &&
                          operand.element == Operand::Element::kInteger;
  if (is_untyped || size == 0 || size > sizeof(uint64_t) || bytes.size() % size != 0)
    return hexadecimal(bytes);
  std::vector<std::string> elements;
  for (size_t at = 0; at < bytes.size(); at += size)
    elements.push_back(number_text(bytes.substr(at, size), operand.element));
  if (elements.size() == 1) return elements[0];
  if (std::ranges::count(elements, elements[0]) == std::ssize(elements))
    return fmt::format("{} x {}", elements.size(), elements[0]);
  return fmt::format("{{{}}}", fmt::join(elements, ", "));
}

/// By their offsets in the constants.
std::map<size_t, Data> constants_in_use(const DecodedCode& code, Listing& listing) {
  const std::string_view constants = code.machine_code().constants;
  const uint64_t start = code.compilation().start - constants.size();
  std::map<size_t, Data> used;
  for (Index at = 0; at < code.size(); ++at) {
    const Operand* operand = code[at].memory();
    if (operand == nullptr || !operand->is_at(machine::kNoSlot)) continue;
    const uint64_t offset = static_cast<uint64_t>(operand->value) - start;
    const uint32_t size = operand->bits / 8;
    if (size == 0 || offset > constants.size() || size > constants.size() - offset) continue;
    listing.instructions[at].note = value_text(constants.substr(offset, size), code[at]);
    if (size > used[offset].size)
      used[offset] = {start + offset, size, Data::Kind::kConstant, listing.instructions[at].note};
  }
  for (const DecodedCode::JumpTable& table : code.jump_tables()) {
    std::string text;
    for (const Index target : table.targets)
      text += fmt::format("{}{:#x}", text.empty() ? "" : " ", listing.instructions[target].address);
    const auto size = static_cast<uint32_t>(table.targets.size() * sizeof(uint64_t));
    used[table.address - start] = {table.address, size, Data::Kind::kJumpTable, text};
    listing.instructions[table.jump].note = fmt::format("jump table of {} cases", table.targets.size());
  }
  return used;
}

void add_constants(const DecodedCode& code, Listing& listing) {
  const std::string_view constants = code.machine_code().constants;
  size_t done = 0;
  const auto add_unused = [&](size_t end) {
    const std::string_view bytes = constants.substr(done, end - done);
    const bool is_fill = bytes.find_first_not_of(std::string_view("\xf4\0", 2)) == bytes.npos;
    if (bytes.empty()) return;
    listing.data.push_back({code.compilation().start - constants.size() + done,
                            static_cast<uint32_t>(bytes.size()),
                            is_fill ? Data::Kind::kPadding : Data::Kind::kConstant, hexadecimal(bytes)});
  };
  for (auto& [offset, data] : constants_in_use(code, listing)) {
    if (offset < done) continue;
    add_unused(offset);
    done = offset + data.size;
    listing.data.push_back(std::move(data));
  }
  add_unused(constants.size());
}

Data::Kind kind_of(hotspot::EmbeddedData::Kind kind) {
  using enum hotspot::EmbeddedData::Kind;
  return kind == kPadding       ? Data::Kind::kPadding
         : kind == kPatchRecord ? Data::Kind::kPatchRecord
         : kind == kRemains     ? Data::Kind::kRemains
                                : Data::Kind::kUnknown;
}

}  // namespace

void add_data(const DecodedCode& code, Listing& listing) {
  add_constants(code, listing);
  const std::string_view bytes = code.machine_code().bytes;
  for (const hotspot::EmbeddedData& data : code.data()) {
    listing.data.push_back({code.compilation().start + data.offset, data.size, kind_of(data.kind),
                            hexadecimal(bytes.substr(data.offset, data.size))});
  }
}

}  // namespace vmscope::analysis::assembly
