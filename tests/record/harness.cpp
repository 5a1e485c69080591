#include "harness.h"

#include <fmt/core.h>

#include <cmath>
#include <csignal>
#include <numeric>
#include <sstream>
#include <thread>

#include "formats/source.h"
#include "os/error.h"
#include "os/perf_sampler.h"

namespace vmscope::test {

using namespace std::chrono_literals;

Words timer_options() {
  return {"-i", fmt::format("{}us", os::kernel_tick().count() / 1000 + 1)};
}

std::optional<std::string> perf_absence() {
  try {
    const os::PerfSampler sampler(os::Process(getpid()), 1s, 1);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool Sampled::has(std::string_view name) const {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string Sampled::text(bool lines) const {
  std::string result;
  for (size_t i = 0; i < names.size(); ++i)
    result += names[i] + (lines ? fmt::format(":{};", frames[i].line) : ";");
  return result;
}

Recording::Recording(const std::string& path) : profile(formats::read_source(path)) {
  for (const model::CpuSample& sample : profile.cpu_samples) {
    Sampled& added =
        samples.emplace_back(Sampled{&profile.threads[sample.thread], sample.time, sample.weight});
    for (const model::FrameId frame : profile.stacks.root_first(sample.stack)) {
      added.frames.push_back(profile.frames[frame]);
      added.names.push_back(profile.frames.name(frame));
    }
  }
}

std::vector<Sampled> Recording::where(const std::function<bool(const Sampled&)>& wanted) const {
  std::vector<Sampled> found;
  std::copy_if(samples.begin(), samples.end(), std::back_inserter(found), wanted);
  return found;
}

std::vector<Sampled> Recording::with(std::string_view name) const {
  return where([&](const Sampled& sample) { return sample.has(name); });
}

Words Recording::printed(const std::string& word) const {
  Words rests;
  std::istringstream lines(out);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(word + ' ')) rests.push_back(line.substr(word.size() + 1));
  }
  return rests;
}

Nanos total_weight(const std::vector<Sampled>& samples) {
  return std::accumulate(samples.begin(), samples.end(), 0ns,
                         [](Nanos sum, const Sampled& sample) { return sum + sample.weight; });
}

double tolerance(double p, size_t count) {
  const auto n = static_cast<double>(count);
  return 5 * std::sqrt(p * (1 - p) / n) + 1 / n;
}

std::unique_ptr<Child> start_recorder(pid_t pid, const std::string& path, const Words& options) {
  auto recorder = std::make_unique<Child>(Words{vmscope_path(), "record", "-o", path} + options +
                                          Words{std::to_string(pid)});
  recorder->wait_for_error_line(fmt::format("(pid {})", pid));
  return recorder;
}

std::unique_ptr<Recording> record(const Command& java, const Words& options, Start start) {
  const TempDir folder;
  const std::string path = folder / "test.vmscope";
  Child program(start == Start::kLate
                    ? java
                    : Words{vmscope_path(), "record", "-o", path} + options + Words{"--"} + java);
  program.wait_for_line("ready");
  const auto recorder = start == Start::kLate ? start_recorder(program.pid(), path, options) : nullptr;
  program.write("go\n");
  program.wait_for_line("done");
  if (recorder) {
    recorder->signal(SIGINT);
    EXPECT_EQ(recorder->wait(), 0) << recorder->err();
  } else {
    std::this_thread::sleep_for(200ms);  // With no agent, the last samples need the JVM to be there still.
  }
  program.close_input();
  EXPECT_EQ(program.wait(), 0) << program.out() << program.err();

  std::istringstream errors(program.err());
  for (std::string line; std::getline(errors, line);) {
    EXPECT_THAT(line, testing::ContainsRegex("^(WARNING: |Picked up JAVA_TOOL_OPTIONS|Wrote |vmscope: |$)"));
  }
  EXPECT_THAT(program.out(), testing::Not(testing::HasSubstr("Full thread dump")));
  auto recording = std::make_unique<Recording>(path);
  recording->out = program.out();
  return recording;
}

}  // namespace vmscope::test
