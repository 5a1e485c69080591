#pragma once

#include "hotspot/code_cache.h"

namespace vmscope::hotspot {

/// The template interpreter's code, and where in it the frame pointer is that of the running method.
class Interpreter {
 public:
  enum class Phase {
    kInFrame,
    kEntering,  ///< In a method's entry, before it has a frame. Some entries never build one.
    kLeaving,   ///< The frame is gone, and a jump to the caller or to compiled code follows.
  };
  struct Position {
    Phase phase;
    AddressRange codelet;
  };

  explicit Interpreter(const Vm& vm);

  /// For an address within the interpreter's blob.
  std::optional<Position> position_of(uint64_t address);

 private:
  struct Codelet {
    AddressRange code;
    uint64_t description = 0;
    /// Found by decoding the codelet when it is first needed.
    std::optional<std::vector<std::pair<AddressRange, Phase>>> frameless;
  };

  void read_codelets();
  void find_frameless_parts(Codelet& codelet) const;

  const Vm& vm_;
  Field queue_, buffer_, queue_end_, size_, description_;
  uint64_t header_size_;
  std::vector<Codelet> codelets_;
};

}  // namespace vmscope::hotspot
