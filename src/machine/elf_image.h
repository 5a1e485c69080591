#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "machine/call_frame_rule.h"
#include "os/process.h"

struct Elf;

namespace vmscope::machine {

/// The symbols and unwind tables of a program or library. Addresses are the file's virtual addresses.
class ElfImage {
 public:
  /// Both give null for anything but ELF. A file is read, never mapped: its owner could truncate it.
  static std::unique_ptr<ElfImage> open(os::Fd file);
  static std::unique_ptr<ElfImage> from_bytes(std::vector<std::byte> bytes);
  ~ElfImage();

  /// What the loader added to the file's addresses, given one of its mappings.
  std::optional<uint64_t> load_bias(const os::Mapping& mapping) const;

  std::optional<uint64_t> exported_address(std::string_view symbol) const;
  std::optional<uint64_t> local_address(std::string_view symbol) const;

  /// The name of the function around `address`; empty if no symbol covers it. A stripped file's symbols
  /// are looked for by build id under /usr/lib/debug, in `owner`'s file system and then in ours.
  std::string function_at(uint64_t address, const os::Process& owner);

  std::optional<CallFrameRule> rule_at(uint64_t address);

 private:
  struct Function {
    uint64_t address;
    uint64_t size;
    const char* symbol;
  };

  ElfImage() = default;
  template <typename Visit>
  bool for_each_symbol(uint32_t section_type, Visit visit) const;
  std::optional<uint64_t> address_in(uint32_t section_type, std::string_view symbol) const;
  std::unique_ptr<ElfImage> open_debug_file(const os::Process& owner) const;
  void index_functions(const os::Process& owner);

  os::Fd file_;
  std::vector<std::byte> bytes_;
  Elf* elf_ = nullptr;
  std::optional<Dwarf_CFI_s*> tables_;
  std::unique_ptr<ElfImage> debug_file_;
  std::optional<std::vector<Function>> functions_;
};

}  // namespace vmscope::machine
