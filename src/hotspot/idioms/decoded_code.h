#pragma once

#include "hotspot/idioms/disassembly.h"
#include "hotspot/idioms/routines.h"
#include "machine/x86_64/definitions.h"
#include "model/code_map.h"

namespace vmscope::hotspot {

/// One compilation's instructions, with the flow of control and of values between them.
class DecodedCode {
 public:
  /// An instruction, by its place in address order.
  using Index = machine::FlowGraph::Node;
  using Mark = model::MachineCode::Mark;
  static constexpr Index kNone = machine::FlowGraph::kNone;

  struct JumpTable {
    uint64_t address = 0;
    Index jump = kNone;
    std::vector<Index> targets;
  };

  /// The first three must outlive it. `sampled` has offsets at which a thread was found.
  DecodedCode(const model::JitSetup& setup, const model::Compilation& compilation,
              const model::MachineCode& machine_code, const std::vector<uint32_t>& sampled);

  const model::JitSetup& setup() const { return setup_; }
  const model::Compilation& compilation() const { return compilation_; }
  const model::MachineCode& machine_code() const { return machine_code_; }
  const std::vector<EmbeddedData>& data() const { return disassembly_.data; }
  const std::vector<JumpTable>& jump_tables() const { return jump_tables_; }
  const machine::FlowGraph& graph() const { return graph_; }

  Index size() const { return static_cast<Index>(disassembly_.operations.size()); }
  /// For kNone, or any other index past the end, an operation that matches no pattern.
  const machine::Operation& operator[](Index at) const;
  uint32_t offset(Index at) const { return disassembly_.offsets[at]; }
  /// The first instruction that begins at `offset` or later; `size()` if there is none.
  Index first_from(uint64_t offset) const;

  /// Where a call begins that needs no inline cache, or where the interpreter enters OSR code.
  Index entry() const;

  /// Where its direct jump or branch leads, if that is within this code.
  Index target(Index at) const { return links_[at].target; }
  /// Whether it is a jump that the JVM has written over another instruction.
  bool is_overwritten(Index at) const;
  /// The mark that names what it refers to. A call or jump through a register has that of the register's
  /// load.
  const Mark* reference(Index at) const;
  /// False for kNone.
  bool has_mark(Index at, Mark::Kind kind) const { return at < size() && has_bit(links_[at].marks, kind); }
  /// What it calls or jumps to.
  Routine routine(Index at) const { return links_[at].routine; }

  /// The definitions of its inputs. For kNone they are all kNone.
  const machine::Definitions::Inputs& inputs(Index at) const;
  /// `definition`, or if that only copies a register, the instruction that made the value.
  Index maker(Index definition) const;
  /// The 8 bytes of the constants at `address`.
  std::optional<uint64_t> constant_word(uint64_t address) const;

 private:
  struct Links {
    Index target = kNone;
    uint32_t marks = 0;  ///< A bit for each kind.
    const Mark* reference = nullptr;
    Routine routine = Routine::kNone;
  };

  static bool has_bit(uint32_t marks, Mark::Kind kind) {
    return ((marks >> static_cast<int>(kind)) & 1) != 0;
  }
  Index at_address(uint64_t address) const;
  void link();
  void find_jump_tables(std::vector<machine::FlowGraph::Edge>& edges);
  std::vector<machine::FlowGraph::Edge> direct_edges() const;

  const model::JitSetup& setup_;
  const model::Compilation& compilation_;
  const model::MachineCode& machine_code_;
  Disassembly disassembly_;
  std::vector<Links> links_;
  std::vector<JumpTable> jump_tables_;
  machine::FlowGraph graph_;
  machine::Definitions definitions_;
};

}  // namespace vmscope::hotspot
