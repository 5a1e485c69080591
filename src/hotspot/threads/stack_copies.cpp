#include "hotspot/threads/stack_copies.h"

namespace vmscope::hotspot {
namespace {

using machine::kWordSize;
using machine::Registers;
using machine::Snapshot;
using namespace std::chrono_literals;

constexpr uint64_t kLargestCopy = 64 << 20;

}  // namespace

StackCopies::Snapshots StackCopies::at_anchors(std::span<const ThreadHeader> threads,
                                               std::span<const uint64_t> java_ends) {
  std::vector<os::RemoteMemory::Range> ranges;
  std::vector<size_t> numbers;
  for (size_t i = 0; i < threads.size(); ++i) {
    const ThreadHeader& thread = threads[i];
    if (!thread.is_anchored()) continue;
    const uint64_t end = !java_ends.empty() && java_ends[i] > thread.sp
                             ? std::min(java_ends[i], thread.stack_end)
                             : thread.stack_end;
    ranges.push_back({thread.sp - kWordSize, std::min(end - thread.sp, kLargestCopy) + kWordSize});
    numbers.push_back(i);
  }
  Snapshots snapshots(threads.size());
  for (size_t next = 0; next < ranges.size(); ++next) {
    const Nanos time = os::now();
    std::span<const std::byte> rest =
        buffers_.emplace_back(vm_.memory().read_ranges(std::span(ranges).subspan(next)));
    // It ends early at the stack of a thread that has gone.
    for (; next < ranges.size() && ranges[next].size <= rest.size();
         rest = rest.subspan(ranges[next++].size)) {
      const ThreadHeader& thread = threads[numbers[next]];
      const os::CopiedBytes copy{ranges[next].address, rest.first(ranges[next].size)};
      Snapshot& snapshot =
          snapshots[numbers[next]].emplace(Snapshot{.stack = {thread.sp, copy.bytes.subspan(kWordSize)},
                                                    .stack_may_be_cut = copy.end() < thread.stack_end,
                                                    .time = time,
                                                    .is_anchored = true});
      snapshot.registers.reset(thread.pc != 0 ? thread.pc : copy.at(copy.address), thread.sp, thread.fp);
    }
  }
  return snapshots;
}

Snapshot StackCopies::keep(const Registers& registers, std::vector<std::byte> stack) {
  return {registers,
          {registers.sp(), buffers_.emplace_back(std::move(stack))},
          /*stack_may_be_cut=*/true,
          os::now()};
}

std::optional<Snapshot> StackCopies::in_kernel(pid_t tid, uint64_t stack_end) {
  constexpr uint64_t kUsualDepth = 64 << 10;
  const auto place = os::blocked_at(vm_.process(), tid);
  if (!place) return std::nullopt;
  std::vector<std::byte> stack(stack_end > place->sp ? std::min(stack_end - place->sp, kLargestCopy)
                                                     : kUsualDepth);
  stack.resize(vm_.memory().read_some(place->sp, stack));
  const auto after = os::blocked_at(vm_.process(), tid);
  if (!after || after->sp != place->sp || after->pc != place->pc) return std::nullopt;
  Registers registers;
  registers.set(machine::kSp, place->sp);
  registers.set(machine::kPc, place->pc);
  return keep(registers, std::move(stack));
}

StackCopies::Snapshots StackCopies::while_running(std::span<const pid_t> tids,
                                                  std::span<const ThreadHeader> threads,
                                                  const JavaThreads* list) {
  const auto status = tids.empty() ? std::nullopt : vm_.process().status();
  // A thread that is waiting for a CPU gives its sample only once it has one.
  const Nanos patience = status && status->stopped() ? 0ms : list != nullptr ? 10ms : 50ms;
  auto samples = os::sample_threads(tids, Registers::kPerfMask, patience);
  Snapshots snapshots(tids.size());
  for (size_t i = 0; i < tids.size(); ++i) {
    const ThreadHeader& thread = threads[i];
    if (auto& sample = samples[i])
      snapshots[i] = keep(Registers::from_perf(sample->registers), std::move(sample->stack));
    if (snapshots[i] && snapshots[i]->stack.end() >= thread.stack_end) continue;
    if (list == nullptr ||
        list->headers(std::span(&thread.address, 1))[0].place != ThreadHeader::Place::kJava)
      continue;
    const uint64_t stack_begin = thread.stack_end - std::min(thread.stack_size, kLargestCopy);
    if (auto copy = os::hold_and_copy(tids[i], vm_.memory(), stack_begin, thread.stack_end))
      snapshots[i] = keep(Registers::from_ptrace(copy->registers), std::move(copy->stack));
  }
  return snapshots;
}

}  // namespace vmscope::hotspot
