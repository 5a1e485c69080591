#include "hotspot/java_threads.h"

namespace vmscope::hotspot {
namespace {

constexpr uint64_t kMostThreads = 1 << 20;
constexpr size_t kLongestName = 500;

}  // namespace

JavaThreads::JavaThreads(const Vm& vm)
    : vm_(vm),
      os_thread_(vm.structs().field({"JavaThread::_osthread", "Thread::_osthread"})),
      tid_(vm.structs().field({"OSThread::_thread_id"})),
      object_(vm.structs().field({"JavaThread::_threadObj"})),
      object_is_handle_(vm.structs().type_of("JavaThread::_threadObj") == "OopHandle") {}

void JavaThreads::for_each(const std::function<bool(uint64_t, uint32_t)>& visit) const {
  const VmStructs& structs = vm_.structs();
  if (const auto next = structs.find("JavaThread::_next")) {
    uint64_t thread = vm_.read(structs.field({"Threads::_thread_list"}));
    for (uint64_t count = 0; thread != 0 && count < kMostThreads && visit(thread, tid_of(thread)); ++count) {
      thread = vm_.read(thread, *next);
    }
    return;
  }
  const uint64_t list = vm_.read(structs.field({"ThreadsSMRSupport::_java_thread_list"}));
  std::vector<uint64_t> threads(
      std::min(vm_.read(list, structs.field({"ThreadsList::_length"})), kMostThreads));
  if (!vm_.memory().read(vm_.read(list, structs.field({"ThreadsList::_threads"})),
                         std::as_writable_bytes(std::span(threads)))) {
    return;
  }
  for (auto thread = threads.rbegin(); thread != threads.rend() && visit(*thread, tid_of(*thread));) ++thread;
}

std::optional<std::string> JavaThreads::read_name(uint64_t thread) const {
  const uint64_t object =
      heap_->root_at(object_is_handle_ ? vm_.read(thread, object_) : thread + object_.offset);
  return heap_->string_at(heap_->reference_at(object + *name_field_), kLongestName);
}

std::optional<std::string> JavaThreads::name_of(uint64_t thread, uint32_t tid) {
  if (!name_field_) {
    if (vm_.read(thread, object_) == 0) return std::nullopt;  // The VM is too young to have its classes.
    heap_.emplace(vm_);
    name_field_ = heap_->field_offset(JavaHeap::known_class(vm_, "Thread"), "name");
    if (!name_field_) return std::nullopt;
  }
  // A name that a collection or a thread's end garbles does not come out the same twice.
  auto name = read_name(thread);
  return name && name == read_name(thread) && tid_of(thread) == tid ? name : std::nullopt;
}

}  // namespace vmscope::hotspot
