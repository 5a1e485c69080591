#include "hotspot/thread_roles.h"

#include <algorithm>

namespace vmscope::hotspot {
namespace {

using model::ThreadKind;

/// How the names of HotSpot's threads begin, or of their classes in JDK 8, whose kernel names are all alike.
/// The VM thread runs the pauses of the serial collector, but much else too, so it is no GC thread.
constexpr std::pair<std::string_view, ThreadKind> kByPrefix[] = {
    {"C1 Compiler", ThreadKind::kCompiler},
    {"C2 Compiler", ThreadKind::kCompiler},
    {"JVMCI", ThreadKind::kCompiler},
    {"GC Thread", ThreadKind::kGc},
    {"G1 ", ThreadKind::kGc},
    {"CMS ", ThreadKind::kGc},
    {"Shenandoah", ThreadKind::kGc},
    {"ParGC", ThreadKind::kGc},
    {"ZWorker", ThreadKind::kGc},
    {"XWorker", ThreadKind::kGc},
    {"ZD", ThreadKind::kGc},
    {"ZStat", ThreadKind::kGc},
    {"ZUn", ThreadKind::kGc},
    {"XD", ThreadKind::kGc},
    {"XStat", ThreadKind::kGc},
    {"XUn", ThreadKind::kGc},
    {"RuntimeWorker", ThreadKind::kGc},
    {"GCTaskThread", ThreadKind::kGc},
    {"GangWorker", ThreadKind::kGc},
    {"Concurrent", ThreadKind::kGc},
    {"VM ", ThreadKind::kVm},
    {"Service Thread", ThreadKind::kVm},
    {"Signal Dispatch", ThreadKind::kVm},
    {"Attach Listener", ThreadKind::kVm},
    {"Sweeper thread", ThreadKind::kVm},
    {"Monitor Deflati", ThreadKind::kVm},
    {"Notification Th", ThreadKind::kVm},
    {"StringDedup", ThreadKind::kVm},
};

}  // namespace

ThreadRole role_of(std::string_view name, const model::Profile& profile, model::StackId stack) {
  constexpr std::string_view kRun = "::run";
  ThreadRole role;
  for (const model::FrameId frame : profile.stacks.root_first(stack)) {
    if (profile.frames[frame].kind != model::FrameKind::kVm) continue;
    const std::string& function = profile.frames.name(frame);
    role.kind = ThreadKind::kVm;
    if (function.starts_with("JavaThread::") || function.starts_with("JNI_") ||
        function.starts_with("jni_")) {
      role.kind = ThreadKind::kApplication;
      break;
    }
    if (function.ends_with(kRun)) {
      role.class_name = function.substr(0, function.size() - kRun.size());
      break;
    }
  }
  const auto* known = std::ranges::find_if(kByPrefix, [&](const auto& entry) {
    return name.starts_with(entry.first) || role.class_name.starts_with(entry.first);
  });
  if (known != std::end(kByPrefix)) role.kind = known->second;
  return role;
}

}  // namespace vmscope::hotspot
