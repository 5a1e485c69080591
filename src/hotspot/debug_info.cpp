#include "hotspot/debug_info.h"

#include <algorithm>

#include "hotspot/compressed_stream.h"

namespace vmscope::hotspot {
namespace {

std::vector<std::byte> copy(const Vm& vm, AddressRange range) {
  constexpr uint64_t kLargestTable = 64 << 20;
  std::vector<std::byte> bytes(range.size() <= kLargestTable ? range.size() : 0);
  if (!vm.memory().read(range.begin, bytes)) bytes.clear();
  return bytes;
}

}  // namespace

DebugInfo::Layout::Layout(const VmStructs& structs)
    : pc_desc_size(std::max<uint64_t>(structs.size_of({"PcDesc"}), 1)),
      pc_offset(structs.offset_of({"PcDesc::_pc_offset"})),
      scope_offset(structs.offset_of({"PcDesc::_scope_decode_offset"})) {}

DebugInfo::DebugInfo(const Vm& vm, const Layout& layout, const CodeBlob& blob)
    : code_begin_(blob.code.begin),
      bias_(CompressedStream::bias_of(vm.feature_version())),
      scopes_(copy(vm, blob.compiled->scopes)),
      metadata_(copy(vm, blob.compiled->metadata)) {
  const std::vector<std::byte> pc_descs = copy(vm, blob.compiled->pc_descs);
  const os::CopiedBytes table{0, pc_descs};
  entries_.reserve(pc_descs.size() / layout.pc_desc_size);
  for (uint64_t row = 0; row < pc_descs.size(); row += layout.pc_desc_size) {
    const Entry entry{table.read<uint32_t>(row + layout.pc_offset).value_or(0),
                      table.read<uint32_t>(row + layout.scope_offset).value_or(0)};
    const bool in_order = entries_.empty() || entry.code_offset > entries_.back().code_offset;
    if (entry.scope != 0 && in_order) entries_.push_back(entry);  // Those at both ends have no scope.
  }
}

const DebugInfo::Entry* DebugInfo::first_from(uint64_t address) const {
  const auto found =
      std::lower_bound(entries_.begin(), entries_.end(), address - code_begin_,
                       [](const Entry& entry, uint64_t offset) { return entry.code_offset < offset; });
  return found == entries_.end() ? nullptr : &*found;
}

bool DebugInfo::has_entry_at(uint64_t address) const {
  const Entry* entry = first_from(address);
  return entry != nullptr && code_begin_ + entry->code_offset == address;
}

InlineChain DebugInfo::chain_at(uint64_t address) const {
  return has_entry_at(address) ? decode(first_from(address)->scope) : InlineChain();
}

InlineChain DebugInfo::chain_after(uint64_t address) const {
  const Entry* entry = first_from(address + 1);
  return entry != nullptr ? decode(entry->scope) : InlineChain();
}

InlineChain DebugInfo::decode(uint32_t scope) const {
  InlineChain chain;
  while (scope != 0) {
    CompressedStream stream(scopes_, scope, bias_);
    const uint32_t caller = stream.number();
    const uint64_t metadata_index = stream.number() - uint64_t{1};
    const auto bci = static_cast<int32_t>(stream.number() - 1);
    const auto method = os::CopiedBytes{0, metadata_}.read(metadata_index * sizeof(uint64_t));
    if (!stream || !method || caller >= scope) return {};  // A caller is always written first.
    chain.push_back({*method, bci});
    scope = caller;
  }
  return chain;
}

}  // namespace vmscope::hotspot
