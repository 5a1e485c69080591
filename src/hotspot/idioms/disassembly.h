#pragma once

#include <vector>

#include "machine/x86_64/operation.h"
#include "model/machine_code.h"

namespace vmscope::hotspot {

/// Bytes among a compilation's instructions that are none.
struct EmbeddedData {
  enum class Kind : uint8_t { kPadding, kPatchRecord, kRemains, kUnknown };

  uint32_t offset = 0;
  uint32_t size = 0;
  Kind kind{};
};

/// Each byte of a compilation is in one instruction or in one piece of data. All lists are in address order.
struct Disassembly {
  std::vector<machine::Operation> operations;
  std::vector<uint32_t> offsets;  ///< Of each operation.
  std::vector<EmbeddedData> data;
  /// Offsets of the jumps that the JVM has written over other instructions.
  std::vector<uint32_t> overwritten;
};

/// `start` is the address of the code, and `sampled` has offsets at which a thread was found.
Disassembly disassemble(const model::MachineCode& code, uint64_t start, const std::vector<uint32_t>& sampled);

}  // namespace vmscope::hotspot
