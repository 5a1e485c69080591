#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "floors.h"
#include "os/error.h"
#include "profilers.h"
#include "results.h"

namespace vmscope::bench {
namespace {

using namespace std::chrono_literals;

constexpr Nanos kFineInterval = 100us;
constexpr Nanos kWindow = 1s;
constexpr Nanos kRecorderWarmUp = 700ms;
constexpr const char* kFineVmscope = "vmscope, 10 kHz";
constexpr const char* kFineAsyncProfiler = "async-profiler, perf engine, 10 kHz";

/// Drives CallChain.java, whose thread runs only within `spin`.
class Chain {
 public:
  explicit Chain(const Settings& settings)
      : window_(settings.window.value_or(kWindow)),
        target_(settings.jdk,
                {"-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,CallChain::descend",
                 "-XX:CompileCommand=dontinline,CallChain::leaf", "-XX:FlightRecorderOptions=stackdepth=2048",
                 "CallChain", VMSCOPE_BENCH_FLOORS}) {}

  const Target& target() const { return target_; }
  void set_depth(int depth) { depth_ = depth; }

  /// These return the time that the thread lost.
  Nanos spin(Nanos time) { return Nanos(ask(fmt::format("spin {} {}", depth_, time.count()))); }
  Nanos spin() { return spin(window_); }

  int64_t ask(const std::string& request) {
    target_.child().write(request + "\n");
    return number_after(target_.child().wait_for_line("answer"), "answer");
  }

 private:
  Nanos window_;
  Target target_;
  int depth_ = 0;
};

/// One window under a profiler.
struct Window {
  Nanos lost{};
  int64_t samples = 0;
  std::optional<Nanos> recorder_cpu;
};

Window under_floor(Chain& chain, Floor floor, Nanos interval) {
  const int64_t error = chain.ask(fmt::format("floor {} {}", static_cast<int>(floor), interval.count()));
  if (error != 0) throw Error(errno_text(static_cast<int>(error)));
  return {.lost = chain.spin(), .samples = chain.ask("stop")};
}

Window under_vmscope(Chain& chain, Nanos interval) {
  VmscopeRun run(chain.target(), interval);
  chain.spin(kRecorderWarmUp);
  const Nanos cpu_before = run.cpu_time();
  const Nanos start = std::chrono::system_clock::now().time_since_epoch();
  Window window{.lost = chain.spin(), .recorder_cpu = run.cpu_time() - cpu_before};
  const model::Profile profile = run.stop().profile;
  window.samples = std::ranges::count_if(profile.cpu_samples, [&](const model::CpuSample& sample) {
    return profile.origin.start + sample.time >= start &&
           profile.threads[sample.thread].kind == model::ThreadKind::kApplication;
  });
  return window;
}

Window under_async_profiler(Chain& chain, const Settings& settings, const char* engine, Nanos interval) {
  AsyncProfilerRun run(settings, chain.target(), interval, {"-e", engine});
  return {.lost = chain.spin(), .samples = run.stop().samples};
}

Window under_jfr(Chain& chain, const Settings& settings) {
  JfrRun run(settings, chain.target(), 1ms);
  return {.lost = chain.spin(), .samples = run.stop()};
}

}  // namespace

bool measure_sample_cost(const Settings& settings) {
  Results thread_cost("Microseconds that a sample takes from the sampled thread (rough below 10 kHz)");
  Results recorder_cost("Microseconds of the recorder's CPU time for a sample, in steady state");
  std::vector<Contender> contenders;

  // Each has a JVM to itself, so that no agent meets another.
  const auto enter = [&](const std::string& name, const std::function<Window(Chain&)>& profile) {
    const auto measure = [&, name, profile, chain = std::make_shared<Chain>(settings)] {
      for (const int depth : {20, 150, 600}) {
        chain->set_depth(depth);
        const Nanos lost_anyway = chain->spin();
        const Window window = profile(*chain);
        if (window.samples == 0) throw Error("it took no sample");
        const std::string column = fmt::format("depth {}", depth);
        const auto samples = static_cast<double>(window.samples);
        thread_cost.add(name, column, microseconds(window.lost - lost_anyway) / samples);
        if (window.recorder_cpu)
          recorder_cost.add(name, column, microseconds(*window.recorder_cpu) / samples);
      }
    };
    contenders.push_back({name, measure});
  };

  enter("Floor: perf timer alone, 10 kHz",
        [](Chain& chain) { return under_floor(chain, Floor::kPerfAlone, kFineInterval); });
  enter("Floor: perf and an empty handler, 10 kHz",
        [](Chain& chain) { return under_floor(chain, Floor::kPerfAndSignal, kFineInterval); });
  enter(kFineVmscope, [](Chain& chain) { return under_vmscope(chain, kFineInterval); });
  if (!settings.asprof.empty()) {
    enter(kFineAsyncProfiler,
          [&](Chain& chain) { return under_async_profiler(chain, settings, "cpu", kFineInterval); });
  }
  enter("JFR, 1 kHz", [&](Chain& chain) { return under_jfr(chain, settings); });
  enter("Floor: CPU timer and an empty handler, every tick",
        [](Chain& chain) { return under_floor(chain, Floor::kTimerAndSignal, os::kernel_tick()); });
  enter("vmscope, 100 Hz", [](Chain& chain) { return under_vmscope(chain, kDefaultInterval); });
  if (!settings.asprof.empty()) {
    enter("async-profiler, ctimer engine, 100 Hz",
          [&](Chain& chain) { return under_async_profiler(chain, settings, "ctimer", kDefaultInterval); });
  }

  const bool worked = interleave(settings.rounds, std::move(contenders));
  thread_cost.add_ratio("Ratio: vmscope / async-profiler, 10 kHz", kFineVmscope, kFineAsyncProfiler);
  thread_cost.add_ratio("Ratio: vmscope, 10 kHz / JFR", kFineVmscope, "JFR, 1 kHz");
  thread_cost.print();
  recorder_cost.print();
  return worked;
}

}  // namespace vmscope::bench
