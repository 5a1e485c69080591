#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <string>
#include <string_view>

#include "model/ids.h"

namespace vmscope::model {

/// A method or native function. Overloads share one. The text comes from the target: it may be any bytes.
struct Function {
  std::string name;  ///< `java.util.HashMap.get`, `G1CollectedHeap::collect`
  std::string file;  ///< `HashMap.java`, `libjvm.so`; empty if unknown.

  bool operator==(const Function&) const = default;
};

/// How a frame's code was running. The numbers are stored in recordings.
enum class FrameKind : uint8_t {
  kInterpreted = 0,
  kBaseline = 1,      ///< Compiled quickly: HotSpot's C1.
  kOptimized = 2,     ///< Compiled by the top tier: HotSpot's C2 or Graal.
  kInlined = 3,       ///< Compiled into the nearest caller that is not inlined.
  kNativeMethod = 4,  ///< A method declared `native`, as seen from its language.
  kStub = 5,          ///< Other code that the VM generated.
  kVm = 6,            ///< The VM's own C++.
  kNative = 7,        ///< Any other library.
  kMarker = 8,        ///< Not code: one of the markers below.
};
constexpr FrameKind kLastFrameKind = FrameKind::kMarker;

struct Frame {
  FunctionId function{};
  uint32_t line = 0;  ///< 0 if unknown.
  FrameKind kind{};

  bool operator==(const Frame&) const = default;
};

/// Names of frames that stand for what is missing from a stack.
namespace marker {
/// As the root: unwinding failed before it reached the thread's first frame.
constexpr std::string_view kIncomplete = "[incomplete]";
/// As the root: the snapshot held only the newest part of the stack.
constexpr std::string_view kTruncated = "[truncated]";
/// As the root: a virtual thread whose older frames were in the heap.
constexpr std::string_view kContinuation = "[continuation]";
/// Within a stack: a method whose class was unloaded before it could be named.
constexpr std::string_view kUnknownMethod = "[unknown method]";
}  // namespace marker

/// Every distinct function and frame, each stored once. Ids follow the order of first use.
class Frames {
 public:
  FunctionId intern(const Function& function);
  FrameId intern(const Frame& frame);
  FrameId intern_marker(std::string_view name);

  const Function& operator[](FunctionId id) const { return functions_[id]; }
  const Frame& operator[](FrameId id) const { return frames_[id]; }
  const std::string& name(FrameId id) const { return functions_[frames_[id].function].name; }
  size_t function_count() const { return functions_.size(); }
  size_t frame_count() const { return frames_.size(); }

 private:
  struct Hash {
    size_t operator()(const Function& function) const;
    size_t operator()(const Frame& frame) const;
  };

  Table<FunctionId, Function> functions_;
  Table<FrameId, Frame> frames_;
  boost::unordered_flat_map<Function, FunctionId, Hash> function_ids_;
  boost::unordered_flat_map<Frame, FrameId, Hash> frame_ids_;
};

}  // namespace vmscope::model
