#include <thread>

#include "profilers.h"
#include "results.h"

namespace vmscope::bench {
namespace {

using namespace std::chrono_literals;

/// Lets the compilers finish, and the JVM give back the memory that they used.
constexpr Nanos kSettle = 6s;
constexpr Nanos kAttachWindow = 2s;

double resident_megabytes(const Target& target) {
  const std::string status = os::read_file(target.process().proc_path("status")).value_or("");
  return static_cast<double>(number_after(status, "VmRSS:")) * 1024 / 1e6;
}

/// A fresh, large JVM, and the moment at which a profiler's command starts.
class Attempt {
 public:
  explicit Attempt(const Settings& settings) : target_(settings.jdk, {"ManyClasses", "24000"}) {
    std::this_thread::sleep_for(kSettle);
    resident_before_ = resident_megabytes(target_);
    start_ = os::now();
  }

  Target& target() { return target_; }
  double growth() const { return resident_megabytes(target_) - resident_before_; }

  void report(Results& results, const char* profiler, Nanos first_sample, double growth) {
    results.add(profiler, "ms to the first sample", microseconds(first_sample - start_) / 1000);
    results.add(profiler, "MB added to the target", growth);
    results.add(profiler, "loaded classes",
                static_cast<double>(number_after(target_.child().out(), "ready")));
  }

 private:
  Target target_;
  double resident_before_ = 0;
  Nanos start_{};
};

}  // namespace

bool measure_late_attach(const Settings& settings) {
  Results results("Late attach to a busy JVM (async-profiler: until `asprof start` returns)");
  const Nanos window = settings.window.value_or(kAttachWindow);
  const auto vmscope = [&](const char* row, const char* events) {
    Attempt attempt(settings);
    VmscopeRun run(attempt.target(), kDefaultInterval, events);
    std::this_thread::sleep_for(window);
    const double growth = attempt.growth();
    attempt.report(results, row, run.stop().first_sample, growth);
  };
  const auto async_profiler = [&] {
    Attempt attempt(settings);
    AsyncProfilerRun run(settings, attempt.target(), kDefaultInterval, {"-e", "cpu"});
    const Nanos started = os::now();
    std::this_thread::sleep_for(window);
    attempt.report(results, kAsyncProfiler, started, attempt.growth());
    run.stop();
  };

  std::vector<Contender> contenders{{kVmscope, [&] { vmscope(kVmscope, "cpu"); }},
                                    {kVmscopeByDefault, [&] { vmscope(kVmscopeByDefault, kDefaultEvents); }}};
  if (!settings.asprof.empty()) contenders.push_back({kAsyncProfiler, async_profiler});
  return compare(settings.rounds, contenders, results, kAsyncProfiler);
}

}  // namespace vmscope::bench
