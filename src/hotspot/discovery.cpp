#include "hotspot/discovery.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "hotspot/java_command.h"
#include "hotspot/perf_data.h"
#include "os/error.h"

namespace vmscope::hotspot {
namespace {

using namespace std::chrono_literals;
using Mappings = std::vector<os::Mapping>;

constexpr Nanos kLauncherPatience = 2s;
constexpr size_t kMaxLibrarySize = 64 << 20;
constexpr int kMaxWrapperDepth = 8;
constexpr const char* kSeePs = "`vmscope ps` lists the JVMs on this host.";

/// The first mapping of a library that is loaded for running, not only for reading.
const os::Mapping* find_library(const Mappings& mappings, std::string_view prefix) {
  const auto code = std::ranges::find_if(mappings, [&](const os::Mapping& mapping) {
    return mapping.executable && mapping.file_name().starts_with(prefix);
  });
  if (code == mappings.end()) return nullptr;
  const auto first = std::find_if(
      std::make_reverse_iterator(code + 1), mappings.rend(),
      [&](const auto& mapping) { return mapping.file_offset == 0 && mapping.path == code->path; });
  return first == mappings.rend() ? nullptr : &*first;
}

/// The JVM that a process has loaded.
struct FoundVm {
  os::Mapping library;
  std::string unsupported;  ///< What kind of JVM it is, if vmscope cannot profile that kind.
};

std::string foreign_machine(const os::Fd& library) {
  Elf64_Ehdr header{};
  const std::string head = os::read_head(library, sizeof header);
  if (head.size() < sizeof header) return {};
  std::memcpy(&header, head.data(), sizeof header);
  if (header.e_ident[EI_CLASS] == ELFCLASS32) return "a 32-bit JVM";
  if (header.e_machine == EM_AARCH64) return "a JVM for AArch64";
  return header.e_machine == EM_X86_64 ? "" : "a JVM for another processor than x86-64";
}

std::optional<FoundVm> find_vm(const os::Process& process, const Mappings& mappings) {
  // OpenJ9 has a libjvm.so too, which only forwards.
  if (const os::Mapping* library = find_library(mappings, "libj9")) return FoundVm{*library, "OpenJ9"};
  const os::Mapping* library = find_library(mappings, "libjvm.so");
  if (library == nullptr) return std::nullopt;
  return FoundVm{*library, foreign_machine(process.open_mapped_file(*library))};
}

std::optional<Jvm> find_descendant_jvm(const os::Process& process) {
  std::vector<os::Process> generation = process.children();
  for (int depth = 0; depth < kMaxWrapperDepth; ++depth) {
    std::vector<os::Process> next;
    for (const os::Process& child : generation) {
      if (auto jvm = probe_jvm(child)) return jvm;
      std::ranges::copy(child.children(), std::back_inserter(next));
    }
    generation = std::move(next);
  }
  return std::nullopt;
}

[[noreturn]] void throw_no_jvm(const os::Process& process, const Mappings& mappings) {
  const std::string name = executable_name(process);
  const std::string subject = fmt::format("process {} ({})", process.pid(), name);
  if (const auto child = find_descendant_jvm(process)) {
    const pid_t pid = child->process.pid();
    throw Error(fmt::format("{} is not a JVM, but it started one: {} ({})", subject, pid, child->program),
                fmt::format("Use pid {}.", pid));
  }
  if (name.starts_with("ruby") || find_library(mappings, "libruby") != nullptr) {
    throw Error(subject + " is Ruby, which is not supported yet", kSeePs);
  }
  if (name == "java") throw Error(subject + " has not loaded a JVM yet", "Try again once it has started.");
  throw Error(subject + " is not a JVM", kSeePs);
}

[[noreturn]] void throw_forbidden(pid_t pid) {
  throw Error(
      fmt::format("no permission to inspect process {}", pid),
      "Run vmscope as that process's user and group, or as root (with CAP_SYS_PTRACE in a container).");
}

/// Throws unless `process` is a whole process that has not ended.
os::Status live_status(const os::Process& process) {
  const pid_t pid = process.pid();
  const auto status = process.status();
  if (!status) {
    if (pid > 0 && kill(pid, 0) != 0 && errno == EPERM) throw_forbidden(pid);  // /proc hides it.
    throw Error(fmt::format("there is no process {}", pid), kSeePs);
  }
  if (status->process != pid) {
    throw Error(fmt::format("{} is a thread of process {}", pid, status->process),
                fmt::format("Use pid {}: all its threads are profiled.", status->process));
  }
  if (status->state == 'Z') {
    throw Error(fmt::format("process {} has ended (it is a zombie)", pid),
                "To profile a short-lived JVM, start it with `vmscope record -- COMMAND`.");
  }
  return *status;
}

/// Anyone may read the names of a process and of its threads.
bool looks_like_jvm(const os::Process& process) {
  return std::ranges::any_of(process.threads(), [&](pid_t tid) {
    const auto name = process.thread_name(tid);
    return name == "java" || name == "VM Thread";
  });
}

/// Every libjvm.so holds a text like `OpenJDK 64-Bit Server VM (...) for linux-amd64 JRE (21.0.10+7), built`.
void identify_from_banner(std::string_view library, JvmListing& listing) {
  const size_t middle = library.find(") for linux-");
  if (middle == std::string_view::npos) return;
  const std::string_view banner = library.substr(library.rfind('\0', middle) + 1, 512);
  const size_t end = banner.find("), built");
  if (end == std::string_view::npos) return;
  const std::string_view version = banner.substr(banner.rfind('(', end) + 1);
  listing.runtime = banner.substr(0, banner.find(" ("));
  listing.version = version.substr(0, version.find_first_of("+-)"));
}

std::optional<JvmListing> describe(const os::Process& process) {
  const auto mappings = process.mappings();
  if (!mappings) {
    if (!looks_like_jvm(process)) return std::nullopt;
    return JvmListing{.process = process, .program = program_name(process, {}), .obstacle = "no permission"};
  }
  const auto vm = find_vm(process, *mappings);
  const auto status = process.status();
  if (!vm || !status) return std::nullopt;

  const PerfData counters = PerfData::read(process, *mappings);
  const std::string version = counters.text("java.property.java.version").value_or("");
  JvmListing listing{.process = process,
                     .program = program_name(process, *mappings),
                     .runtime = counters.text("java.property.java.vm.name").value_or(""),
                     .version = version.substr(0, version.find('-'))};
  if (version.empty()) {
    identify_from_banner(os::read_head(process.open_mapped_file(vm->library), kMaxLibrarySize), listing);
  }
  if (status->stopped()) listing.obstacle = "stopped";
  if (!vm->unsupported.empty()) listing.obstacle = vm->unsupported + " is not supported yet";
  return listing;
}

}  // namespace

os::Status require_running(const os::Process& process) {
  const os::Status status = live_status(process);
  if (!status.stopped()) return status;
  throw Error(fmt::format("process {} is stopped", process.pid()),
              status.state == 't' ? "Let it continue in its debugger."
                                  : fmt::format("Let it continue with `kill -CONT {}`.", process.pid()));
}

Jvm find_jvm(pid_t pid) {
  Jvm jvm = find_jvm_even_if_stopped(pid);
  require_running(jvm.process);
  return jvm;
}

Jvm find_jvm_even_if_stopped(pid_t pid) {
  const os::Process process(pid);
  for (const Nanos deadline = os::now() + kLauncherPatience;; std::this_thread::sleep_for(1ms)) {
    const auto mappings = process.mappings();
    const os::Status status = live_status(process);
    if (!mappings) throw_forbidden(pid);
    if (const auto vm = find_vm(process, *mappings)) {
      if (!vm->unsupported.empty()) {
        throw Error(fmt::format("process {} runs {}, which is not supported yet", pid, vm->unsupported),
                    "vmscope profiles HotSpot JVMs (OpenJDK and its builds) on x86-64.");
      }
      return {process, vm->library, program_name(process, *mappings)};
    }
    if (executable_name(process) != "java" || os::now() > deadline) throw_no_jvm(process, *mappings);
    if (status.stopped()) require_running(process);
  }
}

std::optional<Jvm> probe_jvm(const os::Process& process) {
  const auto mappings = process.mappings();
  if (!mappings) return std::nullopt;
  const auto vm = find_vm(process, *mappings);
  if (!vm || !vm->unsupported.empty()) return std::nullopt;
  return Jvm{process, vm->library, program_name(process, *mappings)};
}

std::vector<JvmListing> list_jvms() {
  std::vector<JvmListing> listings;
  for (const os::Process& process : os::Process::all()) {
    if (auto listing = describe(process)) listings.push_back(std::move(*listing));
  }
  return listings;
}

}  // namespace vmscope::hotspot
