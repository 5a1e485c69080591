#pragma once

#include <unistd.h>

#include <atomic>

#include "channel.h"

namespace vmscope::agent {

/// Lets any thread write to the channel, from a signal handler too, without it being closed meanwhile.
class Gate {
 public:
  void open(const Channel& channel) { channel_ = &channel; }
  void shut() { channel_ = nullptr; }
  /// Null while it is shut. Only for a caller that nobody can shut out.
  const Channel* channel() const { return channel_; }

  /// Calls `use(channel)`, or returns false if the gate is shut.
  template <typename Use>
  bool pass(Use use) {
    ++inside_;
    const Channel* channel = channel_;
    if (channel != nullptr) use(*channel);
    --inside_;
    return channel != nullptr;
  }

  /// After `shut`. False if a thread is still inside after a long wait: the channel must then stay open.
  bool wait_until_empty() const {
    for (int waited_ms = 0; inside_ != 0 && waited_ms < 5000; ++waited_ms) usleep(1000);
    return inside_ == 0;
  }

 private:
  std::atomic<const Channel*> channel_ = nullptr;
  std::atomic<uint32_t> inside_ = 0;
};

}  // namespace vmscope::agent
