#include "os/thread_ids.h"

namespace vmscope::os {

ThreadIds::ThreadIds(const Process& process) : process_(process) {
  const auto status = process.status();
  differ_ = status && status->own_id != process.pid();
}

uint32_t ThreadIds::own_id(pid_t our_id) {
  if (!differ_) return our_id;
  const auto [entry, added] = own_ids_.try_emplace(our_id);
  if (added) {
    constexpr uint32_t kAboveAllIds = 1 << 30;
    const auto status = process_.thread_status(our_id);
    entry->second = status ? status->own_id : kAboveAllIds + our_id;
    our_ids_[entry->second] = our_id;
  }
  return entry->second;
}

std::optional<pid_t> ThreadIds::our_id(uint32_t own_id) {
  if (!differ_) return own_id;
  if (!our_ids_.contains(own_id)) {
    for (const pid_t thread : process_.threads()) this->own_id(thread);
  }
  const auto found = our_ids_.find(own_id);
  return found == our_ids_.end() ? std::nullopt : std::optional(found->second);
}

void ThreadIds::forget(uint32_t own_id) {
  if (const auto found = our_ids_.find(own_id); found != our_ids_.end()) {
    own_ids_.erase(found->second);
    our_ids_.erase(found);
  }
}

}  // namespace vmscope::os
