#include "os/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <memory>
#include <sstream>

namespace vmscope::os {
namespace {

std::vector<pid_t> numbered_entries(const std::string& folder) {
  std::vector<pid_t> ids;
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.c_str()), closedir);
  if (!entries) return ids;
  while (const dirent* entry = readdir(entries.get())) {
    if (const auto id = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10)); id > 0)
      ids.push_back(id);
  }
  return ids;
}

/// Removes and returns the text up to the next `separator`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

uint64_t to_number(std::string_view text, int base = 10) {
  uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, base);
  return value;
}

Mapping parse_mapping(std::string_view line) {
  Mapping mapping;
  mapping.start = to_number(take_until(line, '-'), 16);
  mapping.end = to_number(take_until(line, ' '), 16);
  mapping.executable = take_until(line, ' ').find('x') != std::string_view::npos;
  mapping.file_offset = to_number(take_until(line, ' '), 16);
  take_until(line, ' ');  // The device, which on overlayfs and btrfs is not the one that stat gives.
  mapping.inode = to_number(take_until(line, ' '));
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
  constexpr std::string_view kDeleted = " (deleted)";
  mapping.deleted = line.ends_with(kDeleted);
  mapping.path = line.substr(0, line.size() - (mapping.deleted ? kDeleted.size() : 0));
  return mapping;
}

/// Reopens an O_PATH descriptor for reading, unless opening it could block or have an effect.
Fd open_if_regular(const Fd& location) {
  struct stat info {};
  if (!location || fstat(location.get(), &info) != 0 || !S_ISREG(info.st_mode)) return {};
  return Fd(open(location.path().c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

std::vector<Process> Process::all() {
  const std::vector<pid_t> ids = numbered_entries("/proc");
  return {ids.begin(), ids.end()};
}

std::string Process::proc_path(const std::string& entry) const {
  return fmt::format("/proc/{}/{}", pid_, entry);
}

std::optional<Status> Process::thread_status(pid_t tid) const {
  const auto content = read_file(proc_path(fmt::format("task/{}/status", tid)));
  if (!content) return std::nullopt;
  Status status{.own_id = tid};
  for (std::string_view rest = *content; !rest.empty();) {
    std::string_view values = take_until(rest, '\n');
    const std::string_view key = take_until(values, '\t');
    const std::string_view last = values.substr(values.rfind('\t') + 1);
    const std::string_view first = take_until(values, '\t');
    const std::string_view second = take_until(values, '\t');
    if (key == "State:" && !first.empty()) status.state = first[0];
    if (key == "Tgid:") status.process = static_cast<pid_t>(to_number(first));
    if (key == "PPid:") status.parent = static_cast<pid_t>(to_number(first));
    if (key == "NSpid:") status.own_id = static_cast<pid_t>(to_number(last));
    if (key == "Uid:") status.uid = to_number(second);
    if (key == "Gid:") status.gid = to_number(second);
    if (key == "SigCgt:") status.caught_signals = to_number(first, 16);
  }
  return status;
}

std::optional<std::vector<Mapping>> Process::mappings() const {
  const auto content = read_file(proc_path("maps"));
  if (!content) return std::nullopt;
  std::vector<Mapping> result;
  for (std::string_view rest = *content; !rest.empty();)
    result.push_back(parse_mapping(take_until(rest, '\n')));
  return result;
}

std::vector<std::string> Process::command_line() const {
  const std::string content = read_file(proc_path("cmdline")).value_or("");
  std::vector<std::string> words;
  for (std::string_view rest = content; !rest.empty();) words.emplace_back(take_until(rest, '\0'));
  return words;
}

std::vector<pid_t> Process::threads() const {
  return numbered_entries(proc_path("task"));
}

std::vector<Process> Process::children() const {
  std::vector<Process> result;
  for (const pid_t tid : threads()) {
    std::istringstream ids(read_file(proc_path(fmt::format("task/{}/children", tid))).value_or(""));
    for (pid_t child = 0; ids >> child;) result.emplace_back(child);
  }
  return result;
}

std::optional<std::string> Process::thread_name(pid_t tid) const {
  auto name = read_file(proc_path(fmt::format("task/{}/comm", tid)));
  if (name && name->ends_with('\n')) name->pop_back();
  return name;
}

std::optional<Nanos> Process::cpu_time() const {
  clockid_t clock{};
  return clock_getcpuclockid(pid_, &clock) == 0 ? read_clock(clock) : std::nullopt;
}

std::optional<Nanos> Process::age() const {
  const auto content = read_file(proc_path("stat"));
  const auto uptime = read_clock(CLOCK_BOOTTIME);
  if (!content || !uptime) return std::nullopt;
  // The start is the 20th field after the name, which may itself hold spaces and parentheses.
  std::string_view fields = std::string_view(*content).substr(content->rfind(')') + 1);
  for (int i = 0; i < 20; ++i) take_until(fields, ' ');
  return *uptime -
         Nanos(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK) * static_cast<int64_t>(to_number(fields));
}

std::string Process::link_target(const std::string& entry) const {
  std::string target(PATH_MAX, '\0');
  target.resize(std::max<ssize_t>(readlink(proc_path(entry).c_str(), target.data(), target.size()), 0));
  return target;
}

Fd Process::open_in_root(const std::string& path, int flags) const {
  const Fd root(open(proc_path("root").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!root) return {};
  open_how how{.flags = static_cast<uint64_t>(flags | O_CLOEXEC), .resolve = RESOLVE_IN_ROOT};
  Fd file(static_cast<int>(syscall(SYS_openat2, root.get(), path.c_str(), &how, sizeof how)));
  if (file || (errno != ENOSYS && errno != EPERM)) return file;

  // Before Linux 5.6, and under old seccomp profiles, follow no link at all.
  Fd folder(fcntl(root.get(), F_DUPFD_CLOEXEC, 0));
  for (std::string_view rest = path; folder;) {
    const std::string name(take_until(rest, '/'));
    if (name == "..") break;
    if (rest.empty()) return Fd(openat(folder.get(), name.c_str(), flags | O_NOFOLLOW | O_CLOEXEC));
    if (!name.empty()) folder = Fd(openat(folder.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  }
  return {};
}

Fd Process::open_mapped_file(const Mapping& mapping) const {
  // Only privileged users may go through map_files, which reaches deleted files too.
  const std::string link = proc_path(fmt::format("map_files/{:x}-{:x}", mapping.start, mapping.end));
  if (Fd file = open_if_regular(Fd(open(link.c_str(), O_PATH | O_CLOEXEC)))) return file;
  return mapping.deleted ? Fd() : open_regular_file(mapping.path);
}

Fd Process::open_regular_file(const std::string& path) const {
  return open_if_regular(
      open_in_root(path.starts_with('/') ? path : link_target("cwd") + "/" + path, O_PATH));
}

std::string read_head(const Fd& file, size_t limit) {
  struct stat info {};
  if (fstat(file.get(), &info) != 0) return {};
  std::string head(std::min<size_t>(info.st_size, limit), '\0');
  head.resize(std::max<ssize_t>(pread(file.get(), head.data(), head.size(), 0), 0));
  return head;
}

Nanos age_of(const struct stat& file) {
  const Nanos changed = std::chrono::seconds(file.st_ctim.tv_sec) + Nanos(file.st_ctim.tv_nsec);
  return std::chrono::system_clock::now().time_since_epoch() - changed;
}

}  // namespace vmscope::os
