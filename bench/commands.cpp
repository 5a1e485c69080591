#include <fmt/core.h>

#include <filesystem>
#include <thread>

#include "profilers.h"
#include "results.h"

namespace vmscope::bench {
namespace {

using namespace std::chrono_literals;

/// The milliseconds that a command takes, its output included.
double time_of(const test::Command& command) {
  const Nanos start = os::now();
  output_of(command);
  return microseconds(os::now() - start) / 1000;
}

bool measure_listing(const Settings& settings, int methods) {
  constexpr std::chrono::milliseconds kSampling = 1s;
  Results results(fmt::format("Listing {} compiled methods, in ms (vmscope: less {} ms of sampling)", methods,
                              kSampling.count()));
  const Target target(settings.jdk, {"-Xbatch", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=1g",
                                     "ManyMethods", std::to_string(methods)});
  const auto jit = [&](const char* option) {
    return time_of({test::vmscope_path(), "jit", option, "-d", fmt::format("{}ms", kSampling.count()),
                    target.pid()}) -
           kSampling.count();
  };
  std::vector<Contender> contenders = {
      {kVmscope, [&] {
         results.add(kVmscope, "text", jit("--all"));
         results.add(kVmscope, "JSON with inline trees", jit("--json"));
         results.add(kVmscope, "whole command, -d 1ms",
                     time_of({test::vmscope_path(), "jit", "--all", "-d", "1ms", target.pid()}));
       }}};
  constexpr const char* kJcmd = "jcmd Compiler.codelist";
  if (settings.jdk.version >= 11)
    contenders.push_back(
        {kJcmd, [&] {
           const double time = time_of({settings.jdk.tool("jcmd"), target.pid(), "Compiler.codelist"});
           for (const char* column : {"text", "whole command, -d 1ms"}) results.add(kJcmd, column, time);
         }});
  return compare(settings.rounds, contenders, results, kJcmd);
}

bool measure_saved(const Settings& settings) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(settings.window.value_or(30s)).count();
  Results results(fmt::format("Commands on a saved recording of {} s of javac, in ms", seconds));
  const test::TempDir folder;
  const std::string path = folder / "javac.vmscope";
  output_of(test::Command{test::vmscope_path(), "record", "-o", path, "--", settings.jdk.java, "-cp",
                          test::classpath(), "JavacLoop", std::to_string(seconds)});
  results.add(kVmscope, "MB of recording", static_cast<double>(std::filesystem::file_size(path)) / 1e6);
  const auto vmscope = [&] {
    for (const char* command : {"asm", "jit", "report"}) {
      results.add(kVmscope, command, time_of({test::vmscope_path(), command, path}));
      results.add(kVmscope, fmt::format("{} --json", command),
                  time_of({test::vmscope_path(), command, "--json", path}));
    }
  };
  return compare(settings.rounds, {{kVmscope, vmscope}}, results);
}

bool measure_dump(const Settings& settings, int threads) {
  Results results(fmt::format("A dump of {} threads of depth 50, in ms", threads));
  const Target target(settings.jdk, {"Blocking", fmt::format("deep={}", threads)});
  const auto vmscope = [&] {
    results.add(kVmscope, "as jstack",
                time_of({test::vmscope_path(), "threads", "--format", "jstack", target.pid()}));
    results.add(kVmscope, "summary", time_of({test::vmscope_path(), "threads", target.pid()}));
  };
  const auto jstack = [&] {
    const double time = time_of({settings.jdk.tool("jstack"), target.pid()});
    for (const char* column : {"as jstack", "summary"}) results.add("jstack", column, time);
  };
  return compare(settings.rounds, {{kVmscope, vmscope}, {"jstack", jstack}}, results, "jstack");
}

bool measure_idle_wall(const Settings& settings) {
  Results results("Wall sampling of 2,000 idle threads of depth 50, in % of a core");
  const Nanos window = settings.window.value_or(5s);
  const Target target(settings.jdk, {"Blocking", "deep=2000"});
  const auto add_shares = [&](const char* row, const std::function<Nanos()>& own_cpu) {
    std::this_thread::sleep_for(2s);
    const auto jvm_cpu = [&] { return target.process().cpu_time().value_or(0ns); };
    const Nanos own_before = own_cpu();
    const Nanos jvm_before = jvm_cpu();
    std::this_thread::sleep_for(window);
    const double own = 100.0 * (own_cpu() - own_before) / window;
    const double jvm = 100.0 * (jvm_cpu() - jvm_before) / window;
    results.add(row, "own process", own);
    results.add(row, "JVM", jvm);
    results.add(row, "both", own + jvm);
  };
  std::vector<Contender> contenders = {{kVmscope, [&] {
                                          VmscopeRun run(target, kDefaultInterval, "cpu,wall,lock");
                                          add_shares(kVmscope, [&] { return run.cpu_time(); });
                                        }}};
  const auto async_profiler = [&] {
    AsyncProfilerRun run(settings, target, 100ms, {"-e", "wall"});
    add_shares(kAsyncProfiler, [] { return 0ns; });
    run.stop();
  };
  if (!settings.asprof.empty()) contenders.push_back({kAsyncProfiler, async_profiler});
  return compare(settings.rounds, contenders, results, kAsyncProfiler);
}

}  // namespace

bool measure_threads(const Settings& settings) {
  bool worked = measure_idle_wall(settings);
  for (const int threads : {2'000, 10'000}) worked &= measure_dump(settings, threads);
  return worked;
}

bool measure_jit(const Settings& settings, int methods) {
  const bool worked = measure_saved(settings);
  return measure_listing(settings, methods) && worked;
}

}  // namespace vmscope::bench
