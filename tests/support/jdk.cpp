#include "support/jdk.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <map>

namespace vmscope::test {
namespace {

/// The number that follows `prefix` in `text`, or 0.
int number_after(const std::string& text, std::string_view prefix) {
  const size_t start = text.find(prefix);
  if (start == std::string::npos) return 0;
  return static_cast<int>(std::strtol(text.c_str() + start + prefix.size(), nullptr, 10));
}

std::vector<Jdk> find_jdks() {
  std::map<int, std::string> launchers{{8, ""}, {11, ""}, {17, ""}, {21, ""}, {25, ""}};
  const char* runtimes = std::getenv("VMSCOPE_RUNTIMES");
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(runtimes ? runtimes : VMSCOPE_DEFAULT_RUNTIMES, absent)) {
    const int version = number_after(entry.path().filename(), "jdk");
    const auto java = std::filesystem::canonical(entry.path() / "bin/java", absent);
    if (version != 0 && !absent) launchers[version] = java;
  }
  if (!default_jdk().java.empty()) launchers[default_jdk().version] = default_jdk().java;

  std::vector<Jdk> result;
  result.reserve(launchers.size());
  for (const auto& [version, java] : launchers) result.push_back({version, java});
  return result;
}

}  // namespace

std::optional<std::string> Jdk::absence() const {
  if (!java.empty()) return std::nullopt;
  if (version == 0) return "there is no java on PATH";
  return fmt::format("JDK {} is not installed; `make runtimes` adds it", version);
}

Command Jdk::command(const std::vector<std::string>& arguments) const {
  Command words{java, "-cp", classpath()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

Jdk identify_jdk(const std::string& java) {
  // The launcher answers this by itself, without starting a VM.
  const std::string banner = run({java, "-fullversion"}).err;
  const int major = number_after(banner, "version \"");
  if (major == 0) return {};
  return {major == 1 ? number_after(banner, "version \"1.") : major, java};
}

const Jdk& default_jdk() {
  static const Jdk kJdk = [] {
    const std::string path = run({"sh", "-c", "realpath \"$(command -v java)\""}).out;
    return path.empty() ? Jdk{} : identify_jdk(path.substr(0, path.find('\n')));
  }();
  return kJdk;
}

const std::vector<Jdk>& jdks() {
  static const std::vector<Jdk> kJdks = find_jdks();
  return kJdks;
}

std::string classpath() {
  return VMSCOPE_CLASSES;
}

std::string echo_agent_path() {
  return VMSCOPE_ECHO_AGENT;
}

}  // namespace vmscope::test
