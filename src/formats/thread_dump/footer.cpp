#include "formats/thread_dump/footer.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <utility>

#include "formats/thread_dump/syntax.h"
#include "model/jstack_words.h"

namespace vmscope::formats::thread_dump {

using model::LockUse;
using enum LockUse::Kind;

void Footer::read(std::string_view line) {
  constexpr std::string_view kObject = "(object 0x";
  if (take(line, model::jstack::kWantsSynchronizer) && take(line, "0x")) {
    synchronizer_ = parse_object(kOwned, line);
    wanted_objects_.insert(synchronizer_->object);
  } else if (take(line, model::jstack::kWantsMonitor) && line.find(kObject) != std::string_view::npos) {
    wanted_objects_.insert(leading_number(line.substr(line.find(kObject) + kObject.size()), 16).value_or(0));
  } else if (synchronizer_ && take(line, model::jstack::kHeldBy)) {
    owners_.emplace_back(*std::exchange(synchronizer_, {}), line.substr(0, line.size() - 1));
  }
}

bool Footer::add_owners(model::ThreadDump& dump) const {
  if (owners_.empty() || dump.locks == model::ThreadDump::Locks::kAll) return true;
  // Names may repeat. But an owner here is itself listed as waiting, and as a rule for another lock.
  using Waiter = std::pair<model::DumpedThread*, uint64_t>;
  boost::unordered_flat_map<std::string, std::vector<Waiter>> waiters_by_name;
  for (model::DumpedThread& thread : dump.threads) {
    for (const LockUse& use : thread.locks) {
      const bool is_wait = use.kind == kEntering || use.kind == kRelocking || use.kind == kParkedOn;
      if (is_wait && wanted_objects_.contains(use.object))
        waiters_by_name[thread.name].emplace_back(&thread, use.object);
    }
  }
  bool are_all_known = true;
  for (const auto& [lock, name] : owners_) {
    std::vector<Waiter> candidates = waiters_by_name[standard_utf8(name)];
    if (candidates.size() > 1)
      std::erase_if(candidates,
                    [object = lock.object](const Waiter& waiter) { return waiter.second == object; });
    if (candidates.size() != 1) {
      are_all_known = false;
    } else if (std::vector<LockUse>& locks = candidates[0].first->locks;
               std::ranges::count(locks, lock) == 0) {
      locks.push_back(lock);
    }
  }
  return are_all_known;
}

}  // namespace vmscope::formats::thread_dump
