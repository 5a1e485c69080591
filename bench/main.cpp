#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <thread>

#include "bench.h"
#include "os/error.h"

namespace vmscope::bench {
namespace {

int run(int argc, char** argv) {
  Settings settings;
  std::string java;
  double seconds = 0;
  size_t samples = 100'000;
  int methods = 20'000;

  CLI::App app(
      "Measures vmscope beside the floors, JFR and, if ASPROF_HOME names a build of it, async-profiler.\n"
      "Without a subcommand it runs all but `size`.");
  app.fallthrough();
  app.add_option("--java", java, "The launcher of the JDK to use (default: the one on PATH)")
      ->check(CLI::ExistingFile);
  app.add_option("--rounds", settings.rounds, "Each figure is the median of this many")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--seconds", seconds, "The length of one measurement, after any warm-up")
      ->check(CLI::PositiveNumber);
  const CLI::App* cost =
      app.add_subcommand("cost", "Time that a sample takes from the thread and the recorder");
  const CLI::App* javac = app.add_subcommand("javac", "Overhead and quality on javac compiling in a loop");
  const CLI::App* h2 = app.add_subcommand("h2", "Overhead and quality on the H2 database");
  const CLI::App* attach = app.add_subcommand("attach", "Late attach to a JVM with 24,000 classes");
  CLI::App* jit = app.add_subcommand("jit", "The time that `jit` and `asm` take");
  jit->add_option("--methods", methods, "Compiled methods to list")->capture_default_str();
  const CLI::App* threads =
      app.add_subcommand("threads", "Thread dumps beside jstack, and wall sampling of idle threads");
  CLI::App* size = app.add_subcommand("size", "Bytes a sample in one long recording of javac");
  size->add_option("--samples", samples, "Record until there are this many")->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  settings.jdk = java.empty() ? test::default_jdk() : test::identify_jdk(std::filesystem::canonical(java));
  if (settings.jdk.java.empty())
    throw Error(java.empty() ? "there is no java on PATH" : java + " does not run");
  if (const char* home = std::getenv("ASPROF_HOME"); home != nullptr && *home != 0)
    settings.asprof = std::string(home) + "/bin/asprof";
  if (seconds > 0)
    settings.window = std::chrono::duration_cast<Nanos>(std::chrono::duration<double>(seconds));
  fmt::print("JDK {}, {} CPUs, a tick of {} us, medians of {} rounds\n", settings.jdk.version,
             std::thread::hardware_concurrency(), os::kernel_tick().count() / 1000, settings.rounds);

  const bool all = app.get_subcommands().empty();
  bool worked = true;
  if (all || *cost) worked &= measure_sample_cost(settings);
  if (all || *javac) worked &= measure_workload(settings, Workload::kJavac);
  if (all || *h2) worked &= measure_workload(settings, Workload::kH2);
  if (all || *attach) worked &= measure_late_attach(settings);
  if (all || *jit) worked &= measure_jit(settings, methods);
  if (all || *threads) worked &= measure_threads(settings);
  if (*size) worked &= measure_size(settings, samples);
  return worked ? 0 : 1;
}

}  // namespace
}  // namespace vmscope::bench

int main(int argc, char** argv) {
  try {
    return vmscope::bench::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "vmscope-bench: {}\n", error.what());
    return 1;
  }
}
