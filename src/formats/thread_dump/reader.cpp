#include "formats/thread_dump/reader.h"

#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "formats/thread_dump/builder.h"
#include "formats/thread_dump/footer.h"
#include "formats/thread_dump/json_reader.h"
#include "formats/thread_dump/log_lines.h"
#include "formats/thread_dump/syntax.h"
#include "model/jstack_words.h"

namespace vmscope::formats {
namespace thread_dump {
namespace {

using model::LockUse;
using Locks = model::ThreadDump::Locks;
namespace jstack = model::jstack;

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kMostLinesAfterDate = 5;

/// Reads the formats that are made of lines. It passes over every line that it does not know.
class LineReader {
 public:
  explicit LineReader(Builder& builder) : builder_(builder) {}

  void read(std::string_view text) {
    while (!text.empty()) {
      const size_t end = text.find('\n');
      ++line_number_;
      is_unterminated_ = end == kNowhere;
      read_line(text.substr(0, end));
      text.remove_prefix(is_unterminated_ ? text.size() : end + 1);
    }
    end_dump();
  }

 private:
  /// Where in a thread's entry the reader is.
  enum class Part : uint8_t {
    kNone,
    kStack,
    kAfterBlank,   ///< The stack has ended, unless the text is double-spaced.
    kInterrupted,  ///< By an exception's stack trace, whose frames look the same.
    kAfterStack,
    kSynchronizers,
  };

  struct Dump {
    bool has_title = false;
    bool has_all_threads = false;
    bool has_few_owners = false;        ///< vmscope wrote it, and has listed every owner that it knew.
    bool prefix_is_on_threads = false;  ///< A logger may put it on the first line only.
    Header::Style style{};
    size_t last_line = 0;
    Part part{};
    size_t entry = 0;  ///< The thread of the last header: not the virtual thread that it carries.
    boost::unordered_flat_set<uint64_t> java_ids;
    Footer footer;
  };

  void read_line(std::string_view raw) {
    std::string_view line = raw;
    const bool has_prefix = prefix_.take_from(line);
    if (has_prefix || !dump_.prefix_is_on_threads) {
      const std::string_view content = trimmed(line);
      const bool is_detail = dump_.part != Part::kNone && read_detail(content);
      if (is_detail) name_lines_.clear();
      if (is_detail || read_header(line, content)) {
        dump_.prefix_is_on_threads |= has_prefix;
        dump_.last_line = line_number_;
        return;
      }
      read_other(content);
    }
    read_date_or_title(raw);
  }

  bool read_detail(std::string_view line) {
    const bool in_stack = dump_.part == Part::kStack || dump_.part == Part::kAfterBlank;
    if (line.ends_with(')') && (take(line, "at ") || is_bare_frame(line))) {
      if (!in_stack) return false;
      builder_.add_frame(line);
      dump_.part = Part::kStack;
    } else if (take(line, "- ")) {
      return read_lock(trimmed(line));
    } else if (take(line, jstack::kState)) {
      if (in_stack && !is_unterminated_) builder_.set_state(line);
    } else if (line == jstack::kSynchronizers || take(line, "Locked synchronizers:") ||
               take(line, "Number of locked synchronizers")) {
      if (!dump_.has_few_owners) builder_.dump().locks = Locks::kAll;
      dump_.part = Part::kSynchronizers;
    } else if (take(line, jstack::kCarrying)) {
      const auto id = leading_number(line);
      if (id && builder_.thread().java_id && !is_unterminated_)
        builder_.mount(*builder_.thread().java_id, *id);
    } else if (take(line, "Mounted virtual thread ")) {
      builder_.begin_thread(
          {.java_id = leading_number(line.substr(line.rfind('#') + 1)), .is_virtual = true});
      builder_.set_state(Builder::kStateFromStack);
    } else {
      return false;
    }
    return true;
  }

  /// JDK 21's `Thread.dump_to_file` has no `at`.
  bool is_bare_frame(std::string_view line) const {
    return dump_.style == Header::Style::kDumpToFile && line.find(' ') > line.find('(');
  }

  bool read_lock(std::string_view text) {
    // Half an address is another address.
    if (is_unterminated_ && !text.ends_with(')')) return true;
    auto use = parse_lock(text);
    if (!use) return text == "None";
    if (dump_.part == Part::kSynchronizers) {
      use->kind = LockUse::Kind::kOwned;
      builder_.dump().threads[dump_.entry].locks.push_back(std::move(*use));
      return true;
    }
    if (use->kind == LockUse::Kind::kOwned || dump_.part == Part::kAfterStack) return false;
    use->frame = std::max<size_t>(builder_.frame_count(), 1) - 1;
    builder_.thread().locks.push_back(std::move(*use));
    return true;
  }

  bool read_header(std::string_view line, std::string_view content) {
    auto header = parse_header(content);
    auto name = header ? name_lines_.end(line, header->quoted_name) : std::nullopt;
    if (!name) {
      name_lines_.offer(line);
      return false;
    }
    header->thread.name = std::move(*name);
    if (is_unterminated_) header->thread.os_id.reset();
    begin_thread(*header);
    return true;
  }

  void begin_thread(Header& header) {
    // Without titles, only a thread that comes again tells of the next dump.
    const auto id = header.thread.java_id;
    dump_.has_all_threads |= id && dump_.java_ids.contains(*id);
    if (dump_.has_all_threads) end_dump();
    if (id && !dump_.has_title) dump_.java_ids.insert(*id);
    model::ThreadDump& dump = builder_.dump();
    const bool is_from_file = header.style == Header::Style::kDumpToFile;
    if (!dump_.has_title && dump.threads.empty()) dump.locks = is_from_file ? Locks::kNone : Locks::kMonitors;
    if (is_from_file) dump.is_atomic = false;
    if (is_from_file && !header.state.empty()) dump.locks = Locks::kMonitors;
    dump_.style = header.style;
    dump_.part = Part::kStack;
    dump_.entry = dump.threads.size();
    builder_.begin_thread(std::move(header.thread));
    builder_.set_state(header.state);
  }

  void read_other(std::string_view line) {
    if (line.starts_with(jstack::kEnd) || line == "<EndOfDump>" || line.starts_with("Found one Java-level")) {
      dump_.has_all_threads = true;
      dump_.part = Part::kNone;
    } else if (dump_.has_all_threads) {
      if (!dump_.has_few_owners) dump_.footer.read(line);
    } else if (line == jstack::kFewOwners) {
      dump_.has_few_owners = true;
    } else if (line == jstack::kNotAtomic) {
      builder_.dump().is_atomic = false;
    } else if (line == jstack::kNoLocks) {
      builder_.dump().locks = Locks::kNone;
    } else if (dump_.part == Part::kAfterBlank && !line.empty()) {
      dump_.part = Part::kAfterStack;
    } else if (dump_.part == Part::kStack && line.empty()) {
      if (!is_unterminated_) dump_.part = Part::kAfterBlank;
    } else if (dump_.part == Part::kStack && starts_exception(line)) {
      if (builder_.thread().is_java) builder_.mark_incomplete();
      dump_.part = Part::kInterrupted;
    }
  }

  void read_date_or_title(std::string_view line) {
    constexpr size_t kDateSize = std::string_view("2024-05-01 12:00:00").size();
    if (const size_t title = line.find(jstack::kTitle);
        title != kNowhere && !trimmed(line).starts_with('"')) {
      end_dump();
      prefix_ = LinePrefix(line.substr(0, title));
      dump_.has_title = true;
      name_lines_.clear();
      const std::string_view runtime = trimmed(line.substr(title + jstack::kTitle.size()));
      builder_.set_runtime(runtime.substr(0, runtime.rfind(':')));
      builder_.dump().locks = Locks::kMonitors;
      if (line_number_ - date_line_ <= kMostLinesAfterDate) builder_.dump().time = parse_time(date_);
    } else if (line = trimmed(line); line.size() >= kDateSize && line[line.size() - 3] == ':' &&
                                     line[line.size() - kDateSize + 4] == '-') {
      date_ = line.substr(line.size() - kDateSize);
      date_line_ = line_number_;
    }
  }

  void end_dump() {
    // Only HotSpot's own format always has a last line.
    const bool lacks_end = dump_.style == Header::Style::kHotSpot && dump_.has_title;
    const bool ends_in_line = is_unterminated_ && dump_.last_line + 1 == line_number_;
    if (!dump_.has_all_threads && (lacks_end || ends_in_line) && !builder_.dump().threads.empty()) {
      builder_.note(fmt::format("A dump is cut off: it ends on line {}, at thread \"{}\".", dump_.last_line,
                                builder_.thread().name));
      if (dump_.part == Part::kStack && builder_.thread().is_java) builder_.mark_incomplete();
    }
    if (!dump_.footer.add_owners(builder_.dump()))
      builder_.note(
          "The JVM reports a deadlock whose threads its names do not identify. Use `jstack -l PID`.");
    builder_.end_dump();
    dump_ = {};
  }

  Builder& builder_;
  size_t line_number_ = 0;
  bool is_unterminated_ = false;
  LinePrefix prefix_;
  std::string_view date_;
  size_t date_line_ = 0;
  NameLines name_lines_;
  Dump dump_;
};

}  // namespace
}  // namespace thread_dump

size_t read_thread_dumps(std::string_view text, model::Profile& profile) {
  thread_dump::Builder builder(profile);
  thread_dump::read_json_dumps(text, builder);
  if (const size_t count = builder.finish(); count > 0) return count;
  thread_dump::LineReader(builder).read(text);
  return builder.finish();
}

}  // namespace vmscope::formats
