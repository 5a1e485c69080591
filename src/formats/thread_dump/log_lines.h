#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Telling a dump's lines from the log around them.
namespace vmscope::formats::thread_dump {

std::string_view trimmed(std::string_view line);

/// Whether a trimmed line is the one above an exception's frames.
bool starts_exception(std::string_view line);

/// What a log puts before each line of a dump: a time, a level, a container's name.
class LinePrefix {
 public:
  explicit LinePrefix(std::string_view example = {}) : example_(example) {}

  /// Removes a prefix that is like the example. Numbers may differ, unless they are part of a name (`web-1`).
  bool take_from(std::string_view& line) const;

 private:
  std::string_view example_;
};

/// Joins the lines of a thread's name. A log's own line may start with a quote too, but closes it again.
class NameLines {
 public:
  /// Keeps a view of a line that is not otherwise understood, if it may belong to a name.
  void offer(std::string_view line);
  /// The name that ends with `quoted_end`, which lies within `line`. Nothing if no quote has opened it.
  std::optional<std::string> end(std::string_view line, std::string_view quoted_end);
  void clear() {
    lines_.clear();
    quotes_ = 0;
  }

 private:
  bool has_open_quote() const { return quotes_ % 2 == 1; }

  std::vector<std::string_view> lines_;
  size_t quotes_ = 0;
};

}  // namespace vmscope::formats::thread_dump
