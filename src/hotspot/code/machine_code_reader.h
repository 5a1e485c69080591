#pragma once

#include "hotspot/code/bytecodes.h"
#include "hotspot/code/operand_names.h"
#include "hotspot/code/relocations.h"
#include "machine/x86_64/instruction.h"

namespace vmscope::hotspot {

/// Copies a compiled method's bytes, and names what they refer to.
class MachineCodeReader {
 public:
  MachineCodeReader(const Vm& vm, const JavaHeap& heap, Methods& methods, OperandNames& names);

  /// Nothing if it could not be read. The caller must check that the blob has not been freed meanwhile.
  std::optional<model::MachineCode> read(const CodeBlob& blob, const InlineTree& tree);

 private:
  using Mark = model::MachineCode::Mark;

  template <typename Item>
  std::vector<Item> read_table(AddressRange range) const;
  std::vector<Relocation> read_relocations(const RemoteObject& header) const;
  std::vector<uint32_t> read_null_checks(const RemoteObject& header) const;
  std::vector<Mark> find_marks(const os::CopiedBytes& code, const RemoteObject& header);
  std::optional<Mark> mark_for(const Relocation& relocation, const machine::Embedded& instruction);

  const Vm& vm_;
  const JavaHeap& heap_;
  Methods& methods_;
  OperandNames& names_;
  Bytecodes bytecodes_;

  uint64_t header_size_;
  BlobPlace content_;
  Field verified_entry_, osr_entry_, null_checks_, null_checks_end_;
  /// Up to JDK 22 the tables lie within the blob; later ones keep them apart.
  std::optional<Field> immutable_data_, mutable_data_, relocations_size_;
  std::optional<uint64_t> relocations_range_;
};

}  // namespace vmscope::hotspot
