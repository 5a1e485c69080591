#pragma once

#include <memory>

#include "hotspot/discovery.h"
#include "hotspot/vm_structs.h"

namespace vmscope::hotspot {

/// A running JVM's memory, and the description of it. The VM may still be starting.
class Vm {
 public:
  /// Throws Error if the memory may not be read or its layout is not understood.
  /// `from_agent` is the /proc/PID/mem that an agent in the JVM has opened for us, or failed to.
  explicit Vm(const Jvm& jvm, std::optional<os::Fd> from_agent = {});

  const os::Process& process() const { return process_; }
  const os::RemoteMemory& memory() const { return memory_; }
  const VmStructs& structs() const { return structs_; }
  /// The address of a variable of HotSpot's that VMStructs lacks; nothing if libjvm is stripped.
  std::optional<uint64_t> local_symbol(std::string_view mangled_name) const;
  /// The file name of the library that holds HotSpot.
  const std::string& library() const { return library_; }

  /// A field of the object at `address`, or a static field. 0 if it cannot be read.
  uint64_t read(uint64_t address, Field field) const;
  uint64_t read(Field static_field) const { return read(0, static_field); }

  /// Nothing if this JVM has no such boolean -XX flag.
  std::optional<bool> flag(std::string_view name) const;
  /// The lowest 32 bits of a whole-number -XX flag; nothing if this JVM has none of that name.
  std::optional<uint32_t> number_flag(std::string_view name) const;
  /// The address of any -XX flag's value.
  std::optional<uint64_t> flag_address(std::string_view name) const;

  /// `21.0.10+7`; empty until the VM has set it.
  std::string release() const;
  /// 8, 11, 17 and so on; 0 until the VM has set it. Only for what no field's presence tells.
  int feature_version() const;

 private:
  VmStructs read_structs(const Jvm& jvm, bool may_be_loading);

  os::Process process_;
  os::RemoteMemory memory_;
  std::string library_;
  std::unique_ptr<machine::ElfImage> image_;
  uint64_t bias_ = 0;
  VmStructs structs_;
  mutable boost::unordered_flat_map<std::string, uint64_t> flags_;
  mutable int feature_version_ = 0;
};

}  // namespace vmscope::hotspot
