#include <fmt/core.h>

#include <thread>

#include "profilers.h"
#include "results.h"

namespace vmscope::bench {
namespace {

using namespace std::chrono_literals;

constexpr Nanos kWarmUp = 10s;
constexpr Nanos kWorkloadWindow = 15s;
constexpr const char* kHandlerColumn = "us in handler";
constexpr const char* kRecorderColumn = "recorder's % of a core after 10 s";

Target start(const Settings& settings, Workload workload) {
  const std::string seconds = std::to_string(std::chrono::seconds(kDeadline).count());
  return {settings.jdk, {workload == Workload::kJavac ? "JavacLoop" : "H2Load", seconds}};
}

double percent(Nanos part, Nanos whole) {
  return 100 * microseconds(part) / microseconds(whole);
}

void add_quality(Results& results, const char* row, const Recording& recording) {
  const model::Profile& profile = recording.profile;
  Nanos sampled{};
  double application = 0;
  double incomplete = 0;
  for (const model::CpuSample& sample : profile.cpu_samples) {
    sampled += sample.weight;
    if (profile.threads[sample.thread].kind != model::ThreadKind::kApplication) continue;
    const std::vector<model::FrameId> frames = profile.stacks.root_first(sample.stack);
    ++application;
    if (frames.empty() || profile.frames.name(frames.front()) == model::marker::kIncomplete) ++incomplete;
  }
  const auto samples = static_cast<double>(profile.cpu_samples.size());
  results.add(row, "samples", samples);
  results.add(row, "% incomplete", 100 * incomplete / application);
  results.add(row, "% of CPU time sampled", percent(sampled, profile.totals.process_cpu));
  results.add(row, "bytes a sample", static_cast<double>(recording.file_size) / samples);
}

}  // namespace

bool measure_workload(const Settings& settings, Workload workload) {
  Results results(fmt::format("{}, at the default interval (async-profiler: its stack walk alone)",
                              workload == Workload::kJavac ? "javac compiling in a loop" : "H2"));
  const Nanos window = settings.window.value_or(kWorkloadWindow);
  const auto vmscope = [&](const char* row, const char* events) {
    const Target target = start(settings, workload);
    VmscopeRun run(target, kDefaultInterval, events);
    std::this_thread::sleep_for(kWarmUp);
    const Nanos cpu_before = run.cpu_time();
    std::this_thread::sleep_for(window);
    const Nanos cpu = run.cpu_time() - cpu_before;
    const Recording recording = run.stop();
    results.add(row, kHandlerColumn, microseconds(recording.handler_time));
    results.add(row, kRecorderColumn, percent(cpu, window));
    add_quality(results, row, recording);
  };
  const auto async_profiler = [&] {
    const Target target = start(settings, workload);
    AsyncProfilerRun run(settings, target, kDefaultInterval, {"-e", "cpu", "-F", "stats"});
    std::this_thread::sleep_for(kWarmUp + window);
    results.add(kAsyncProfiler, kHandlerColumn, microseconds(run.stop().stack_walk_time));
  };

  std::vector<Contender> contenders{{kVmscope, [&] { vmscope(kVmscope, "cpu"); }},
                                    {kVmscopeByDefault, [&] { vmscope(kVmscopeByDefault, kDefaultEvents); }}};
  if (!settings.asprof.empty()) contenders.push_back({kAsyncProfiler, async_profiler});
  return compare(settings.rounds, contenders, results, kAsyncProfiler);
}

bool measure_size(const Settings& settings, size_t samples) {
  Results results("One long recording of javac compiling in a loop");
  const auto vmscope = [&] {
    const Target target = start(settings, Workload::kJavac);
    VmscopeRun run(target, kDefaultInterval);
    std::this_thread::sleep_for(kWarmUp);
    const Nanos start = os::now();
    const Nanos cpu_before = run.cpu_time();
    Nanos cpu{};
    do {
      std::this_thread::sleep_for(3s);
      cpu = run.cpu_time() - cpu_before;  // Throws if the recorder has ended.
    } while (run.samples_so_far() < samples);
    results.add(kVmscope, kRecorderColumn, percent(cpu, os::now() - start));
    add_quality(results, kVmscope, run.stop());
  };
  return compare(1, {{kVmscope, vmscope}}, results);
}

}  // namespace vmscope::bench
