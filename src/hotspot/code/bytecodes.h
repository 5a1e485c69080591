#pragma once

#include "hotspot/methods.h"

namespace vmscope::hotspot {

/// Reads a method's bytecodes as they were in its class file. HotSpot rewrites them for its interpreter.
class Bytecodes {
 public:
  explicit Bytecodes(const Vm& vm);

  /// The mnemonic, and the class or member that it names: `getfield java.lang.String.value`. Empty if
  /// unknown.
  std::string read_text(const Method& method, int32_t bci) const;
  /// The same, remembered. Only while methods are being described.
  const std::string& text_at(const Method& method, int32_t bci);

 private:
  /// A table in a constant pool's cache. Rewritten bytecodes hold an index into it.
  struct Entries {
    std::optional<Field> array;  ///< Nothing if the entries follow the cache's header.
    uint64_t first = 0;
    uint64_t size = 0;
    uint64_t pool_index = 0;
  };

  Entries entries_of(std::string_view type, std::string_view array) const;

  uint64_t slot(uint64_t pool, uint64_t index) const;
  std::string class_at(uint64_t pool, uint64_t index) const;
  std::string member_at(uint64_t pool, const Entries& entries, uint64_t entry) const;

  const Vm& vm_;
  Symbols symbols_;
  Field cache_, class_name_;
  uint64_t pool_size_;
  bool classes_are_indexed_;
  Entries fields_, methods_;
  boost::unordered_flat_map<std::pair<model::JavaMethodId, int32_t>, std::string> texts_;
};

}  // namespace vmscope::hotspot
