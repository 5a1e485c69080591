#pragma once

#include <map>
#include <string_view>

#include "model/code_map.h"

namespace vmscope::hotspot {

/// Reads what the JIT logs of its inlining, from JDK 11 on.
class InliningLog {
 public:
  /// The arguments of `VM.log` that give these lines.
  static constexpr std::string_view kSelection =
      "what=jit+compilation=debug,jit+inlining=debug decorators=tid";

  /// Keeps the decisions of each compilation that involves a method with `wanted` in its name.
  InliningLog(std::string wanted, std::vector<model::InlineDecision>& out)
      : wanted_(std::move(wanted)), out_(out) {}

  void add_line(std::string_view line);

 private:
  /// What one compiler thread is working on.
  struct Task {
    uint32_t compile_id = 0;
    bool is_wanted = false;
    size_t outermost_indent = 0;
    /// The compiled method, then the latest callee at each depth.
    std::vector<std::string> methods;
    std::vector<model::InlineDecision> held;
  };

  void begin(Task& task, std::string_view line) const;
  void add_call(Task& task, size_t indent, std::string_view line);

  std::string wanted_;
  std::vector<model::InlineDecision>& out_;
  std::map<std::string, Task, std::less<>> tasks_;
};

}  // namespace vmscope::hotspot
