#include "hotspot/code/inlining_log.h"

#include <boost/algorithm/string/replace.hpp>

#include <charconv>

#include "model/java_names.h"

namespace vmscope::hotspot {
namespace {

constexpr size_t kAbsent = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(" \r") + 1);
}

std::optional<uint32_t> first_number(std::string_view text) {
  text = trimmed(text);
  uint32_t number = 0;
  return std::from_chars(text.begin(), text.end(), number).ec == std::errc() ? std::optional(number)
                                                                             : std::nullopt;
}

/// The `java.lang.String::length` in a line, as frames name it; empty if there is none.
std::string method_in(std::string_view line) {
  const size_t colons = line.find("::");
  if (colons == kAbsent) return {};
  const size_t begin = line.rfind(' ', colons) + 1;
  const std::string holder =
      boost::replace_last_copy(std::string(line.substr(begin, colons - begin)), "/0x", "+0x");
  const std::string_view rest = line.substr(colons + 2);
  return model::class_display_name(holder) + '.' +
         model::from_modified_utf8(rest.substr(0, std::min(rest.find(" ("), rest.find(" @ "))));
}

/// What follows `(30 bytes)`.
std::string_view message_in(std::string_view line) {
  const size_t size_end = line.find(')', line.find(" (", line.find("::")));
  return size_end == kAbsent ? std::string_view() : trimmed(line.substr(size_end + 1));
}

}  // namespace

void InliningLog::add_line(std::string_view line) {
  constexpr size_t kMostThreads = 4096;
  const size_t thread_end = line.find(']');
  if (thread_end == kAbsent || line.find("::") == kAbsent) return;
  const std::string thread(trimmed(line.substr(0, thread_end)));
  line.remove_prefix(thread_end + 1);
  const size_t indent = line.find_first_not_of(' ');
  if (first_number(line)) {
    // Any thread logs the fate of compiled code in the same form, with a message.
    if (!message_in(line).empty()) return;
    if (tasks_.size() > kMostThreads) tasks_.clear();
    begin(tasks_[thread], line);
  } else if (const auto task = tasks_.find(thread); task != tasks_.end()) {
    // Letters before the `@` tell whether the callee is synchronized, has handlers or has monitors.
    if (const size_t at = line.find("@ ", indent); at < line.find("::"))
      add_call(task->second, at, line.substr(at + 1));
  }
}

void InliningLog::begin(Task& task, std::string_view line) const {
  task = {.compile_id = first_number(line).value_or(0), .methods = {method_in(line)}};
  task.is_wanted = task.methods[0].find(wanted_) != kAbsent;
}

void InliningLog::add_call(Task& task, size_t indent, std::string_view line) {
  constexpr size_t kIndentPerLevel = 2;
  constexpr size_t kMostHeld = 100'000;
  if (task.outermost_indent == 0) task.outermost_indent = indent;
  const size_t depth = (indent - task.outermost_indent) / kIndentPerLevel;
  const auto bci = first_number(line);
  if (depth >= task.methods.size() || !bci || task.held.size() > kMostHeld) return;
  task.methods.resize(depth + 1);
  task.methods.push_back(method_in(line));
  task.is_wanted = task.is_wanted || task.methods.back().find(wanted_) != kAbsent;

  constexpr std::string_view kFailure = "failed to inline: ";
  std::string_view message = message_in(line);
  if (message.starts_with(kFailure)) message.remove_prefix(kFailure.size());
  if (!message.empty())
    task.held.push_back(
        {task.compile_id, task.methods[depth], *bci, task.methods.back(), std::string(message)});
  if (!task.is_wanted) return;
  std::ranges::move(task.held, std::back_inserter(out_));
  task.held.clear();
}

}  // namespace vmscope::hotspot
