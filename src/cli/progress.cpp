#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "cli/output.h"
#include "views/text.h"

namespace vmscope::cli {
namespace {

using record::Progress;
using views::format_count;
using views::format_duration;

std::string tally(const Progress& progress) {
  const uint64_t lost = progress.totals.lost_samples;
  return format_count(progress.samples, "sample") +
         (lost == 0 ? "" : fmt::format(" ({} lost)", format_count(lost)));
}

void tell_result(const Progress& progress) {
  if (!progress.path.empty()) {
    tell(fmt::format("Wrote {}: {} of {} in {}. `vmscope report` shows it.", progress.path, tally(progress),
                     progress.origin.program, format_duration(progress.totals.duration)));
  }
  if (std::getenv("VMSCOPE_STATS") != nullptr) {
    tell(fmt::format("stats: samples={} handler_ns={} first_sample_monotonic_ns={}", progress.samples,
                     progress.handler_time.count() / std::max<uint64_t>(progress.timer_samples, 1),
                     progress.first_sample.count()));
  }
}

/// The last line of a terminal, written over and over.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  void update(const Progress& progress) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(progress.totals.duration);
    if (!is_terminal_ || shown_ == seconds) return;
    shown_ = seconds;
    std::fputs(fmt::format("\r{} s, {}, {} of CPU\x1b[K", seconds.count(), tally(progress),
                           format_duration(progress.totals.process_cpu))
                   .c_str(),
               stderr);
  }

  void clear() {
    if (std::exchange(shown_, std::nullopt)) std::fputs("\r\x1b[K", stderr);
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  std::optional<std::chrono::seconds> shown_;
};

}  // namespace

record::Observer attach_observer(std::optional<Nanos> duration) {
  const auto line = std::make_shared<StatusLine>();
  return {
      .started =
          [duration](const Progress& progress) {
            tell(fmt::format("Recording {} (pid {}) {}.", progress.origin.program, progress.origin.pid,
                             duration ? "for " + format_duration(*duration) : "until Ctrl-C"));
          },
      .advanced = [line](const Progress& progress) { line->update(progress); },
      .finished =
          [line](const Progress& progress) {
            line->clear();
            tell_result(progress);
          },
      .note =
          [line](const std::string& sentence) {
            line->clear();
            tell(sentence);
          },
  };
}

record::Observer launch_observer() {
  return {.finished = tell_result, .note = [](const std::string& sentence) { tell("vmscope: " + sentence); }};
}

}  // namespace vmscope::cli
