#include "record/thread_dumper.h"

#include <fmt/core.h>

#include <future>
#include <map>

#include "analysis/blocking.h"
#include "hotspot/threads/dump_builder.h"
#include "os/error.h"

namespace vmscope::record {

using model::LockUse;

ThreadDumper::ThreadDumper(const hotspot::Vm& vm, hotspot::Unwinder& unwinder, model::Profile& profile,
                           hotspot::ThreadReader::Options options)
    : vm_(vm),
      unwinder_(unwinder),
      profile_(profile),
      options_(options),
      ids_(vm.process()),
      schedules_(vm.process()),
      list_(vm) {
  if (list_.objects() == nullptr) throw Error("the JVM is still starting", "Try again in a moment.");
  if (!list_.objects()->heap().can_be_followed())
    throw Error("the objects that this JVM's ZGC has moved cannot be found from outside");
}

void ThreadDumper::note(const std::string& sentence) {
  if (std::ranges::count(profile_.notes, sentence) == 0) profile_.notes.push_back(sentence);
}

/// The collector's, and those of native libraries.
void ThreadDumper::add_other_threads(model::ThreadDump& dump, std::span<const pid_t> tids) {
  boost::unordered_flat_set<uint32_t> listed;
  for (const model::DumpedThread& thread : dump.threads) listed.insert(thread.os_id.value_or(0));
  // A Java thread may have started since the list was read.
  for (const uint32_t tid : list_.tids(list_.headers(list_.addresses_but(read_)))) listed.insert(tid);
  for (const pid_t tid : tids) {
    if (listed.contains(ids_.own_id(tid))) continue;
    auto name = vm_.process().thread_name(tid);
    if (!name) continue;
    model::DumpedThread& thread = dump.threads.emplace_back(
        model::DumpedThread{.name = std::move(*name), .os_id = ids_.own_id(tid), .is_java = false});
    hotspot::StackCopies copies(vm_);
    if (const auto snapshot = options_.native_frames ? copies.in_kernel(tid, 0) : std::nullopt) {
      for (const auto& result :
           unwinder_.unwind(std::span(&*snapshot, 1), hotspot::Unwinder::Purpose::kDumpWithNativeFrames))
        thread.stack = result.stack;
    }
  }
}

model::ThreadDump ThreadDumper::read_once() {
  // The kernel takes about as long to give the CPU times as all the rest does.
  std::vector<pid_t> tids;
  auto cpu_times = std::async(std::launch::async, [&] {
    tids = vm_.process().threads();
    boost::unordered_flat_map<pid_t, Nanos> times;
    for (const pid_t tid : tids) {
      if (const auto counts = schedules_.of(tid)) times[tid] = counts->cpu;
    }
    return times;
  });
  hotspot::ThreadReader reader(vm_, list_, *list_.objects(), unwinder_, profile_, ids_, options_);
  const std::vector<uint64_t> addresses = list_.addresses();
  read_ = {addresses.begin(), addresses.end()};
  model::ThreadDump dump = hotspot::build_dump(reader.read(list_.headers(addresses)), profile_);
  if (reader.met_endless_pause())
    note(
        "The JVM is in the middle of a collection. Names and locks of objects that it has moved may be "
        "missing or wrong.");
  if (reader.unread() != 0)
    note(fmt::format(
        "{} threads are missing from a dump: they or their objects moved whenever they were read.",
        reader.unread()));

  // The JVM has threads wait for a class's initialiser on an array of its own, and calls them RUNNABLE.
  if (std::ranges::any_of(dump.threads, [](const model::DumpedThread& thread) {
        return thread.state == model::ThreadState::kRunning && !thread.locks.empty() &&
               thread.locks[0].kind == LockUse::Kind::kWaitingOn && thread.locks[0].type == "int[]";
      })) {
    note(
        "Some threads wait for a class's initialiser. Only --safepoint tells which, and finds a deadlock "
        "there.");
  }

  const auto times = cpu_times.get();
  add_other_threads(dump, tids);
  for (model::DumpedThread& thread : dump.threads) {
    const auto time = thread.os_id ? times.find(ids_.our_id(*thread.os_id).value_or(0)) : times.end();
    if (time != times.end()) thread.cpu = time->second;
  }
  return dump;
}

model::ThreadDump ThreadDumper::take() {
  constexpr int kMostReadings = 8;
  const auto counts_of = [&](uint32_t os_id) { return schedules_.of(ids_.our_id(os_id).value_or(0)); };
  std::map<uint32_t, std::optional<os::Schedules::Counts>> suspects;
  for (int readings = 1;; ++readings) {
    for (auto& [os_id, counts] : suspects) counts = counts_of(os_id);
    model::ThreadDump dump = read_once();
    std::vector<uint32_t> unconfirmed;
    for (const std::vector<uint32_t>& cycle : analysis::find_blocking(profile_, dump).deadlocks) {
      bool is_confirmed = true;
      for (const uint32_t member : cycle) {
        const uint32_t os_id = dump.threads[dump.threads[member].carrier.value_or(member)].os_id.value_or(0);
        const auto [suspect, is_new] = suspects.try_emplace(os_id);
        is_confirmed = is_confirmed && !is_new && suspect->second == counts_of(os_id);
        if (is_new) suspect->second = os::Schedules::Counts();
      }
      if (!is_confirmed) unconfirmed.push_back(cycle.front());
    }
    if (unconfirmed.empty()) return dump;
    if (readings < kMostReadings) continue;
    note(
        "Some threads seemed to wait for each other, but kept running. One of each such cycle is shown "
        "without its wait.");
    for (const uint32_t member : unconfirmed)
      dump.threads[member].locks.erase(dump.threads[member].locks.begin());
    return dump;
  }
}

}  // namespace vmscope::record
