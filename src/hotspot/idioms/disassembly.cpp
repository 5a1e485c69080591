#include "hotspot/idioms/disassembly.h"

#include <algorithm>
#include <map>

#include "hotspot/idioms/routines.h"

namespace vmscope::hotspot {
namespace {

using machine::Operation;
using model::MachineCode;
using DataKind = EmbeddedData::Kind;
using MarkKind = MachineCode::Mark::Kind;

constexpr uint32_t kJumpSize = 5;
constexpr char kJumpOpcode = '\xe9';

class Disassembler {
 public:
  Disassembler(const MachineCode& code, uint64_t start, const std::vector<uint32_t>& sampled)
      : code_(code), bytes_(code.bytes), start_(start), is_boundary_(bytes_.size()) {
    for (const uint32_t offset : {code.verified_entry, code.osr_entry, code.frame_complete, code.stubs,
                                  code.exception_handler, code.deopt_handler}) {
      add_boundary(offset);
    }
    for (const uint32_t offset : sampled) add_boundary(offset);
    for (const MachineCode::Position& position : code.positions) add_boundary(position.end);
    for (const MachineCode::Mark& mark : code.marks) {
      add_boundary(mark.offset);
      if (mark.kind == MarkKind::kRoutine && routine_named(mark.name) == Routine::kPatch)
        find_patch_data(mark.offset);
      if (mark.kind == MarkKind::kCallNote) find_overwritten_note(mark.offset);
    }
    find_retired_entry();
  }

  Disassembly run() && {
    result_.operations.reserve(bytes_.size() / 4);
    for (uint32_t at = 0; at < bytes_.size();) {
      std::optional<EmbeddedData> data = data_at(at);
      const auto operation = data ? std::nullopt : decode(at);
      if (operation && next_boundary(at, at + operation->length) == at + operation->length) {
        if (operation->destination != 0) add_boundary(operation->destination - start_);
        result_.operations.push_back(*operation);
        result_.offsets.push_back(at);
        at += operation->length;
        continue;
      }
      if (!data) data = {at, next_boundary(at, bytes_.size()) - at, DataKind::kUnknown};
      result_.data.push_back(*data);
      at += data->size;
    }
    std::ranges::sort(result_.overwritten);
    return std::move(result_);
  }

 private:
  std::optional<Operation> decode(size_t offset) const {
    if (offset >= bytes_.size()) return std::nullopt;
    return machine::decode_operation(std::as_bytes(std::span(bytes_.substr(offset))), start_ + offset);
  }

  bool has_at(size_t offset, std::string_view bytes) const {
    return offset < bytes_.size() && bytes_.substr(offset).starts_with(bytes);
  }

  void add_boundary(uint64_t offset) {
    if (offset < is_boundary_.size()) is_boundary_[offset] = true;
  }

  uint32_t next_boundary(uint32_t offset, size_t limit) const {
    do ++offset;
    while (offset < limit && !is_boundary_[offset]);
    return offset;
  }

  void add_data(size_t offset, size_t size, DataKind kind) {
    if (size == 0 || offset + size > bytes_.size()) return;
    known_data_[offset] = {static_cast<uint32_t>(offset), static_cast<uint32_t>(size), kind};
    add_boundary(offset);
  }

  void add_overwritten(uint32_t offset, size_t original_size) {
    result_.overwritten.push_back(offset);
    add_data(size_t{offset} + kJumpSize, original_size - kJumpSize, DataKind::kRemains);
  }

  // C1's PatchingStub is: a copy of the instruction, the record, the call, and a jump back to the site. The
  // record's last byte is the size of the instruction, whose start is a jump to the stub until it is patched.
  void find_patch_data(uint32_t call) {
    constexpr uint32_t kRecordSize = 5;
    const auto back = decode(size_t{call} + kJumpSize);
    if (!back || call < kRecordSize || !has_at(call - kRecordSize, {"\xb8\0", 2})) return;
    add_data(call - kRecordSize, kRecordSize, DataKind::kPatchRecord);
    const uint64_t site = back->destination - start_;
    const auto size = static_cast<uint8_t>(bytes_[call - 1]);
    if (site < call && bytes_[site] == kJumpOpcode && size >= kJumpSize)
      add_overwritten(static_cast<uint32_t>(site), size);
  }

  // From JDK 21 on, frames of discarded code are caught by an invalid instruction in place of the nop.
  void find_overwritten_note(uint32_t offset) {
    constexpr size_t kNoteSize = 8;
    if (has_at(offset, "\x0f\xff")) add_data(offset, kNoteSize, DataKind::kRemains);
  }

  // The jump covers the start of a stack bang, `sub rsp`, a long nop or the load of a class. Its end is where
  // one of the instructions begins that can come second.
  void find_retired_entry() {
    constexpr size_t kLongestFirst = 10;
    constexpr std::string_view kSeconds[] = {"\x55", "\x89\x84\x24", "\x48\x89\x6c\x24", "\x48\x89\xac\x24",
                                             "\x41\x80"};
    const uint32_t entry = code_.verified_entry;
    if (entry >= bytes_.size() || bytes_[entry] != kJumpOpcode) return;
    for (size_t size = kJumpSize; size <= kLongestFirst; ++size) {
      if (std::ranges::any_of(kSeconds, [&](std::string_view next) { return has_at(entry + size, next); }))
        return add_overwritten(entry, size);
    }
    add_overwritten(entry, kJumpSize);
  }

  std::optional<EmbeddedData> data_at(uint32_t offset) const {
    if (const auto known = known_data_.find(offset); known != known_data_.end()) return known->second;
    // The instructions and the stubs are each filled up to an alignment, with `hlt` or with zeros.
    constexpr std::string_view kFill("\xf4\0", 2);
    constexpr size_t kMostFill = 256;
    const size_t end = offset < code_.stubs ? std::min<size_t>(code_.stubs, bytes_.size()) : bytes_.size();
    const std::string_view rest = bytes_.substr(offset, end - offset);
    if (rest.size() > kMostFill || rest.find_first_not_of(kFill) != rest.npos) return std::nullopt;
    return EmbeddedData{offset, static_cast<uint32_t>(rest.size()), DataKind::kPadding};
  }

  const MachineCode& code_;
  std::string_view bytes_;
  uint64_t start_;
  std::vector<bool> is_boundary_;
  std::map<size_t, EmbeddedData> known_data_;
  Disassembly result_;
};

}  // namespace

Disassembly disassemble(const MachineCode& code, uint64_t start, const std::vector<uint32_t>& sampled) {
  return Disassembler(code, start, sampled).run();
}

}  // namespace vmscope::hotspot
