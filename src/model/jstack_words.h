#pragma once

#include <array>
#include <string_view>

#include "model/thread_dump.h"

/// The words that both reading and writing jstack's format need.
namespace vmscope::model::jstack {

constexpr std::string_view kTitle = "Full thread dump ";
constexpr std::string_view kState = "java.lang.Thread.State: ";
constexpr std::string_view kCarrying = "Carrying virtual thread #";
constexpr std::string_view kSynchronizers = "Locked ownable synchronizers:";
constexpr std::string_view kEnd = "JNI global ref";
constexpr std::string_view kWantsMonitor = "waiting to lock monitor ";
constexpr std::string_view kWantsSynchronizer = "waiting for ownable synchronizer ";
constexpr std::string_view kHeldBy = "which is held by \"";
constexpr std::string_view kNativeMethod = "Native Method";
constexpr std::string_view kUnknownSource = "Unknown Source";

// vmscope's own lines under the title, for what a JVM's dump never has to say.
constexpr std::string_view kNotAtomic = "Threads were read one after the other.";
constexpr std::string_view kNoLocks = "Locks are not listed.";
constexpr std::string_view kFewOwners = "Only some owners of synchronizers are listed.";

/// What stands between the dash and the object, by LockUse::Kind.
constexpr std::array<std::string_view, index(LockUse::kLastKind) + 1> kLockWords = {
    "locked ",
    "waiting to lock ",
    "waiting on ",
    "waiting to re-lock in wait() ",
    "parking to wait for  ",
    "",
    "eliminated ",
    "waiting on the Class initialization monitor for "};

/// Whether a function is `Object.wait` or the native method under it.
inline bool is_object_wait(std::string_view function) {
  return function.starts_with("java.lang.Object.wait");
}

}  // namespace vmscope::model::jstack
