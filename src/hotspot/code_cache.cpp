#include "hotspot/code_cache.h"

#include <algorithm>

namespace vmscope::hotspot {

CodeCache::CodeCache(const Vm& vm) : vm_(vm) {
  const VmStructs& structs = vm.structs();
  block_size_ = structs.size_of({"HeapBlock"});
  nmethod_size_ = structs.size_of({"nmethod"});
  used_ = structs.field({"HeapBlock::Header::_used"});
  length_ = structs.field({"HeapBlock::Header::_length"});
  name_ = structs.field({"CodeBlob::_name"});
  oop_maps_ = structs.field({"CodeBlob::_oop_maps"});
  state_ = {structs.offset_of({"nmethod::_state"}), 1};
  entry_bci_ = structs.field({"nmethod::_entry_bci"});
  frame_size_ = structs.field({"CodeBlob::_frame_size"});
  frame_complete_ = structs.field({"CodeBlob::_frame_complete_offset"});
  code_begin_ = {structs.field({"CodeBlob::_code_begin", "CodeBlob::_code_offset"})};
  code_end_ = {structs.field({"CodeBlob::_code_end", "CodeBlob::_data_offset"})};
  method_ = structs.field({"CompiledMethod::_method", "nmethod::_method"});
  compile_id_ = structs.field({"nmethod::_compile_id"});
  tier_ = structs.field({"nmethod::_comp_level"});
  original_pc_ = structs.field({"nmethod::_orig_pc_offset"});
  stubs_ = {structs.field({"nmethod::_stub_offset"})};
  exception_handler_ = {structs.field({"nmethod::_exception_offset"})};
  deopt_handler_ = {structs.field({"CompiledMethod::_deopt_handler_begin", "nmethod::_deopt_handler_offset",
                                   "nmethod::_deoptimize_offset"})};
  deopt_mh_handler_ = {
      structs.field({"CompiledMethod::_deopt_mh_handler_begin", "nmethod::_deopt_mh_handler_offset",
                     "nmethod::_deoptimize_mh_offset"})};
  pc_descs_ = structs.field({"nmethod::_scopes_pcs_offset"});
  scopes_ = {structs.field({"CompiledMethod::_scopes_data_begin", "nmethod::_scopes_data_offset"})};
  objects_ = {structs.field({"nmethod::_oops_offset", "CodeBlob::_data_offset"})};
  if (structs.find("nmethod::_immutable_data")) {
    separate_ = {structs.field({"nmethod::_immutable_data"}),
                 structs.field({"nmethod::_immutable_data_size"}), structs.field({"CodeBlob::_mutable_data"}),
                 structs.field({"CodeBlob::_mutable_data_size"}),
                 structs.field({"CodeBlob::_relocation_size"})};
  } else {
    embedded_ = {{structs.field({"nmethod::_metadata_offset"})},
                 {structs.field({"nmethod::_dependencies_offset"})}};
  }
  read_heaps();
}

void CodeCache::read_heaps() {
  const VmStructs& structs = vm_.structs();
  // Read first: the stub is generated after all heaps exist.
  call_stub_return_ = vm_.read(structs.field({"StubRoutines::_call_stub_return_address"}));

  std::vector<uint64_t> addresses;
  if (const auto only = structs.find("CodeCache::_heap")) {
    addresses.push_back(vm_.read(*only));
  } else {
    constexpr uint64_t kMostHeaps = 16;
    const uint64_t list = vm_.read(structs.field({"CodeCache::_heaps"}));
    const uint64_t count =
        vm_.read(list, structs.field({"GrowableArrayBase::_len", "GenericGrowableArray::_len"}));
    const uint64_t items = vm_.read(list, structs.field({"GrowableArray<int>::_data"}));
    for (uint64_t i = 0; i < std::min(count, kMostHeaps); ++i) {
      addresses.push_back(vm_.memory().read(items + i * sizeof(uint64_t)).value_or(0));
    }
  }
  const Field low = structs.field({"VirtualSpace::_low_boundary"});
  const Field high = structs.field({"VirtualSpace::_high_boundary"});
  heaps_.clear();
  for (const uint64_t heap : addresses) {
    const uint64_t memory = heap + structs.offset_of({"CodeHeap::_memory"});
    heaps_.push_back({.address = heap,
                      .memory = {vm_.read(memory, low), vm_.read(memory, high)},
                      .segment_map = vm_.read(heap + structs.offset_of({"CodeHeap::_segmap"}), low),
                      .segment_shift = vm_.read(heap, structs.field({"CodeHeap::_log2_segment_size"})) % 64});
  }
}

const CodeCache::Heap* CodeCache::heap_of(uint64_t address) {
  if (call_stub_return_ == 0) read_heaps();
  const auto heap =
      std::find_if(heaps_.begin(), heaps_.end(), [&](const Heap& h) { return h.memory.contains(address); });
  return heap == heaps_.end() ? nullptr : &*heap;
}

/// The segment map has a byte for each segment: how far to hop back, 0 at the start of a block.
std::optional<uint64_t> CodeCache::block_of(const Heap& heap, uint64_t address) const {
  constexpr std::byte kFree{0xFF};
  constexpr int kMostHops = 100'000;
  os::PageCache map(vm_.memory(), 512);
  uint64_t segment = (address - heap.memory.begin) >> heap.segment_shift;
  for (int hops = 0; hops < kMostHops; ++hops) {
    std::byte hop = kFree;
    map.read_some(heap.segment_map + segment, std::span(&hop, 1));
    if (hop == kFree || static_cast<uint64_t>(hop) > segment) break;
    if (hop == std::byte{0}) return heap.memory.begin + (segment << heap.segment_shift);
    segment -= static_cast<uint64_t>(hop);
  }
  return std::nullopt;
}

std::optional<CodeBlob> CodeCache::read_blob(uint64_t address) {
  const Heap* heap = heap_of(address);
  const auto block = heap != nullptr ? block_of(*heap, address) : std::nullopt;
  if (!block) return std::nullopt;
  auto blob = blob_in(*heap, RemoteObject(vm_.memory(), *block, block_size_ + nmethod_size_));
  return blob && blob->code.contains(address) ? std::move(blob) : std::nullopt;
}

std::vector<bool> CodeCache::still_live(std::span<const CodeBlob* const> blobs) const {
  std::vector<uint64_t> blocks;
  for (const CodeBlob* blob : blobs) blocks.push_back(blob->header - block_size_);
  std::vector<bool> live;
  RemoteObject::for_each(vm_.memory(), blocks, block_size_ + nmethod_size_, [&](const RemoteObject& block) {
    const CompiledMethod& before = *blobs[live.size()]->compiled;
    const CompiledMethod now = read_compiled(block.from(block_size_));
    live.push_back(block[used_] != 0 && now.compile_id == before.compile_id && now.method == before.method &&
                   now.state != CompiledMethod::State::kDead);
  });
  live.resize(blobs.size());
  return live;
}

std::vector<uint64_t> CodeCache::blocks_of(const Heap& heap) const {
  constexpr uint64_t kMostSegments = 1 << 26;
  const VmStructs& structs = vm_.structs();
  const uint64_t committed_end = vm_.read(heap.address + structs.offset_of({"CodeHeap::_memory"}),
                                          structs.field({"VirtualSpace::_high"}));
  if (committed_end < heap.memory.begin || committed_end > heap.memory.end) return {};
  std::string map(std::min((committed_end - heap.memory.begin) >> heap.segment_shift, kMostSegments), '\0');
  map.resize(vm_.memory().read_some(heap.segment_map, std::as_writable_bytes(std::span(map))));
  std::vector<uint64_t> blocks;
  for (size_t segment = map.find('\0'); segment != std::string::npos; segment = map.find('\0', segment + 1))
    blocks.push_back(heap.memory.begin + (segment << heap.segment_shift));
  return blocks;
}

std::vector<model::CodeHeapUse> CodeCache::survey(const std::function<void(CodeBlob)>& visit) {
  if (call_stub_return_ == 0) read_heaps();
  if (call_stub_return_ == 0) return {};
  std::vector<model::CodeHeapUse> uses;
  for (const Heap& heap : heaps_) {
    // The JVM keeps its heaps in this order. Without tiers, there is none for profiled code.
    const size_t number = uses.size();
    uses.push_back({.name = heaps_.size() == 1            ? "all code"
                            : number == 0                 ? "non-profiled methods"
                            : number + 1 == heaps_.size() ? "stubs"
                                                          : "profiled methods",
                    .capacity = heap.memory.size()});
    RemoteObject::for_each(vm_.memory(), blocks_of(heap), block_size_ + nmethod_size_,
                           [&](const RemoteObject& block) {
                             if (block[used_] != 0) uses.back().used += block[length_] << heap.segment_shift;
                             if (auto blob = blob_in(heap, block)) visit(std::move(*blob));
                           });
  }
  return uses;
}

std::optional<CodeBlob> CodeCache::blob_in(const Heap& heap, const RemoteObject& block) {
  if (block[used_] == 0) return std::nullopt;
  const RemoteObject header = block.from(block_size_);
  CodeBlob blob{.header = header.address(), .code = {code_begin_.in(header), code_end_.in(header)}};
  if (blob.code.begin < header.address() || blob.code.end <= blob.code.begin ||
      blob.code.end > heap.memory.end)
    return std::nullopt;
  blob.frame_size =
      static_cast<uint32_t>(std::max<int64_t>(header.as_signed(frame_size_), 0) * sizeof(uint64_t));
  const int64_t frame_complete = header.as_signed(frame_complete_);
  blob.frame_complete = frame_complete < 0 ? blob.code.end : blob.code.begin + frame_complete;

  const auto known_name = nmethod_names_.find(header[name_]);
  blob.name =
      known_name != nmethod_names_.end() ? known_name->second : vm_.memory().read_string(header[name_]);
  // A freed block keeps its header, and a new blob may start in the middle of it: hence `used`.
  blob.fingerprint.add(block.address() + used_.offset, 1, used_.size);
  if (blob.name == "nmethod" || blob.name == "native nmethod") {
    nmethod_names_.emplace(header[name_], blob.name);
    blob.compiled = read_compiled(header);
    blob.compiled->is_native = blob.name != "nmethod";
    blob.fingerprint.add(header.address() + compile_id_.offset, header[compile_id_], compile_id_.size);
  } else {
    blob.fingerprint.add(header.address() + name_.offset, header[name_]);
  }
  return blob;
}

CompiledMethod CodeCache::read_compiled(const RemoteObject& blob) const {
  using State = CompiledMethod::State;
  // JDK 8 has one state between use and death. Later ones have up to two.
  const int64_t state = blob.as_signed(state_);
  const int64_t first_dead_state = vm_.feature_version() == 8 ? 2 : 3;
  CompiledMethod compiled{.method = blob[method_],
                          .compile_id = static_cast<int32_t>(blob[compile_id_]),
                          .tier = static_cast<int>(blob.as_signed(tier_)),
                          .state = state < 0                  ? State::kNotInstalled
                                   : state == 0               ? State::kInUse
                                   : state < first_dead_state ? State::kRetired
                                                              : State::kDead,
                          .osr_bci = static_cast<int32_t>(blob[entry_bci_]),
                          .oop_maps = blob[oop_maps_],
                          .stubs = stubs_.in(blob),
                          .exception_handler = exception_handler_.in(blob),
                          .deopt_handlers = {deopt_handler_.in(blob), deopt_mh_handler_.in(blob)},
                          .original_pc_offset = static_cast<int32_t>(blob[original_pc_]),
                          .objects = objects_.in(blob)};
  if (embedded_) {
    compiled.pc_descs = {blob.address() + blob[pc_descs_], embedded_->pc_descs_end.in(blob)};
    compiled.scopes = {scopes_.in(blob), compiled.pc_descs.begin};
    compiled.metadata = {embedded_->metadata.in(blob), compiled.scopes.begin};
  } else if (separate_) {
    const uint64_t fixed = blob[separate_->immutable_data];
    const uint64_t changing = blob[separate_->mutable_data];
    compiled.pc_descs = {fixed + blob[pc_descs_], fixed + blob[scopes_.field]};
    compiled.scopes = {compiled.pc_descs.end, fixed + blob[separate_->immutable_size]};
    compiled.metadata = {changing + blob[separate_->relocation_size],
                         changing + blob[separate_->mutable_size]};
  }
  return compiled;
}

}  // namespace vmscope::hotspot
