#pragma once

#include <sys/types.h>

#include <cstdint>

namespace vmscope::agent {

/// The CPU timer of each thread. An entry never moves and its memory is never freed, so a signal handler may
/// use one by its index at any time. Everything else needs a lock.
class TimerTable {
 public:
  struct Entry {
    pid_t tid;  ///< 0 when the entry is free.
    int timer;  ///< The kernel's id; negative if the thread has none.
    bool fired;
    bool seen;
    uint32_t next;
  };
  static constexpr uint32_t kCapacity = 1 << 17;

  Entry& operator[](uint32_t index) { return entries_[index % kCapacity]; }
  uint32_t index_of(const Entry& entry) const { return &entry - entries_; }
  uint32_t size() const { return size_; }

  Entry* find(pid_t tid) {
    const uint32_t index = link_to(tid);
    return index == 0 ? nullptr : &entries_[index];
  }

  /// Null when the table is full.
  Entry* add(pid_t tid) {
    if (free_ == 0 && last_used_ + 1 == kCapacity) return nullptr;
    const uint32_t index = free_ != 0 ? free_ : ++last_used_;
    if (free_ != 0) free_ = entries_[index].next;
    link_to(tid) = index;
    entries_[index] = {.tid = tid, .timer = -1, .seen = true};
    ++size_;
    return &entries_[index];
  }

  void remove(Entry& entry) {
    link_to(entry.tid) = entry.next;
    entry = {.next = free_};
    free_ = index_of(entry);
    --size_;
  }

  /// `visit` may remove the entry that it is given.
  template <typename Visit>
  void for_each(Visit visit) {
    for (uint32_t index = 1; index <= last_used_; ++index) {
      if (entries_[index].tid != 0) visit(entries_[index]);
    }
  }

 private:
  static constexpr uint32_t kBuckets = 1 << 12;

  /// The link that holds the index of `tid`'s entry; for an absent one, the 0 that ends its chain.
  uint32_t& link_to(pid_t tid) {
    uint32_t* link = &buckets_[static_cast<uint32_t>(tid) % kBuckets];
    while (*link != 0 && entries_[*link].tid != tid) link = &entries_[*link].next;
    return *link;
  }

  Entry entries_[kCapacity] = {};  // Entry 0 is never used.
  uint32_t buckets_[kBuckets] = {};
  uint32_t free_ = 0;
  uint32_t last_used_ = 0;
  uint32_t size_ = 0;
};

}  // namespace vmscope::agent
