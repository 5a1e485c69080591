#pragma once

#include "hotspot/java_heap.h"
#include "hotspot/stub_names.h"
#include "hotspot/unwinder.h"

namespace vmscope::hotspot {

/// Says what the addresses in compiled code stand for. The offsets of the marks are left at 0.
class OperandNames {
 public:
  using Mark = model::MachineCode::Mark;

  OperandNames(const Vm& vm, const JavaHeap& heap, CodeCache& code_cache, Unwinder& unwinder,
               const model::Frames& frames, std::string_view collector);

  /// For the address of a class, a method or a method's profile.
  std::optional<Mark> metadata(uint64_t address);
  /// An object is named by its class alone: its content may be a secret.
  Mark object(uint64_t address) const;
  Mark java_call(uint64_t destination, bool has_inline_cache);
  /// For any number: nothing unless it is the address of a stub, a native function or the card table.
  std::optional<Mark> routine_or_table(uint64_t address);

 private:
  std::string method_name(uint64_t method);
  uint64_t read_card_table() const;

  const Vm& vm_;
  const JavaHeap& heap_;
  CodeCache& code_cache_;
  Unwinder& unwinder_;
  const model::Frames& frames_;

  StubNames stub_names_;
  Field profile_, profiled_method_;

  uint64_t card_table_ = 0;
  bool objects_move_concurrently_;
  boost::unordered_flat_map<uint64_t, std::string> routines_;
};

}  // namespace vmscope::hotspot
