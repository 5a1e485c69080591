#include "hotspot/debug_info.h"

#include <algorithm>

#include "hotspot/compressed_stream.h"

namespace vmscope::hotspot {

DebugInfo::Layout::Layout(const VmStructs& structs)
    : pc_desc_size(std::max<uint64_t>(structs.size_of({"PcDesc"}), 1)),
      pc_offset(structs.offset_of({"PcDesc::_pc_offset"})),
      scope_offset(structs.offset_of({"PcDesc::_scope_decode_offset"})),
      narrow_reference(structs.constant({"Location::narrowoop"})) {}

DebugInfo::DebugInfo(const Vm& vm, const Layout& layout, const CodeBlob& blob)
    : code_begin_(blob.code.begin),
      objects_(blob.compiled->objects),
      bias_(CompressedStream::bias_of(vm.feature_version())),
      narrow_reference_(layout.narrow_reference) {
  constexpr uint64_t kLargestTable = 64 << 20;
  const CompiledMethod& compiled = *blob.compiled;
  const std::array<os::RemoteMemory::Range, 3> ranges = {
      {{compiled.metadata.begin, compiled.metadata.size()},
       {compiled.scopes.begin, compiled.scopes.size()},
       {compiled.pc_descs.begin, compiled.pc_descs.size()}}};
  if (std::ranges::any_of(ranges, [](const auto& range) { return range.size > kLargestTable; })) return;
  const std::vector<std::byte> bytes = vm.memory().read_ranges(ranges);
  const size_t pc_descs = ranges[0].size + ranges[1].size;
  if (bytes.size() != pc_descs + ranges[2].size) return;

  metadata_size_ = ranges[0].size;
  tables_.assign(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(pc_descs));
  const os::CopiedBytes table{0, bytes};
  entries_.reserve(ranges[2].size / layout.pc_desc_size);
  for (uint64_t row = pc_descs; row < bytes.size(); row += layout.pc_desc_size) {
    const Entry entry{table.read<uint32_t>(row + layout.pc_offset).value_or(0),
                      table.read<uint32_t>(row + layout.scope_offset).value_or(0)};
    const bool in_order = entries_.empty() || entry.code_offset > entries_.back().code_offset;
    if (entry.scope != 0 && in_order) entries_.push_back(entry);  // Those at both ends have no scope.
    is_whole_ = entry.scope == 0 && entry.code_offset > blob.compiled->stubs - code_begin_;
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
  while (entry != nullptr && entry->is_stale) entry = entry != &entries_.back() ? entry + 1 : nullptr;
  return entry != nullptr ? decode(entry->scope) : InlineChain();
}

std::optional<InlineTree> DebugInfo::inline_tree(uint64_t method) const {
  if (!is_whole_) return std::nullopt;
  InlineTree tree{.nodes = {{.method = method}}};
  tree.positions.reserve(entries_.size());
  boost::unordered_flat_map<std::tuple<uint64_t, uint32_t, int32_t>, uint32_t> numbers;
  for (const Entry& entry : entries_) {
    const InlineChain chain = decode(entry.scope);
    if (chain.empty() || chain.back().method != method) return std::nullopt;
    uint32_t node = 0;
    for (size_t i = chain.size() - 1; i > 0; --i) {
      const InlineTree::Node callee{chain[i - 1].method, node, chain[i].bci};
      const auto [known, is_new] = numbers.try_emplace({callee.method, node, callee.bci}, tree.nodes.size());
      if (is_new) tree.nodes.push_back(callee);
      node = known->second;
    }
    tree.positions.push_back({entry.code_offset, node, chain.front().bci});
  }
  return tree;
}

std::vector<MonitorPlace> DebugInfo::monitors_of(const InlineChain& chain) const {
  using Kind = MonitorPlace::Kind;
  // How a value is given: HotSpot's ScopeValue codes, and the fields of its Location.
  constexpr uint32_t kAtLocation = 0, kConstantObject = 2, kScalarReplaced = 6;
  constexpr uint32_t kTypeMask = 15, kInRegister = 16, kOffsetShift = 5, kSlotSize = 4, kRbpSlot = 10;
  constexpr uint32_t kMostMonitors = 1 << 12;
  std::vector<MonitorPlace> places;
  for (uint32_t frame = 0; frame < chain.size(); ++frame) {
    if (chain[frame].monitors == 0) continue;
    CompressedStream stream(std::span<const std::byte>(tables_).subspan(metadata_size_),
                            chain[frame].monitors, bias_);
    const size_t older = places.size();
    for (uint32_t left = std::min(stream.number(), kMostMonitors); left > 0 && stream; --left) {
      stream.number();  // The slot of its BasicLock.
      const uint32_t form = stream.number();
      const uint32_t value = stream.number();
      MonitorPlace place{.frame = frame, .kind = Kind::kUnknown, .is_eliminated = stream.byte() != 0};
      if (form == kConstantObject && value != 0) {
        place.kind = Kind::kConstant;
        place.value = objects_ + (value - 1) * sizeof(uint64_t);
      } else if (form == kAtLocation) {
        const uint32_t slot = value >> kOffsetShift;
        place.kind = (value & kInRegister) == 0 ? Kind::kFrame
                     : slot == kRbpSlot         ? Kind::kFramePointer
                                                : Kind::kUnknown;
        place.value = uint64_t{slot} * kSlotSize;
        place.is_narrow = (value & kTypeMask) == narrow_reference_;
      } else if (form != kScalarReplaced) {
        break;
      }
      places.insert(places.begin() + static_cast<ptrdiff_t>(older), place);
    }
  }
  return places;
}

InlineChain DebugInfo::decode(uint32_t scope) const {
  const os::CopiedBytes metadata{0, std::span(tables_).first(metadata_size_)};
  const auto scopes = std::span(tables_).subspan(metadata_size_);
  InlineChain chain;
  while (scope != 0) {
    CompressedStream stream(scopes, scope, bias_);
    const uint32_t caller = stream.number();
    const uint64_t metadata_index = stream.number() - uint64_t{1};
    const auto bci = static_cast<int32_t>(stream.number() - 1);
    stream.number();  // Its locals and
    stream.number();  // its expression stack.
    const uint32_t monitors = stream.number();
    const auto method = metadata.read(metadata_index * sizeof(uint64_t));
    if (!stream || !method || caller >= scope) return {};  // A caller is always written first.
    chain.push_back({*method, bci, monitors});
    scope = caller;
  }
  return chain;
}

}  // namespace vmscope::hotspot
