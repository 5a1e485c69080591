#include "hotspot/interpreter.h"

#include <algorithm>

#include "machine/x86_64/instruction.h"

namespace vmscope::hotspot {

Interpreter::Interpreter(const Vm& vm)
    : vm_(vm),
      queue_(vm.structs().field({"AbstractInterpreter::_code"})),
      buffer_(vm.structs().field({"StubQueue::_stub_buffer"})),
      queue_end_(vm.structs().field({"StubQueue::_queue_end"})),
      size_(vm.structs().field({"InterpreterCodelet::_size"})),
      description_(vm.structs().field({"InterpreterCodelet::_description"})),
      header_size_(vm.structs().size_of({"InterpreterCodelet"})) {}

/// They never change once anything has run in the interpreter.
void Interpreter::read_codelets() {
  constexpr uint64_t kDefaultAlignment = 32;  // A constant where the flag is not in the table.
  const auto flag = vm_.flag_address("CodeEntryAlignment");
  const uint64_t alignment =
      std::max<uint64_t>(1, flag ? vm_.memory().read<uint32_t>(*flag).value_or(0) : kDefaultAlignment);

  constexpr size_t kMostCodelets = 10'000;
  const uint64_t queue = vm_.read(queue_);
  const uint64_t begin = vm_.read(queue, buffer_);
  const uint64_t end = begin + vm_.read(queue, queue_end_);
  for (uint64_t at = begin; at < end && codelets_.size() < kMostCodelets;) {
    const RemoteObject header(vm_.memory(), at, header_size_);
    if (header[size_] == 0) break;
    const uint64_t code = (at + header_size_ + alignment - 1) / alignment * alignment;
    at += header[size_];
    codelets_.push_back({.code = {code, at}, .description = header[description_]});
  }
}

void Interpreter::find_frameless_parts(Codelet& codelet) const {
  constexpr uint64_t kLargestCodelet = 1 << 20;
  auto& parts = codelet.frameless.emplace();
  const auto begin_part = [&](uint64_t address, Phase phase) {
    parts.push_back({{address, codelet.code.end}, phase});
  };
  const auto end_part = [&](uint64_t address, Phase phase) {
    if (!parts.empty() && parts.back().second == phase)
      parts.back().first.end = std::min(parts.back().first.end, address);
  };
  if (vm_.memory().read_string(codelet.description).starts_with("method entry point")) {
    begin_part(codelet.code.begin, Phase::kEntering);
  }
  os::PageCache code(vm_.memory(), 4096);
  const uint64_t end = codelet.code.begin + std::min(codelet.code.size(), kLargestCodelet);
  for (uint64_t at = codelet.code.begin; at < end;) {
    const auto instruction = machine::decode(code, at);
    if (!instruction) break;
    at = instruction->next;
    if (instruction->sets_frame_pointer()) end_part(at, Phase::kEntering);
    if (instruction->leaves_frame()) begin_part(at, Phase::kLeaving);
    // A call to C++ makes a short jump within the part, around the code that realigns the stack.
    const bool short_hop = instruction->destination > at && instruction->destination < at + 32;
    if (!instruction->falls_through() && !short_hop) end_part(at, Phase::kLeaving);
  }
}

std::optional<Interpreter::Position> Interpreter::position_of(uint64_t address) {
  if (codelets_.empty()) read_codelets();
  const auto codelet = std::partition_point(codelets_.begin(), codelets_.end(), [&](const Codelet& earlier) {
    return earlier.code.end <= address;
  });
  if (codelet == codelets_.end() || !codelet->code.contains(address)) return std::nullopt;
  if (!codelet->frameless) find_frameless_parts(*codelet);
  for (const auto& [range, phase] : *codelet->frameless) {
    if (range.contains(address)) return Position{phase, codelet->code};
  }
  return Position{Phase::kInFrame, codelet->code};
}

}  // namespace vmscope::hotspot
