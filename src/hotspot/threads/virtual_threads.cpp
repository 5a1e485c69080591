#include "hotspot/threads/virtual_threads.h"

namespace vmscope::hotspot {

void VirtualThreads::begin_batch() {
  const ThreadObjects* objects = vm_.feature_version() >= 19 ? list_.objects() : nullptr;
  if (objects == nullptr) return;
  const auto epoch = objects->heap().epoch();
  if (std::exchange(epoch_, epoch) != epoch || !epoch) unmoved_since_ = os::now();
}

/// The first of these reference fields that the object's class, or the one above it, has. 0 if it has none.
uint64_t VirtualThreads::field_of(uint64_t object, std::initializer_list<std::string_view> names) {
  const JavaHeap& heap = list_.objects()->heap();
  const uint64_t klass = heap.class_of(object);
  const auto [field, is_new] = fields_.try_emplace(klass);
  if (is_new && heap.class_name(klass).starts_with("java.lang.VirtualThread$")) {
    for (const uint64_t holder : {klass, vm_.read(klass, vm_.structs().field({"Klass::_super"}))}) {
      for (const std::string_view name : names)
        field->second = field->second ? field->second : heap.field_offset(holder, name);
    }
  }
  const auto offset = field->second;
  if (!offset) fields_.erase(field);
  return offset ? heap.reference_at(object + *offset) : 0;
}

std::optional<VirtualThreads::Identity> VirtualThreads::identify(const machine::Snapshot& snapshot,
                                                                 uint64_t mounting_frame) {
  if (!epoch_ || snapshot.time < unmoved_since_) return std::nullopt;
  if (!entry_size_) {
    // All of that frame but its link and return address is a ContinuationEntry.
    const uint64_t pc =
        vm_.memory().read(vm_.local_symbol("_ZN17ContinuationEntry10_return_pcE").value_or(0)).value_or(0);
    const auto blob = CodeCache(vm_).read_blob(pc);
    entry_size_ = blob ? blob->frame_size - 2 * machine::kWordSize : 0;
  }
  // Its first word is the entry below it, and its second the Continuation.
  const auto reference = entry_size_ != 0
                             ? snapshot.stack.read(mounting_frame - *entry_size_ + machine::kWordSize)
                             : std::nullopt;
  if (!reference) return std::nullopt;
  const ThreadObjects& objects = *list_.objects();
  // The task is an inner class or a lambda that has captured the thread.
  const uint64_t task = field_of(objects.heap().from_frame(*reference), {"target"});
  const uint64_t thread = task != 0 ? field_of(task, {"val$vthread", "arg$1"}) : 0;
  auto name = thread != 0 ? objects.name_of(thread) : std::nullopt;
  const uint64_t id = name ? objects.id_of(thread) : 0;
  if (!name || objects.heap().epoch() != epoch_) return std::nullopt;
  return Identity{id, std::move(*name)};
}

}  // namespace vmscope::hotspot
