#include "hotspot/threads/monitors.h"

namespace vmscope::hotspot {

Monitors::Monitors(const Vm& vm, const JavaHeap& heap, std::span<const ThreadHeader> threads)
    : vm_(vm),
      heap_(heap),
      threads_(threads),
      object_(vm.structs().offset_of({"ObjectMonitor::_object"})),
      owner_{vm.structs().offset_of({"ObjectMonitor::_owner"}), sizeof(uint64_t)},
      object_is_handle_(vm.feature_version() >= 16),
      owner_is_id_(vm.structs().find("JavaThread::_monitor_owner_id")) {}

uint64_t Monitors::object_of(uint64_t monitor) const {
  return heap_.root_at(object_is_handle_ ? vm_.memory().read(monitor + object_).value_or(0)
                                         : monitor + object_);
}

/// `address` is a thread's own or its id, or lies in its stack.
std::optional<size_t> Monitors::thread_with(uint64_t address) const {
  if (by_stack_end_.empty()) {
    for (size_t i = 0; i < threads_.size(); ++i) {
      by_owner_value_[owner_is_id_ ? threads_[i].owner_id : threads_[i].address] = i;
      by_stack_end_.emplace_back(threads_[i].stack_end, i);
    }
    std::ranges::sort(by_stack_end_);
  }
  if (const auto own = by_owner_value_.find(address); own != by_owner_value_.end()) return own->second;
  const auto above = std::ranges::upper_bound(by_stack_end_, std::pair(address, SIZE_MAX));
  if (above == by_stack_end_.end() || above->first - address > threads_[above->second].stack_size)
    return std::nullopt;
  return above->second;
}

/// With lightweight locking, a thread lists the objects that it has locked without a monitor.
std::optional<size_t> Monitors::thread_that_lists(uint64_t object) const {
  if (!by_locked_object_) {
    const VmStructs& structs = vm_.structs();
    const uint64_t list = structs.offset_of({"JavaThread::_lock_stack"});
    const uint64_t first = structs.offset_of({"LockStack::_base[0]"});
    const Field top = structs.field({"LockStack::_top"});  // An offset from the thread.
    std::vector<uint64_t> addresses;
    for (const ThreadHeader& thread : threads_) addresses.push_back(thread.address + list);
    auto& listed = by_locked_object_.emplace();
    size_t number = 0;
    RemoteObject::for_each(
        vm_.memory(), addresses, structs.size_of({"LockStack"}), [&](const RemoteObject& stack) {
          for (uint64_t at = first; list + at < stack[top] && at < RemoteObject::kLargest;
               at += sizeof(uint64_t))
            listed[heap_.from_frame(stack[{at, sizeof(uint64_t)}], threads_[number].address)] = number;
          ++number;
        });
  }
  const auto found = by_locked_object_->find(object);
  return found != by_locked_object_->end() ? std::optional(found->second) : std::nullopt;
}

Monitors::Owner Monitors::owner_of(uint64_t monitor) const {
  const VmStructs& structs = vm_.structs();
  constexpr uint64_t kDeflating = 2;
  const uint64_t owner = vm_.read(monitor, owner_);
  if (owner == 0 || owner == kDeflating) return {};
  if (static_cast<int64_t>(owner) != structs.find_constant("ObjectMonitor::ANONYMOUS_OWNER"))
    return {thread_with(owner), owner_is_id_ ? owner : 0};
  // The owner locked the object before it had a monitor, and has not noticed yet.
  const auto locker = structs.find("ObjectMonitor::_stack_locker");
  const uint64_t lock = locker ? vm_.read(monitor, *locker) : 0;
  const auto thread = lock != 0 ? thread_with(lock) : thread_that_lists(object_of(monitor));
  return {thread, thread ? threads_[*thread].owner_id : 0};
}

}  // namespace vmscope::hotspot
