#pragma once

#include <optional>
#include <string>

#include "os/clock.h"
#include "support/jdk.h"

namespace vmscope::bench {

struct Settings {
  test::Jdk jdk;
  std::string asprof;  ///< async-profiler's launcher; empty if there is none.
  int rounds = 7;
  std::optional<Nanos> window;  ///< Replaces each part's own time for one measurement.
};

enum class Workload { kJavac, kH2 };

// Each part prints its tables, and returns whether every measurement worked.

/// The time that a sample takes from the sampled thread, and from the recorder.
bool measure_sample_cost(const Settings& settings);
/// Overhead and quality on a real program, at the default interval.
bool measure_workload(const Settings& settings, Workload workload);
/// The size of one recording of javac with this many samples.
bool measure_size(const Settings& settings, size_t samples);
/// The wait and the memory that attaching to a large JVM costs.
bool measure_late_attach(const Settings& settings);

/// How long the commands on compiled code take.
bool measure_jit(const Settings& settings, int methods);

/// How long thread dumps take, and what wall sampling costs.
bool measure_threads(const Settings& settings);

}  // namespace vmscope::bench
