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
  const ThreadObjects& objects = *list_.objects();
  // That frame holds a ContinuationEntry, whose layout is not described. Its highest reference to a virtual
  // thread's Continuation is the one; what lies below may be left from earlier.
  constexpr uint64_t kLargestEntry = 10 * machine::kWordSize;
  uint64_t task = 0;
  for (uint64_t below = slot_.value_or(machine::kWordSize);
       task == 0 && below <= slot_.value_or(kLargestEntry); below += machine::kWordSize) {
    task = field_of(objects.heap().from_frame(snapshot.stack.read(mounting_frame - below).value_or(0)),
                    {"target"});
    if (task != 0) slot_ = below;
  }
  // The task is an inner class or a lambda that has captured the thread.
  const uint64_t thread = task != 0 ? field_of(task, {"val$vthread", "arg$1"}) : 0;
  auto name = thread != 0 ? objects.name_of(thread) : std::nullopt;
  const uint64_t id = name ? objects.id_of(thread) : 0;
  if (!name || objects.heap().epoch() != epoch_) return std::nullopt;
  return Identity{id, std::move(*name)};
}

}  // namespace vmscope::hotspot
