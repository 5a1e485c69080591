#pragma once

#include <memory>

#include "machine/call_frame_rule.h"
#include "machine/x86_64/exit_path.h"
#include "model/ids.h"

namespace vmscope::hotspot {

constexpr std::string_view kMountingMethod = "jdk.internal.vm.Continuation.enterSpecial";

/// How a frame came to be at its pc. The same address means different things for the two.
enum class Arrival : uint8_t {
  kReturn,       ///< It made a call, and will go on there.
  kInterrupted,  ///< A sample or a signal caught it before that instruction.
  kAnchored,     ///< Java code left for the JVM or a native method there, with its frame whole.
};

/// Where compiled code keeps an object whose monitor it has entered.
struct MonitorPlace {
  enum class Kind : uint8_t {
    kFrame,         ///< At `value` bytes from the frame's sp.
    kFramePointer,  ///< The one register that lasts through a call.
    kConstant,      ///< At the address `value`.
    kUnknown,       ///< In another register, or the JIT has done away with the object.
  };

  uint64_t value = 0;
  uint32_t frame = 0;  ///< In the inline chain, innermost first.
  Kind kind{};
  bool is_narrow = false;
  bool is_eliminated = false;
};

/// Everything about one pc that does not depend on the stack: its frames, and how to find the caller.
struct Site {
  enum class Rule : uint8_t {
    kFixedFrame,    ///< Compiled code whose whole frame, and nothing else, is on the stack.
    kDeoptimized,   ///< The frame's real pc is at `frame_size` from its sp.
    kInterpreted,   ///< The frame pointer leads to the method and the caller.
    kEntering,      ///< The interpreter's method entry, which has the method in a register. Uses `path`.
    kCallStub,      ///< C++ has called Java.
    kDeoptimizing,  ///< A call from the stub that replaces a compiled frame with interpreter frames.
    kMounting,      ///< As kFixedFrame. The frames above it are a virtual thread's.
    kContinuation,  ///< A virtual thread's older frames are in the heap.
    kTables,        ///< Native code that `tables` covers.
    kPath,          ///< Follow `path`. If that fails and `frame_size` is not 0, as kFixedFrame.
  };

  Rule rule = Rule::kPath;
  /// Java code can return here, so no guess is involved in getting here from a Java frame.
  bool calls_java : 1 = false;
  bool is_java : 1 = false;
  /// Native code other than the JVM, its launcher and libc.
  bool is_foreign : 1 = false;
  /// The jump that ends `path` passes the caller's sp in a register, as the interpreter expects.
  bool jumps_to_interpreter : 1 = false;
  /// `path` may end in a jump or return to an exception handler instead of the return address.
  bool throws : 1 = false;
  /// If `path` fails, that is because a virtual thread's frames are being moved.
  bool moves_continuation : 1 = false;
  int32_t frame_size = 0;
  // These are for Sites.
  uint32_t region = 0;
  mutable uint32_t last_caller_valid_in = 0;
  mutable uint64_t last_caller_pc = 0;
  mutable const Site* last_caller = nullptr;

  boost::container::small_vector<model::FrameId, 4> frames;  ///< Innermost first.
  std::unique_ptr<std::vector<MonitorPlace>> monitors;       ///< The newest first; null if there is none.
  std::unique_ptr<machine::ExitPath> path;
  std::unique_ptr<machine::CallFrameRule> tables;
};

}  // namespace vmscope::hotspot
