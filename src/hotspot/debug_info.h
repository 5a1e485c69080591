#pragma once

#include "hotspot/code_cache.h"
#include "hotspot/site.h"

namespace vmscope::hotspot {

/// A position in a method, within compiled code.
struct Scope {
  uint64_t method = 0;
  int32_t bci = 0;        ///< -1 at the entry of a synchronized method, and in some prologues.
  uint32_t monitors = 0;  ///< Where its list of them is among the scopes; 0 if it has none.
};
/// Innermost first; the last is the compiled method itself.
using InlineChain = boost::container::small_vector<Scope, 8>;

/// All of a compiled method's inline chains, merged.
struct InlineTree {
  /// As in model::Compilation::Scope.
  struct Node {
    uint64_t method = 0;
    uint32_t caller = 0;
    int32_t bci = 0;
  };
  /// As in model::MachineCode::Position.
  struct Position {
    uint32_t end = 0;
    uint32_t node = 0;
    int32_t bci = 0;
  };

  std::vector<Node> nodes;
  std::vector<Position> positions;
};

/// The JIT's map from a compiled method's addresses to inline chains.
///
/// It has a `PcDesc` for each call's return address and each safepoint poll. Code that was compiled with
/// DebugNonSafepoints also has one wherever a run of instructions from the same bytecode ends.
class DebugInfo {
 public:
  struct Layout {
    explicit Layout(const VmStructs& structs);
    uint64_t pc_desc_size, pc_offset, scope_offset;
    int64_t narrow_reference;  ///< The type of a location that has one.
  };

  /// Copies the tables. If they cannot be read, it has no entries.
  DebugInfo(const Vm& vm, const Layout& layout, const CodeBlob& blob);

  bool has_entry_at(uint64_t address) const;
  /// The chain of the entry that is exactly at `address`. Empty if there is none or it is damaged.
  InlineChain chain_at(uint64_t address) const;
  /// The chain of the first entry after `address`, which describes the instructions before it.
  InlineChain chain_after(uint64_t address) const;
  /// Has `chain_after` pass over that entry.
  void distrust(size_t entry) { entries_[entry].is_stale = true; }
  /// The monitors that a chain's methods hold or are entering, the newest first.
  std::vector<MonitorPlace> monitors_of(const InlineChain& chain) const;
  /// Nothing if the tables could not be read, or are not yet or no longer those of `method`.
  std::optional<InlineTree> inline_tree(uint64_t method) const;

 private:
  struct Entry {
    uint32_t code_offset;
    uint32_t scope;
    bool is_stale = false;
  };

  const Entry* first_from(uint64_t address) const;
  InlineChain decode(uint32_t scope) const;

  uint64_t code_begin_, objects_;
  uint32_t bias_;
  int64_t narrow_reference_;
  std::vector<Entry> entries_;
  std::vector<std::byte> tables_;  // The metadata, then the scopes.
  size_t metadata_size_ = 0;
  bool is_whole_ = false;
};

}  // namespace vmscope::hotspot
