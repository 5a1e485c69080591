#include "record/vm_log.h"

#include <fmt/core.h>

#include <filesystem>

#include "hotspot/attach.h"
#include "os/error.h"

namespace vmscope::record {
namespace {

/// The JVM keeps this much, and as much again of the file before.
constexpr size_t kLargestFile = 16 << 20;

}  // namespace

VmLog::VmLog(const hotspot::Jvm& jvm, const hotspot::Vm& vm, const AgentLink& agent,
             std::string_view selection)
    : process_(jvm.process), entry_(jvm.process, ".log") {
  agent.end_log_with_recording(entry_.path_for_viewer());
  const std::string complaint = hotspot::run_diagnostic_command(
      jvm, [&](std::string_view name) { return vm.flag(name); },
      fmt::format("VM.log output={} output_options=filecount=1,filesize={} {}", entry_.path_for_viewer(),
                  kLargestFile, selection));
  file_ = process_.open_regular_file(entry_.path_for_viewer());
  if (!file_) throw Error(fmt::format("the JVM did not start a log: {}", complaint));
}

void VmLog::read(const std::function<void(std::string_view)>& visit) {
  constexpr size_t kLongestLine = 1 << 16;
  // Opened first: once the name is another file's, nothing more is written to ours.
  os::Fd latest = process_.open_regular_file(entry_.path_for_viewer());
  std::array<char, kLongestLine> buffer;
  for (size_t total = 0; total < 2 * kLargestFile;) {
    const ssize_t count = ::read(file_.get(), buffer.data(), buffer.size());
    if (count <= 0) break;
    total += count;
    std::string_view rest = unfinished_.append(buffer.data(), count);
    for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      visit(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    }
    unfinished_ = std::string(rest.substr(0, kLongestLine));
  }
  std::error_code unknown;
  if (!latest || std::filesystem::equivalent(latest.path(), file_.path(), unknown) || unknown) return;
  file_ = std::move(latest);
}

}  // namespace vmscope::record
