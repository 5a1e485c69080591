#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <optional>
#include <string_view>
#include <vector>

#include "model/thread_dump.h"

namespace vmscope::formats::thread_dump {

/// HotSpot's list of deadlocks. Without `-l`, nothing else tells who owns the synchronizers in them.
class Footer {
 public:
  /// Keeps a view of the line.
  void read(std::string_view line);
  /// Gives each synchronizer to its owner. False if a name does not tell which thread that is.
  bool add_owners(model::ThreadDump& dump) const;

 private:
  std::optional<model::LockUse> synchronizer_;  ///< From the line before.
  std::vector<std::pair<model::LockUse, std::string_view>> owners_;
  boost::unordered_flat_set<uint64_t> wanted_objects_;
};

}  // namespace vmscope::formats::thread_dump
