#include "hotspot/attach_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "os/error.h"

namespace vmscope::hotspot {
namespace {

/// How long the JDK's tools keep a trigger.
constexpr std::chrono::seconds kAttachTime{10};
constexpr const char* kNeedsTmp = "Attaching needs a /tmp in which the JVM's user can create files.";

/// Gives the calling thread a process's effective user and group for as long as it lives. It uses the system
/// calls, since libc's functions would change every thread.
class AsOwner {
 public:
  explicit AsOwner(const os::Status& owner) : changed_(owner.uid != uid_ || owner.gid != gid_) {
    if (!changed_ || (set_group(owner.gid) && set_user(owner.uid))) return;
    restore();
    throw Error(fmt::format("the JVM accepts only user {} with group {}", owner.uid, owner.gid),
                "Run vmscope as that user and group, or as root.");
  }
  AsOwner(const AsOwner&) = delete;
  AsOwner& operator=(const AsOwner&) = delete;
  ~AsOwner() {
    if (changed_) restore();
  }

 private:
  static bool set_user(uid_t uid) { return syscall(SYS_setresuid, -1, uid, -1) == 0; }
  static bool set_group(gid_t gid) { return syscall(SYS_setresgid, -1, gid, -1) == 0; }

  void restore() const {
    if (!set_user(uid_) || !set_group(gid_)) std::abort();  // Going on as someone else is no option.
    prctl(PR_SET_DUMPABLE, dumpable_);                      // Any change of user clears it.
  }

  uid_t uid_ = geteuid();
  gid_t gid_ = getegid();
  int dumpable_ = prctl(PR_GET_DUMPABLE);
  bool changed_;
};

/// Containers that share a network may each have a JVM with the same pid, and so sockets with the same name.
bool holds_socket(const os::Process& process, const std::string& inode) {
  const std::string target = fmt::format("socket:[{}]", inode);
  std::error_code failed;
  for (std::filesystem::directory_iterator fd(process.proc_path("fd"), failed), end; !failed && fd != end;
       fd.increment(failed)) {
    if (process.link_target("fd/" + fd->path().filename().string()) == target) return true;
  }
  return static_cast<bool>(failed);
}

[[noreturn]] void throw_in_the_way(const std::string& file) {
  throw Error(file + " is in the way of attaching, and does not belong to the JVM", "Delete that file.");
}

}  // namespace

AttachFiles::AttachFiles(const os::Process& process, const os::Status& status)
    : process_(process),
      status_(status),
      tmp_(process.open_in_root("/tmp", O_PATH | O_DIRECTORY)),
      socket_name_(fmt::format(".java_pid{}", status.own_id)),
      trigger_name_(fmt::format(".attach_pid{}", status.own_id)) {
  if (!tmp_) throw Error("cannot open the JVM's /tmp: " + errno_text(), kNeedsTmp);
}

os::Fd AttachFiles::connect() const {
  const os::Fd file(openat(tmp_.get(), socket_name_.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  struct stat info {};
  if (!file || fstat(file.get(), &info) != 0) return {};
  if (!S_ISSOCK(info.st_mode) || info.st_uid != status_.uid) throw_in_the_way(socket_path());

  const AsOwner as_owner(status_);
  os::Fd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  file.path().copy(address.sun_path, sizeof address.sun_path - 1);
  if (::connect(connection.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    if (errno == ECONNREFUSED || errno == EAGAIN) return {};
    throw Error(fmt::format("cannot connect to {}: {}", socket_path(), errno_text()),
                "Check that no security policy, such as SELinux or AppArmor, forbids it.");
  }
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.pid != process_.pid()) {
    throw Error(fmt::format("another process listens on the JVM's attach socket {}", socket_path()),
                "Containers whose JVMs have the same pid must not share /tmp.");
  }
  return connection;
}

bool AttachFiles::has_listener() const {
  const auto sockets = os::read_file(process_.proc_path("net/unix"));
  if (!sockets)
    throw Error("cannot list the JVM's sockets: " + errno_text(), "Attaching needs /proc/PID/net.");
  // The JVM binds this name and then renames the file. A line ends `... INODE PATH`.
  const std::string ending = fmt::format("/{}.tmp", socket_name_);
  std::istringstream lines(*sockets);
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with(ending)) continue;
    line.resize(line.rfind(' '));
    if (holds_socket(process_, line.substr(line.rfind(' ') + 1))) return true;
  }
  return false;
}

bool AttachFiles::has_socket_file() const {
  return faccessat(tmp_.get(), socket_name_.c_str(), F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

std::optional<struct stat> AttachFiles::find_trigger(const os::Fd& folder, const std::string& place) const {
  struct stat info {};
  if (fstatat(folder.get(), trigger_name_.c_str(), &info, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  // Root's jcmd may have made it. JDK 8 would not honour that, but nor do we signal on another's trigger.
  const bool honoured = info.st_uid == status_.uid || (info.st_uid == 0 && os::age_of(info) < kAttachTime);
  if (!S_ISREG(info.st_mode) || !honoured) throw_in_the_way(trigger_name_ + " in " + place);
  return info;
}

void AttachFiles::remove_stale_trigger(Nanos jvm_age) const {
  const os::Fd file(
      openat(tmp_.get(), trigger_name_.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  // Under the lock, lest we remove the new trigger of an attacher that has just removed the stale one.
  struct stat info {};
  if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0 && fstat(file.get(), &info) == 0 &&
      info.st_nlink > 0 && os::age_of(info) > jvm_age) {
    unlinkat(tmp_.get(), trigger_name_.c_str(), 0);
  }
}

bool AttachFiles::claim_trigger() const {
  const os::Fd working_folder(open(process_.proc_path("cwd").c_str(), O_PATH | O_CLOEXEC));
  const Nanos jvm_age = process_.age().value_or(Nanos::max());
  const AsOwner as_owner(status_);

  // The JVM looks there first, and that is where jcmd puts its trigger.
  const auto foreign = find_trigger(working_folder, "the JVM's working folder");
  if (foreign && (foreign->st_uid != status_.uid || os::age_of(*foreign) <= jvm_age)) return false;

  if (find_trigger(tmp_, "/tmp")) remove_stale_trigger(jvm_age);
  const os::Fd created(
      openat(tmp_.get(), trigger_name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!created && errno == EEXIST) return false;
  if (!created) throw Error(fmt::format("cannot create {}: {}", trigger_path(), errno_text()), kNeedsTmp);
  if (struct stat info{}; fstat(created.get(), &info) != 0 || info.st_uid != status_.uid) {
    unlinkat(tmp_.get(), trigger_name_.c_str(), 0);
    throw Error("the file system of the JVM's /tmp does not keep the owners of files", kNeedsTmp);
  }
  return true;
}

void AttachFiles::remove_trigger() const {
  const AsOwner as_owner(status_);
  unlinkat(tmp_.get(), trigger_name_.c_str(), 0);
}

}  // namespace vmscope::hotspot
