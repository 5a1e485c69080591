#include "hotspot/threads/java_threads.h"

namespace vmscope::hotspot {
namespace {

constexpr uint64_t kMostThreads = 1 << 20;
constexpr uint64_t kLargestStack = uint64_t{1} << 32;

}  // namespace

JavaThreads::JavaThreads(const Vm& vm)
    : vm_(vm),
      anchor_(vm.structs(), "JavaThread::_anchor"),
      os_thread_(vm.structs().field({"JavaThread::_osthread", "Thread::_osthread"})),
      tid_(vm.structs().field({"OSThread::_thread_id"})),
      object_(vm.structs().field({"JavaThread::_threadObj"})),
      stack_end_(vm.structs().field({"JavaThread::_stack_base", "Thread::_stack_base"})),
      stack_size_(vm.structs().field({"JavaThread::_stack_size", "Thread::_stack_size"})),
      state_(vm.structs().field({"JavaThread::_thread_state"})),
      entered_monitor_(
          vm.structs().field({"JavaThread::_current_pending_monitor", "Thread::_current_pending_monitor"})),
      awaited_monitor_(
          vm.structs().field({"JavaThread::_current_waiting_monitor", "Thread::_current_waiting_monitor"})),
      mounted_object_(vm.structs().find("JavaThread::_vthread").value_or(Field())),
      owner_id_(vm.structs().find("JavaThread::_monitor_owner_id").value_or(Field())),
      object_is_handle_(vm.structs().type_of("JavaThread::_threadObj") == "OopHandle"),
      in_java_(vm.structs().constant({"_thread_in_Java"})),
      in_native_(vm.structs().constant({"_thread_in_native"})) {
  for (const Field field : {anchor_.sp, anchor_.pc, anchor_.fp, os_thread_, object_, stack_end_, stack_size_,
                            state_, entered_monitor_, awaited_monitor_, mounted_object_, owner_id_}) {
    if (field.size != 0) first_offset_ = std::min(first_offset_, field.offset);
    end_offset_ = std::max(end_offset_, field.offset + field.size);
  }
}

std::vector<uint64_t> JavaThreads::addresses() const {
  const VmStructs& structs = vm_.structs();
  std::vector<uint64_t> threads;
  const auto list_field = structs.find("ThreadsSMRSupport::_java_thread_list");
  if (!list_field) {
    const Field next = structs.field({"JavaThread::_next"});
    const Field count = structs.field({"Threads::_number_of_threads"});
    // A thread that ends under us leads nowhere, or in a circle.
    for (int attempts = 0; attempts < 3 && (threads.empty() || threads.size() < vm_.read(count));
         ++attempts) {
      const uint64_t limit = std::min(2 * vm_.read(count), kMostThreads);
      threads.clear();
      for (uint64_t thread = vm_.read(structs.field({"Threads::_thread_list"}));
           thread != 0 && threads.size() < limit; thread = vm_.read(thread, next))
        threads.push_back(thread);
    }
    std::ranges::reverse(threads);
    return threads;
  }
  // The list is replaced, not changed, and the old one freed.
  for (uint64_t attempts = 0, list = 0; attempts < 100 && list != vm_.read(*list_field); ++attempts) {
    list = vm_.read(*list_field);
    threads.resize(std::min(vm_.read(list, structs.field({"ThreadsList::_length"})), kMostThreads));
    if (!vm_.memory().read(vm_.read(list, structs.field({"ThreadsList::_threads"})),
                           std::as_writable_bytes(std::span(threads))))
      threads.clear();
  }
  return threads;
}

std::vector<ThreadHeader> JavaThreads::headers(std::span<const uint64_t> addresses) const {
  std::vector<uint64_t> starts(addresses.size());
  std::ranges::transform(addresses, starts.begin(),
                         [&](uint64_t address) { return address + first_offset_; });
  std::vector<ThreadHeader> all;
  all.reserve(addresses.size());
  RemoteObject::for_each(vm_.memory(), starts, end_offset_ - first_offset_, [&](const RemoteObject& part) {
    const auto read = [&](Field field) {
      return field.size != 0 ? part[{field.offset - first_offset_, field.size}] : 0;
    };
    const uint64_t address = part.address() - first_offset_;
    // Each state is followed by that of leaving it.
    const auto state = static_cast<int64_t>(read(state_) & ~uint64_t{1});
    using Place = ThreadHeader::Place;
    all.push_back({address, read(os_thread_), read(stack_end_), std::min(read(stack_size_), kLargestStack),
                   object_is_handle_ ? read(object_) : address + object_.offset, read(mounted_object_),
                   state == in_java_     ? Place::kJava
                   : state == in_native_ ? Place::kNative
                                         : Place::kVm,
                   read(anchor_.sp), read(anchor_.pc), read(anchor_.fp), read(entered_monitor_),
                   read(awaited_monitor_), read(owner_id_)});
  });
  all.resize(addresses.size());
  return all;
}

std::vector<std::pair<uint64_t, uint64_t>> JavaThreads::anchors(std::span<const uint64_t> addresses) const {
  const uint64_t first = std::min(anchor_.sp.offset, anchor_.pc.offset);
  const size_t size = std::max(anchor_.sp.offset, anchor_.pc.offset) + sizeof(uint64_t) - first;
  std::vector<os::RemoteMemory::Range> ranges;
  for (const uint64_t address : addresses) ranges.push_back({address + first, size});
  const std::vector<std::byte> bytes = vm_.memory().read_ranges(ranges);
  const os::CopiedBytes copy{first, bytes};
  std::vector<std::pair<uint64_t, uint64_t>> all;
  for (size_t at = 0; at + size <= bytes.size(); at += size)
    all.emplace_back(copy.at(at + anchor_.sp.offset), copy.at(at + anchor_.pc.offset));
  return all;
}

std::vector<uint32_t> JavaThreads::tids(std::span<const ThreadHeader> headers) const {
  std::vector<uint64_t> addresses(headers.size());
  std::ranges::transform(headers, addresses.begin(),
                         [&](const ThreadHeader& header) { return header.os_thread + tid_.offset; });
  std::vector<uint32_t> ids;
  RemoteObject::for_each(vm_.memory(), addresses, tid_.size, [&](const RemoteObject& id) {
    ids.push_back(static_cast<uint32_t>(id[{0, tid_.size}]));
  });
  return ids;
}

const ThreadObjects* JavaThreads::objects() {
  if (!objects_) {
    const std::vector<uint64_t> all = addresses();
    const bool has_object = !all.empty() && vm_.read(all.front(), object_) != 0;
    if (has_object) objects_.emplace(vm_);
  }
  return objects_ ? &*objects_ : nullptr;
}

std::optional<std::string> JavaThreads::name_of(uint64_t thread, uint32_t tid) {
  const ThreadObjects* reader = objects();
  if (reader == nullptr) return std::nullopt;
  const auto header = headers(std::span(&thread, 1));
  const auto read_name = [&] { return reader->name_of(reader->heap().root_at(header[0].object)); };
  // A name that a collection or a thread's end garbles does not come out the same twice.
  auto name = read_name();
  return name && name == read_name() && tids(headers(std::span(&thread, 1)))[0] == tid ? name : std::nullopt;
}

}  // namespace vmscope::hotspot
