#pragma once

#include "hotspot/debug_info.h"
#include "machine/x86_64/exit_path.h"

namespace vmscope::hotspot {

/// Finds out how much of a compiled method's frame is on the stack at any of its instructions.
class FrameStates {
 public:
  struct State {
    enum class Kind {
      kWhole,    ///< Exactly the frame, as at nearly every instruction.
      kOther,    ///< A frame that is being built, or has something pushed on it.
      kLeaving,  ///< Less than the frame, on the way out.
      kUnknown,
    };
    Kind kind = Kind::kUnknown;
    std::optional<machine::ExitPath> path;  ///< For kOther and kLeaving.
  };

  State at(uint64_t pc, const CodeBlob& blob, const DebugInfo& debug_info, os::PageCache& code);

 private:
  /// By offset in the code: instructions that earlier searches have passed with the frame whole.
  std::vector<bool> whole_;
};

}  // namespace vmscope::hotspot
