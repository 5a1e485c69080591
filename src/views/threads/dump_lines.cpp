#include "views/threads/dump_lines.h"

#include "analysis/place.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::Blocking;
using analysis::is_in_jdk;
using analysis::WantedLock;
using model::FrameKind;
using model::LockUse;

constexpr size_t kMostTrees = 10;
constexpr size_t kMostBranches = 6;
constexpr size_t kRootRows = 10;
constexpr size_t kDeadlockRows = 6;
constexpr size_t kDeepestIndent = 60;

std::string spaces(size_t count) {
  return std::string(count, ' ');
}

/// `monitor java.lang.Object <0x7f0>`, `ReentrantLock <0x7f8>`
std::string lock_text(const WantedLock& lock) {
  const std::string& type = lock.use->type;
  if (lock.kind == WantedLock::Kind::kClassInit) return "the initialisation of " + printable(type);
  const std::string text = lock_name(type, lock.kind == WantedLock::Kind::kMonitor);
  return lock.use->object != 0 ? fmt::format("{} <{:#x}>", text, lock.use->object) : text;
}

std::string_view why_no_holder(const WantedLock& lock) {
  switch (lock.owner) {
    using enum WantedLock::Owner;
    case kNone:
      return "It has no owner: read locks, semaphores and latches record none.";
    case kNotTold:
      return "Its owner is unknown: this dump does not list them. `jstack -l PID` does.";
    case kDisputed:
      return "Its owner is unknown: several threads claim it.";
    case kUnlisted:
    case kThread:
      break;
  }
  return "Its owner is unknown: it was just released, or is held by a virtual thread, by native code or by a "
         "thread that is not in this dump.";
}

}  // namespace

std::string DumpLines::title(const analysis::StackGroup& group) {
  const std::string name = printable(group.name);
  return group.threads.size() == 1 ? name : fmt::format("{} x {}", format_count(group.threads.size()), name);
}

std::string DumpLines::label(uint32_t thread) const {
  return printable(analysis::thread_label(analysed_.dump.threads[thread]));
}

std::string DumpLines::state(uint32_t index) const {
  const model::DumpedThread& thread = analysed_.dump.threads[index];
  const std::string_view kind = analysis::is_pinned(profile_, thread) ? "pinned, "
                                : thread.is_virtual                   ? "virtual, "
                                                                      : "";
  return fmt::format("{}{}{}", kind, state_words(thread).plain, thread.has_timeout ? " with a timeout" : "");
}

std::string DumpLines::place(uint32_t thread, uint32_t depth) const {
  const auto chosen = analysis::stack_place(profile_, analysed_.dump.threads[thread].stack, depth).frame;
  return chosen ? " at " + frame_text(profile_.frames, *chosen) : "";
}

void DumpLines::write_stack(size_t indent, uint32_t thread, size_t most_rows) {
  struct Run {
    model::FrameId frame;
    size_t count;
  };
  std::vector<Run> runs;
  size_t left_out = 0;
  for_each_frame(profile_.stacks, analysed_.dump.threads[thread].stack, [&](model::FrameId frame, uint32_t) {
    // The JDK's frames alone would not tell one wait from another.
    const bool is_full =
        !all_ && runs.size() >= most_rows &&
        (runs.size() >= 2 * most_rows || !is_in_jdk(profile_.frames.name(runs.back().frame)));
    if (left_out == 0 && !runs.empty() && runs.back().frame == frame) {
      ++runs.back().count;
    } else if (is_full) {
      ++left_out;
    } else {
      runs.push_back({frame, 1});
    }
  });
  for (const auto& [frame, count] : runs) {
    const bool is_marker = profile_.frames[frame].kind == FrameKind::kMarker;
    std::string text =
        is_marker ? printable(profile_.frames.name(frame)) : frame_text(profile_.frames, frame);
    if (count > 1) text += fmt::format(", {} times", format_count(count));
    lines_.row(spaces(indent), text, is_in_jdk(text) ? kFaint : kPlain);
  }
  if (left_out > 0) write_left_out(indent, left_out, "frame");
}

void DumpLines::write_left_out(size_t indent, size_t count, std::string_view noun) {
  lines_.row(spaces(indent), "... " + format_count(count, fmt::format("more {}", noun)), kFaint);
}

void DumpLines::write_deadlocks() {
  const Blocking& blocking = analysed_.blocking;
  write_first(0, analysed_.shown_deadlocks(), kMostTrees, "deadlock", [&](std::span<const uint32_t> cycle) {
    const bool may_end = std::ranges::any_of(
        cycle, [&](uint32_t member) { return analysed_.dump.threads[member].has_timeout; });
    // Whoever reads a live process confirms a cycle; whoever wrote a file may not have.
    const bool is_sure = analysed_.dump.is_atomic || profile_.origin.pid != 0;
    lines_.heading("Deadlock", fmt::format(" of {}{}{}", format_count(cycle.size(), "thread"),
                                           may_end ? ", until a timeout ends it" : "",
                                           is_sure ? "" : ", if a second dump confirms it"));
    write_first(2, cycle, kMostTrees, "thread", [&](uint32_t member) {
      const WantedLock& lock = blocking.locks[*blocking.threads[member].wants];
      lines_.row("  ",
                 fmt::format("{} wants {}, held by {}", label(member), lock_text(lock), label(*lock.holder)),
                 kAlert);
      write_stack(6, member, kDeadlockRows);
      write_held_locks(4, member);
    });
  });
}

void DumpLines::write_blocking_trees() {
  const Blocking& blocking = analysed_.blocking;
  std::vector<Blocking::Root> roots = blocking.roots;
  std::erase_if(roots, [&](const Blocking::Root& root) {
    if (root.thread) return !analysed_.is_shown[*root.thread];
    return std::ranges::none_of(blocking.locks[root.lock].waiters,
                                [&](uint32_t waiter) { return analysed_.is_shown[waiter]; });
  });
  write_first(0, roots, kMostTrees, "blocking tree", [&](const Blocking::Root& root) {
    lines_.heading("Blocking", " " + format_count(root.behind, "thread"));
    if (root.thread) {
      lines_.row("  ", fmt::format("{} ({})", label(*root.thread), state(*root.thread)), kAlert);
      write_stack(6, *root.thread, kRootRows);
      write_held_locks(4, *root.thread);
    } else {
      const WantedLock& lock = blocking.locks[root.lock];
      lines_.row("  ", lock_text(lock), kStrong);
      lines_.paragraph("  ", why_no_holder(lock), kFaint);
      write_waiters(4, lock);
    }
  });
}

void DumpLines::write_held_locks(size_t indent, uint32_t holder) {
  const Blocking& blocking = analysed_.blocking;
  std::vector<uint32_t> held = blocking.threads[holder].holds;
  std::erase_if(held, [&](uint32_t lock) { return blocking.locks[lock].behind == 0; });
  if (indent > kDeepestIndent && !held.empty()) {
    lines_.row(spaces(indent), "... blocks " + format_count(blocking.threads[holder].behind, "thread"),
               kFaint);
    return;
  }
  write_first(indent, held, kMostBranches, "lock", [&](uint32_t position) {
    const WantedLock& lock = blocking.locks[position];
    std::string taken;
    for (const LockUse& use : analysed_.dump.threads[holder].locks) {
      if (use.kind == LockUse::Kind::kLocked && use.object == lock.use->object && use.object != 0)
        taken = place(holder, use.frame);
    }
    lines_.row(spaces(indent),
               fmt::format("holds {}{}: {} behind it", lock_text(lock), taken, format_count(lock.behind)));
    write_waiters(indent + 2, lock);
  });
}

void DumpLines::write_waiters(size_t indent, const WantedLock& lock) {
  // A waiter that blocks others in turn has a branch of its own.
  std::vector<analysis::StackGroup> branches;
  std::vector<uint32_t> leaves;
  for (const uint32_t waiter : lock.waiters) {
    const Blocking::Thread& thread = analysed_.blocking.threads[waiter];
    if (thread.is_deadlocked || !analysed_.is_shown[waiter]) continue;
    if (thread.behind == 0) {
      leaves.push_back(waiter);
    } else {
      branches.push_back({analysis::thread_label(analysed_.dump.threads[waiter]), {waiter}});
    }
  }
  std::vector<analysis::StackGroup> groups = analysis::group_by_stack(analysed_.dump, leaves);
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.threads.size(); });
  branches.insert(branches.end(), groups.begin(), groups.end());
  write_first(indent, branches, kMostBranches, "group", [&](const analysis::StackGroup& branch) {
    lines_.row(spaces(indent), title(branch) + place(branch.threads[0]));
    write_held_locks(indent + 2, branch.threads[0]);
  });
}

}  // namespace vmscope::views
