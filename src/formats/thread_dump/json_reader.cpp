#include "formats/thread_dump/json_reader.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "formats/thread_dump/syntax.h"

namespace vmscope::formats::thread_dump {
namespace {

using model::LockUse;
using enum LockUse::Kind;

/// Takes one document's values as they are parsed, so that a cut-off one gives what it holds.
class Values final : public nlohmann::json::json_sax_t {
 public:
  explicit Values(Builder& builder) : builder_(builder) {}

  /// How many bytes into the document parsing failed.
  std::optional<size_t> damage() const { return damage_; }

  bool start_object(size_t) override {
    if (!in_thread() && key_is("threads")) {
      thread_depth_ = keys_.size() + 1;
      builder_.begin_thread({});
    }
    keys_.emplace_back();
    return true;
  }

  bool end_object() override {
    if (in_thread() && keys_.size() == thread_depth_ + 1) end_monitors();
    if (keys_.size() == thread_depth_) end_thread();
    keys_.pop_back();
    return true;
  }

  bool key(std::string& name) override {
    keys_.back() = name;
    return true;
  }

  bool string(std::string& value) override {
    if (in_thread()) {
      set_in_thread(value);
    } else if (key_is("time")) {
      builder_.dump().time = parse_time(value);
    } else if (key_is("runtimeVersion")) {
      builder_.set_runtime("Java VM " + value);
    }
    return true;
  }

  bool number_unsigned(uint64_t value) override {
    if (in_thread()) set_in_thread(std::to_string(value));
    return true;
  }

  bool boolean(bool value) override {
    if (in_thread() && key_is("virtual")) builder_.thread().is_virtual = value;
    return true;
  }

  bool null() override {
    if (in_thread() && key_is("locks")) monitors_.push_back({.kind = kEliminated});
    return true;
  }

  bool parse_error(size_t position, const std::string&, const nlohmann::json::exception&) override {
    damage_ = position;
    if (in_thread() && key_is("stack")) builder_.mark_incomplete();
    return false;
  }

  bool start_array(size_t) override { return true; }
  bool end_array() override { return true; }
  bool number_integer(int64_t) override { return true; }
  bool number_float(double, const std::string&) override { return true; }
  bool binary(nlohmann::json::binary_t&) override { return true; }

 private:
  bool in_thread() const { return thread_depth_ != 0; }
  bool key_is(std::string_view name) const { return !keys_.empty() && keys_.back() == name; }

  void set_in_thread(const std::string& value) {
    model::DumpedThread& thread = builder_.thread();
    if (key_is("stack")) return builder_.add_frame(value);
    if (key_is("name")) thread.name = value;
    if (key_is("tid")) thread.java_id = leading_number(value);
    if (key_is("carrier")) carrier_id_ = leading_number(value);
    if (key_is("blockedOn")) thread.locks.push_back(parse_object(kEntering, value));
    if (key_is("waitingOn")) thread.locks.push_back(parse_object(kWaitingOn, value));
    if (key_is("object")) thread.locks.push_back(parse_object(kParkedOn, value));
    if (key_is("locks")) monitors_.push_back(parse_object(kLocked, value));
    if (key_is("depth")) monitor_frame_ = leading_number(value).value_or(0);
    if (key_is("state")) {
      builder_.set_state(value);
      builder_.dump().locks = model::ThreadDump::Locks::kMonitors;  // Both came with JDK 25.
    }
  }

  void end_monitors() {
    for (LockUse& use : monitors_) {
      use.frame = monitor_frame_;
      builder_.thread().locks.push_back(std::move(use));
    }
    monitors_.clear();
    monitor_frame_ = 0;
  }

  void end_thread() {
    model::DumpedThread& thread = builder_.thread();
    std::ranges::stable_sort(thread.locks, {},
                             [](const LockUse& use) { return std::pair(use.frame, use.kind == kLocked); });
    if (carrier_id_ && thread.java_id) builder_.mount(*carrier_id_, *thread.java_id);
    carrier_id_.reset();
    thread_depth_ = 0;
  }

  Builder& builder_;
  std::vector<std::string> keys_;  ///< The latest key of each open object.
  size_t thread_depth_ = 0;
  std::optional<uint64_t> carrier_id_;
  std::vector<LockUse> monitors_;
  uint32_t monitor_frame_ = 0;
  std::optional<size_t> damage_;
};

}  // namespace

void read_json_dumps(std::string_view text, Builder& builder) {
  constexpr std::string_view kRootKey = "\"threadDump\"";
  for (size_t key = 0; (key = text.find(kRootKey, key + 1)) != std::string_view::npos;) {
    const size_t start = text.find_last_not_of(" \t\r\n", key - 1);
    if (start == std::string_view::npos || text[start] != '{') continue;
    Values values(builder);
    builder.dump().is_atomic = false;
    nlohmann::json::sax_parse(text.substr(start), &values, nlohmann::json::input_format_t::json,
                              /*strict=*/false);
    if (values.damage() && !builder.dump().threads.empty()) {
      const std::string_view read = text.substr(0, std::min(start + *values.damage(), text.size()) - 1);
      builder.note(fmt::format("The dump is cut off or damaged: it ends on line {}, at thread \"{}\".",
                               std::ranges::count(read, '\n') + 1, builder.thread().name));
    }
    builder.end_dump();
    if (values.damage()) key = std::max(key, start + *values.damage() - 1);
  }
}

}  // namespace vmscope::formats::thread_dump
