#include "record/agent_loader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "hotspot/attach.h"
#include "os/error.h"
#include "os/installation.h"
#include "record/agent_listener.h"

namespace vmscope::record {
namespace {

namespace fs = std::filesystem;

/// Whether the JVM finds this very file under the same path, and may surely read it.
bool can_open(const os::Process& jvm, const std::string& library) {
  struct stat ours {};
  struct stat theirs {};
  const auto status = jvm.status();
  if (!status || stat(library.c_str(), &ours) != 0 ||
      fstat(jvm.open_regular_file(library).get(), &theirs) != 0 || ours.st_dev != theirs.st_dev ||
      ours.st_ino != theirs.st_ino) {
    return false;
  }
  if (status->uid == geteuid()) return true;
  bool open_to_all = (ours.st_mode & S_IROTH) != 0;
  for (fs::path folder = library; folder.has_relative_path();) {
    folder = folder.parent_path();
    open_to_all =
        open_to_all && (fs::status(folder).permissions() & fs::perms::others_exec) != fs::perms::none;
  }
  return open_to_all;
}

/// The name under which the JVM has loaded a copy of this build before. The loader knows it by that name,
/// though the file is gone, so repeated recordings do not add up.
std::optional<std::string> loaded_copy(const os::Process& jvm, std::string_view suffix) {
  for (const os::Mapping& mapping : jvm.mappings().value_or(std::vector<os::Mapping>())) {
    if (mapping.path.ends_with(suffix)) return "/tmp/" + mapping.file_name();
  }
  return std::nullopt;
}

void write_copy(const os::TemporaryEntry& entry, std::string_view content) {
  const os::Fd file(open(entry.path_for_us().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0));
  if (!file || fchmod(file.get(), 0555) != 0 || !os::write_all(file, content)) {
    throw Error(fmt::format("cannot copy the agent to the JVM's /tmp: {}", errno_text()),
                "Install vmscope where the JVM can read it.");
  }
}

Error refusal(int result) {
  switch (static_cast<wire::StartResult>(result)) {
    case wire::StartResult::kBusy:
      return Error("another vmscope is recording this JVM", "Wait until it has finished.");
    case wire::StartResult::kWrongVersion:
      return Error("the JVM holds the agent of another version of vmscope", "Restart the JVM.");
    case wire::StartResult::kNoResources:
      return Error("the agent could not get memory or a thread", "Raise the JVM's limits.");
    case wire::StartResult::kNoFreeSignal:
      return Error("the application handles every signal that CPU timers could use");
    default:
      return Error("the agent could not connect to vmscope", "Run vmscope as the JVM's user.");
  }
}

std::string agent_library() {
  return os::bundled_library("libvmscope-jvm.so", "the agent");
}

/// Loads the agent, unless it is there, and returns what it makes of `options`.
int call_agent(const hotspot::Jvm& jvm, const hotspot::Vm* vm, const std::string& options) {
  std::string library = agent_library();
  std::optional<os::TemporaryEntry> copy;
  if (!can_open(jvm.process, library)) {
    const std::string content = os::read_file(library).value_or("");
    const std::string suffix = fmt::format("-{:016x}.so", std::hash<std::string>()(content));
    const auto loaded = loaded_copy(jvm.process, suffix);
    if (!loaded) write_copy(copy.emplace(jvm.process, suffix), content);
    library = loaded ? *loaded : copy->path_for_viewer();
  }

  const auto flag = [&](std::string_view name) { return vm != nullptr ? vm->flag(name) : std::nullopt; };
  return hotspot::load_agent(jvm, flag, library, options);
}

}  // namespace

std::string agent_variable(const std::string& agent_options) {
  const std::string library = agent_library();
  const char quote = library.find('"') == std::string::npos ? '"' : '\'';
  if (library.find(quote) != std::string::npos || library.find('=') != std::string::npos) {
    throw Error(fmt::format("a JVM cannot be given the agent's path, {}", library),
                "Install vmscope under a path without `=` and quotes, or use --no-agent.");
  }
  // DebugNonSafepoints changes no code; it has the JIT note which inlined method each instruction came from,
  // and not only each call.
  const std::string ours =
      fmt::format("-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints {0}-agentpath:{1}={2}{0}", quote,
                  library, agent_options);
  // JDK 8 silently ignores a longer variable, and the options after that many.
  constexpr size_t kLongestValue = 1023;
  constexpr int kMostOptions = 64;
  for (const char* name : {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"}) {
    const char* own = std::getenv(name);
    const std::string value = own == nullptr ? ours : ours + ' ' + own;  // The later option wins.
    if (value.size() <= kLongestValue && std::ranges::count(value, ' ') < kMostOptions)
      return fmt::format("{}={}", name, value);
  }
  throw Error("JAVA_TOOL_OPTIONS and _JAVA_OPTIONS are both too long to take the agent",
              "Shorten one, or use --no-agent.");
}

std::unique_ptr<AgentLink> attach_agent(const hotspot::Jvm& jvm, const hotspot::Vm* vm,
                                        const Settings& settings) {
  const AgentListener listener(jvm.process);
  const int result = call_agent(jvm, vm, listener.agent_options(settings));
  auto link = listener.accept([&](pid_t pid, uid_t /*user*/) { return pid == jvm.process.pid(); });
  if (result != 0 || !link) throw refusal(result);
  return link;
}

void retransform_class(const hotspot::Jvm& jvm, const hotspot::Vm& vm, const std::string& internal_name) {
  const auto result = static_cast<wire::RetransformResult>(
      call_agent(jvm, &vm, fmt::format("{}L{};", wire::kRetransformPrefix, internal_name)));
  if (result == wire::RetransformResult::kNoSuchClass)
    throw Error("it is a hidden class, or has been unloaded");
  if (result != wire::RetransformResult::kDone) throw Error("the JVM would not retransform it");
}

}  // namespace vmscope::record
