#include "hotspot/code/machine_code_reader.h"

namespace vmscope::hotspot {

using Mark = OperandNames::Mark;
using MarkKind = Mark::Kind;

namespace {

using RelocationType = Relocation::Type;

constexpr uint64_t kLargestCodeTable = 16 << 20;

/// The collector patches an immediate that ends the instruction before the relocation. Only for the shift
/// that strips a reference's colour, some JDKs put the relocation first.
bool marks_instruction_before(const Relocation& relocation, const machine::Embedded& next) {
  constexpr uint64_t kLeastColourShift = 13;
  constexpr uint64_t kColourShifts = 4;
  return relocation.type == RelocationType::kBarrier &&
         (relocation.format != 0 || next.immediate.value_or(0) - kLeastColourShift >= kColourShifts);
}

}  // namespace

MachineCodeReader::MachineCodeReader(const Vm& vm, const JavaHeap& heap, Methods& methods,
                                     OperandNames& names)
    : vm_(vm), heap_(heap), methods_(methods), names_(names), bytecodes_(vm) {
  const VmStructs& structs = vm.structs();
  header_size_ = structs.size_of({"nmethod"});
  content_ = {structs.field({"CodeBlob::_content_begin", "CodeBlob::_content_offset"})};
  verified_entry_ = structs.field({"nmethod::_verified_entry_point", "nmethod::_verified_entry_offset"});
  osr_entry_ = structs.field({"nmethod::_osr_entry_point"});
  null_checks_ = structs.field({"nmethod::_nul_chk_table_offset"});
  null_checks_end_ = structs.field({"nmethod::_nmethod_end_offset", "nmethod::_handler_table_offset"});
  immutable_data_ = structs.find("nmethod::_immutable_data");
  mutable_data_ = structs.find("CodeBlob::_mutable_data");
  relocations_size_ = structs.find("CodeBlob::_relocation_size");
  // From 9 to 22 the table's begin and end are not exported. They follow this field.
  if (!relocations_size_) relocations_range_ = structs.offset_of({"CodeBlob::_data_end"}) + sizeof(uint64_t);
}

template <typename Item>
std::vector<Item> MachineCodeReader::read_table(AddressRange range) const {
  std::vector<Item> items(range.size() <= kLargestCodeTable ? range.size() / sizeof(Item) : 0);
  if (!vm_.memory().read(range.begin, std::as_writable_bytes(std::span(items)))) items.clear();
  return items;
}

std::vector<Relocation> MachineCodeReader::read_relocations(const RemoteObject& header) const {
  AddressRange table;
  if (relocations_range_) {
    table = {header[{*relocations_range_, sizeof(uint64_t)}],
             header[{*relocations_range_ + sizeof(uint64_t), sizeof(uint64_t)}]};
    if (table.begin != header.address() + header_size_) return {};
  } else if (relocations_size_) {
    table.begin = mutable_data_ ? header[*mutable_data_] : header.address() + header_size_;
    table.end = table.begin + header[*relocations_size_];
  }
  return decode_relocations(read_table<uint16_t>(table), content_.in(header), vm_.feature_version());
}

/// The offsets of the instructions that may fault, in order.
std::vector<uint32_t> MachineCodeReader::read_null_checks(const RemoteObject& header) const {
  const uint64_t base = immutable_data_ ? header[*immutable_data_] : header.address();
  // A count, then for each the instruction's offset and its handler's.
  const auto table = read_table<uint32_t>({base + header[null_checks_], base + header[null_checks_end_]});
  std::vector<uint32_t> offsets;
  for (size_t i = 1; i < table.size() && offsets.size() < table[0]; i += 2) offsets.push_back(table[i]);
  std::ranges::sort(offsets);
  return offsets;
}

std::optional<Mark> MachineCodeReader::mark_for(const Relocation& relocation,
                                                const machine::Embedded& instruction) {
  const uint64_t immediate = instruction.immediate.value_or(0);
  switch (relocation.type) {
    case RelocationType::kObject:
      if (immediate == 0) return std::nullopt;
      return names_.object(instruction.immediate_is_wide ? immediate : heap_.widen_reference(immediate));
    case RelocationType::kMetadata:
      if (immediate == 0) return std::nullopt;
      return names_.metadata(instruction.immediate_is_wide ? immediate : heap_.widen_class(immediate));
    case RelocationType::kVirtualCall:
    case RelocationType::kBoundVirtualCall:
    case RelocationType::kStaticCall:
      if (!instruction.is_call || !instruction.relative) return std::nullopt;
      return names_.java_call(*instruction.relative, relocation.type == RelocationType::kVirtualCall);
    case RelocationType::kPoll:
      return Mark{.kind = MarkKind::kPoll};
    case RelocationType::kReturnPoll:
      return Mark{.kind = MarkKind::kReturnPoll};
    case RelocationType::kPostCallNop:
      return Mark{.kind = MarkKind::kCallNote};
    case RelocationType::kBarrier:
      return Mark{.kind = MarkKind::kBarrier};
  }
  return std::nullopt;
}

std::vector<Mark> MachineCodeReader::find_marks(const os::CopiedBytes& code, const RemoteObject& header) {
  const std::vector<Relocation> relocations = read_relocations(header);
  const std::vector<uint32_t> null_checks = read_null_checks(header);
  std::vector<Mark> marks;
  const auto add = [&](uint64_t address, std::optional<Mark> mark) {
    if (mark) marks.emplace_back(std::move(*mark)).offset = static_cast<uint32_t>(address - code.address);
  };
  auto relocation = std::ranges::lower_bound(relocations, code.address, {}, &Relocation::address);
  for (uint64_t address = code.address, previous = address; address < code.end();) {
    const auto instruction = machine::embedded_in(code, address);
    const size_t marks_before = marks.size();
    for (; relocation != relocations.end() && relocation->address == address; ++relocation) {
      if (!instruction) continue;
      add(marks_instruction_before(*relocation, *instruction) ? previous : address,
          mark_for(*relocation, *instruction));
    }
    // A relocation is at the start of an instruction, even where the JVM has overwritten the one before.
    const uint64_t limit = relocation != relocations.end() ? relocation->address : code.end();
    if (instruction && instruction->next <= limit) {
      const bool is_named = marks.size() > marks_before && marks.back().offset == address - code.address;
      const auto number = instruction->relative ? instruction->relative : instruction->immediate;
      const bool may_be_address = instruction->relative || number.value_or(0) > UINT16_MAX;
      if (!is_named && may_be_address && !code.contains(*number, 1))
        add(address, names_.routine_or_table(*number));
      // C1 lists divisions there too.
      if (instruction->accesses_memory && std::ranges::binary_search(null_checks, address - code.address))
        add(address, Mark{.kind = MarkKind::kNullCheck});
    }
    previous = std::exchange(address, std::min(instruction ? instruction->next : address + 1, limit));
  }
  std::ranges::stable_sort(marks, {}, &Mark::offset);
  return marks;
}

std::optional<model::MachineCode> MachineCodeReader::read(const CodeBlob& blob, const InlineTree& tree) {
  const CompiledMethod& compiled = *blob.compiled;
  const RemoteObject header(vm_.memory(), blob.header, header_size_);
  const AddressRange content{content_.in(header), blob.code.end};
  const std::vector<char> bytes = read_table<char>(content);
  if (bytes.empty() || content.begin > blob.code.begin) return std::nullopt;

  const auto offset_of = [&](uint64_t address) {
    return blob.code.contains(address) ? static_cast<uint32_t>(address - blob.code.begin) : 0;
  };
  const auto handler = [&](uint64_t address) { return compiled.is_native ? 0 : offset_of(address); };
  const auto first_instruction = bytes.end() - static_cast<ptrdiff_t>(blob.code.size());
  const bool entry_is_offset = verified_entry_.size < sizeof(uint64_t);
  model::MachineCode code{
      .constants = {bytes.begin(), first_instruction},
      .bytes = {first_instruction, bytes.end()},
      .verified_entry = offset_of(header[verified_entry_] + (entry_is_offset ? blob.code.begin : 0)),
      .osr_entry = offset_of(header[osr_entry_]),
      .frame_complete = offset_of(blob.frame_complete),
      .stubs = blob.code.contains(compiled.stubs) ? offset_of(compiled.stubs)
                                                  : static_cast<uint32_t>(blob.code.size()),
      .exception_handler = handler(compiled.exception_handler),
      .deopt_handler = handler(compiled.deopt_handlers[0]),
      .frame_size = blob.frame_size};
  code.positions.reserve(tree.positions.size());
  for (const InlineTree::Position& position : tree.positions) {
    const Method* method = methods_.find(tree.nodes[position.node].method);
    code.positions.push_back({position.end, position.node, position.bci,
                              method != nullptr ? bytecodes_.text_at(*method, position.bci) : ""});
  }
  code.marks = find_marks({blob.code.begin, std::as_bytes(std::span(code.bytes))}, header);
  return code;
}

}  // namespace vmscope::hotspot
