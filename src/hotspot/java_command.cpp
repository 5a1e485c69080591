#include "hotspot/java_command.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string_view>

#include "hotspot/perf_data.h"

namespace vmscope::hotspot {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxArgumentFileSize = 4 << 20;
/// Bounds the work that a hostile command line can cause.
constexpr int kMaxArgumentFiles = 16;
constexpr std::string_view kSpace = " \t\f\r\n";
constexpr std::string_view kLineEnd = "\r\n";

constexpr auto kOptionsWithValue = std::to_array<std::string_view>(
    {"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--add-modules",
     "--limit-modules", "--add-exports", "--add-opens", "--add-reads", "--patch-module",
     "--enable-native-access", "--enable-final-field-mutation", "-d", "--describe-module", "--source"});

std::string file_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

/// A class or module as it is, and a jar or source file without its folder.
std::string shorten(const std::string& program, bool is_file) {
  return is_file || program.ends_with(".jar") || program.ends_with(".java") ? file_name(program) : program;
}

void skip_to(std::string_view& text, size_t position) {
  text.remove_prefix(std::min(position, text.size()));
}

char take(std::string_view& text) {
  const char next = text.front();
  text.remove_prefix(1);
  return next;
}

/// Moves quoted text to `word`. The quote ends with the line at the latest, unless a backslash continues it.
void take_quoted(std::string_view& text, char quote, std::string& word) {
  while (!text.empty() && kLineEnd.find(text.front()) == std::string_view::npos) {
    const char next = take(text);
    if (next == quote) return;
    if (next != '\\' || text.empty()) {
      word += next;
    } else if (kLineEnd.find(text.front()) != std::string_view::npos) {
      skip_to(text, text.find_first_not_of(kSpace));
    } else {
      const char escaped = take(text);
      const size_t control = std::string_view("tfrn").find(escaped);
      word += control == std::string_view::npos ? escaped : "\t\f\r\n"[control];
    }
  }
}

/// Splits an @argfile as the launcher does.
std::deque<std::string> split_argument_file(std::string_view text) {
  std::deque<std::string> words;
  std::optional<std::string> word;
  while (!text.empty()) {
    const char next = take(text);
    if (next == '#') {
      word.reset();  // A comment takes with it the word in which it starts.
      skip_to(text, text.find_first_of(kLineEnd));
    } else if (kSpace.find(next) != std::string_view::npos) {
      if (word) words.push_back(*word);
      word.reset();
    } else {
      if (!word) word.emplace();
      if (next == '"' || next == '\'') {
        take_quoted(text, next, *word);
      } else {
        *word += next;
      }
    }
  }
  if (word) words.push_back(*word);
  return words;
}

/// The launcher's arguments, one by one, with @argfiles expanded.
class Arguments {
 public:
  Arguments(const std::vector<std::string>& given, const ArgumentFileReader& read)
      : given_(given.begin(), given.end()), read_(read) {}

  std::optional<std::string> next() {
    while (from_file_.empty() && expand_ && !given_.empty() && given_.front().starts_with('@')) {
      std::string path = pop(given_).substr(1);
      if (path.starts_with('@')) return path;
      const auto content = ++file_count_ <= kMaxArgumentFiles ? read_(path) : std::nullopt;
      if (content) {
        from_file_ = split_argument_file(*content);
      } else {
        given_.clear();
      }
    }
    if (from_file_.empty() && given_.empty()) return std::nullopt;
    std::string word = pop(from_file_.empty() ? given_ : from_file_);
    if (word == "--disable-@files") expand_ = false;
    return word;
  }

 private:
  static std::string pop(std::deque<std::string>& words) {
    std::string word = std::move(words.front());
    words.pop_front();
    return word;
  }

  std::deque<std::string> given_;
  std::deque<std::string> from_file_;
  const ArgumentFileReader& read_;
  int file_count_ = 0;
  bool expand_ = true;
};

/// Only a file that the process's user may read too, and that has not changed since the launcher read it.
std::optional<std::string> read_argument_file(const os::Process& process, const std::string& path) {
  const os::Fd file = process.open_regular_file(path);
  const auto status = process.status();
  const auto age = process.age();
  struct stat info {};
  if (!status || !age || fstat(file.get(), &info) != 0) return std::nullopt;
  if (status->uid != 0 && info.st_uid != status->uid && (info.st_mode & S_IROTH) == 0) return std::nullopt;
  // The margin is for a script that writes the file and then becomes the JVM.
  if (os::age_of(info) + 200ms < *age) return std::nullopt;
  if (static_cast<size_t>(info.st_size) > kMaxArgumentFileSize) return std::nullopt;
  return os::read_head(file, kMaxArgumentFileSize);
}

/// The launcher's own account: the program, then its arguments, joined by spaces.
std::optional<std::string> published_program(const PerfData& counters) {
  const std::string command = counters.text("sun.rt.javaCommand").value_or("");
  if (command.empty()) return std::nullopt;
  return shorten(command.substr(0, command.find(' ')), false);
}

}  // namespace

std::optional<std::string> parse_java_program(const std::vector<std::string>& arguments,
                                              const ArgumentFileReader& read_argument_file) {
  constexpr std::string_view kModulePrefix = "--module=";
  Arguments words(arguments, read_argument_file);
  bool is_file = false;
  while (const auto word = words.next()) {
    if (!word->starts_with('-')) return shorten(*word, is_file);
    if (word->starts_with(kModulePrefix)) return word->substr(kModulePrefix.size());
    if (*word == "-jar" || *word == "--source" || word->starts_with("--source=")) is_file = true;
    if (std::ranges::count(kOptionsWithValue, *word) != 0) words.next();
  }
  return std::nullopt;
}

std::string executable_name(const os::Process& process) {
  // Not argv[0], which a program may have replaced with a title that holds its arguments.
  const std::string name = file_name(process.link_target("exe"));
  return name.empty() ? process.thread_name(process.pid()).value_or("")
                      : name.substr(0, name.rfind(" (deleted)"));
}

std::string program_name(const os::Process& process, const std::vector<os::Mapping>& mappings) {
  std::string launcher = executable_name(process);
  std::vector<std::string> words = process.command_line();
  if (launcher != "java" || words.empty()) return launcher;
  words.erase(words.begin());
  auto program =
      parse_java_program(words, [&](const std::string& path) { return read_argument_file(process, path); });
  if (!program) program = published_program(PerfData::read(process, mappings));
  return program.value_or(launcher);
}

}  // namespace vmscope::hotspot
