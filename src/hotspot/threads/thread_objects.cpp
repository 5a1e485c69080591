#include "hotspot/threads/thread_objects.h"

#include <fmt/core.h>

#include "os/error.h"

namespace vmscope::hotspot {
namespace {

using model::ThreadState;

constexpr size_t kLongestName = 4096;

/// `Thread.threadStatus` has JVMTI's bits.
void set_state(uint32_t status, model::DumpedThread& thread) {
  constexpr uint32_t kRunnable = 0x4, kTimed = 0x20, kSleeping = 0x40, kInObjectWait = 0x100, kParked = 0x200,
                     kBlocked = 0x400;
  const auto has = [&](uint32_t bit) { return (status & bit) != 0; };
  thread.state = has(kBlocked)        ? ThreadState::kBlocked
                 : has(kInObjectWait) ? ThreadState::kWaiting
                 : has(kParked)       ? ThreadState::kParked
                 : has(kSleeping)     ? ThreadState::kSleeping
                 : has(kRunnable)     ? ThreadState::kRunning
                                      : ThreadState::kUnknown;
  thread.has_timeout = has(kTimed) && !has(kSleeping);
}

}  // namespace

ThreadObjects::ThreadObjects(const Vm& vm)
    : vm_(vm), heap_(vm), super_(vm.structs().field({"Klass::_super"})) {
  const uint64_t thread = JavaHeap::known_class(vm, "Thread");
  name_ = offset_in(thread, "name");
  id_ = offset_in(thread, "tid");
  blocker_ = offset_in(thread, "parkBlocker");
  java_thread_ = offset_in(thread, "eetop");
  holder_field_ = heap_.field_offset(thread, "holder");
  const uint64_t holder = holder_field_ ? JavaHeap::known_class(vm, "Thread_FieldHolder") : thread;
  holder_ = {offset_in(holder, "priority"), offset_in(holder, "daemon"), offset_in(holder, "threadStatus")};
}

uint64_t ThreadObjects::offset_in(uint64_t klass, std::string_view field) const {
  const auto offset = heap_.field_offset(klass, field);
  if (!offset)
    throw Error(fmt::format("this JVM's java.lang.Thread has no field {}", field), "Use a JDK from 8 to 25.");
  return *offset;
}

std::optional<std::string> ThreadObjects::name_of(uint64_t thread) const {
  return heap_.string_at(heap_.reference_at(thread + name_), kLongestName);
}

std::optional<model::DumpedThread> ThreadObjects::describe(uint64_t thread) const {
  auto name = name_of(thread);
  if (!name) return std::nullopt;
  model::DumpedThread found{.name = std::move(*name), .java_id = id_of(thread)};
  const uint64_t holder = holder_field_ ? heap_.reference_at(thread + *holder_field_) : thread;
  found.is_virtual = holder == 0;
  found.is_daemon = found.is_virtual || vm_.memory().read<uint8_t>(holder + holder_.daemon) != 0;
  if (found.is_virtual) return found;
  found.priority = vm_.memory().read<uint32_t>(holder + holder_.priority);
  set_state(vm_.memory().read<uint32_t>(holder + holder_.status).value_or(0), found);
  return found;
}

const ThreadObjects::Class& ThreadObjects::class_of(uint64_t object) const {
  constexpr int kDeepestHierarchy = 20;
  const uint64_t klass = heap_.class_of(object);
  const auto [known, is_new] = classes_.try_emplace(klass);
  if (!is_new) return known->second;
  Class& found = known->second;
  found.name = heap_.class_name(klass);
  uint64_t ancestor = found.name.empty() ? 0 : vm_.read(klass, super_);
  for (int depth = 0; ancestor != 0 && depth < kDeepestHierarchy;
       ++depth, ancestor = vm_.read(ancestor, super_)) {
    if (heap_.class_name(ancestor) == "java.util.concurrent.locks.AbstractOwnableSynchronizer")
      found.owner_field = heap_.field_offset(ancestor, "exclusiveOwnerThread");
  }
  return found;
}

std::string ThreadObjects::type_of(uint64_t object) const {
  const std::string& name = class_of(object).name;
  const std::string mirrored =
      name == "java.lang.Class" ? heap_.class_name(heap_.mirrored_class(object)) : "";
  return mirrored.empty() ? name : name + " for " + mirrored;
}

std::optional<ThreadObjects::Blocker> ThreadObjects::blocker_of(uint64_t thread) const {
  Blocker blocker{.object = heap_.reference_at(thread + blocker_)};
  if (blocker.object == 0) return std::nullopt;
  const Class& type = class_of(blocker.object);
  blocker.type = type.name;
  if (type.owner_field) blocker.owner = heap_.reference_at(blocker.object + *type.owner_field);
  const bool is_jdk_lock =
      type.name.starts_with("java.util.concurrent.locks.") && !type.name.ends_with("ConditionObject");
  blocker.is_lock =
      blocker.owner != 0 || is_jdk_lock || type.name.starts_with("java.util.concurrent.Semaphore$");
  return blocker;
}

}  // namespace vmscope::hotspot
