#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "model/profile.h"
#include "support/jdk_test.h"
#include "support/temp_dir.h"

namespace vmscope::test {

using Words = std::vector<std::string>;

enum class Start { kLate, kLaunched };

/// Options of `vmscope record` that select an engine and give many samples.
Words timer_options();
inline const Words kPerfOptions = {"-i", "200us"};
inline const Words kNoAgentOptions = {"--no-agent", "-i", "200us"};

/// Why this machine gives us no perf events, if it does not.
std::optional<std::string> perf_absence();
#define VMSCOPE_NEEDS_PERF() \
  if (const auto reason = vmscope::test::perf_absence()) GTEST_SKIP() << *reason

Words operator+(Words first, const Words& second);

struct Sampled {
  const model::Thread* thread;
  Nanos time;
  Nanos weight;
  std::vector<model::Frame> frames;  ///< Root first.
  Words names;

  bool has(std::string_view name) const;
  bool is_whole() const { return !frames.empty() && frames[0].kind != model::FrameKind::kMarker; }
  /// `a;b;c;`, or with lines `a:1;b:2;c:3;`.
  std::string text(bool lines = false) const;
};

struct Recording {
  explicit Recording(const std::string& path);
  Recording(const Recording&) = delete;

  std::vector<Sampled> where(const std::function<bool(const Sampled&)>& wanted) const;
  std::vector<Sampled> with(std::string_view name) const;
  /// The rest of each line of `out` that starts with `word` and a space.
  Words printed(const std::string& word) const;

  model::Profile profile;
  std::vector<Sampled> samples;
  std::string out;  ///< The JVM's.
};

Nanos total_weight(const std::vector<Sampled>& samples);

/// How far the share `p` of `count` samples may stray: by chance, once in about a million runs.
double tolerance(double p, size_t count);

/// Records what a program that follows Script.java does between `ready` and `done`.
/// Both it and vmscope must succeed, and leave nothing in its output that we caused.
std::unique_ptr<Recording> record(const Command& java, const Words& options, Start start = Start::kLate);

/// Starts `vmscope record` on a JVM, and returns once it is sampling.
std::unique_ptr<Child> start_recorder(pid_t pid, const std::string& path, const Words& options = {});

}  // namespace vmscope::test
