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
  constexpr std::chrono::milliseconds kSampling = 10ms;
  Results results(fmt::format("Listing {} compiled methods, in ms (vmscope: less {} ms of sampling)", methods,
                              kSampling.count()));
  const Target target(settings.jdk, {"-Xbatch", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=1g",
                                     "ManyMethods", std::to_string(methods)});
  const auto jit = [&](const char* option) {
    return time_of({test::vmscope_path(), "jit", option, "-d", fmt::format("{}ms", kSampling.count()),
                    target.pid()}) -
           kSampling.count();
  };
  std::vector<Contender> contenders = {{kVmscope, [&] {
                                          results.add(kVmscope, "text", jit("--all"));
                                          results.add(kVmscope, "JSON with inline trees", jit("--json"));
                                        }}};
  constexpr const char* kJcmd = "jcmd Compiler.codelist";
  if (settings.jdk.version >= 11)
    contenders.push_back({kJcmd, [&] {
                            results.add(
                                kJcmd, "text",
                                time_of({settings.jdk.tool("jcmd"), target.pid(), "Compiler.codelist"}));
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

}  // namespace

bool measure_jit(const Settings& settings, int methods) {
  const bool worked = measure_saved(settings);
  return measure_listing(settings, methods) && worked;
}

}  // namespace vmscope::bench
