#include "hotspot/vm.h"

#include <fmt/core.h>

#include <thread>

#include "os/error.h"

namespace vmscope::hotspot {

using namespace std::chrono_literals;

Vm::Vm(const Jvm& jvm, std::optional<os::Fd> from_agent)
    : process_(jvm.process),
      memory_(jvm.process.pid(), from_agent ? std::move(*from_agent) : os::Fd()),
      library_(jvm.libjvm.file_name()),
      structs_(read_structs(jvm, !from_agent)) {}

VmStructs Vm::read_structs(const Jvm& jvm, bool may_be_loading) {
  if (!memory_.permitted()) {
    throw Error(fmt::format("the kernel does not let us read the memory of process {}", process_.pid()),
                "Run as root, or as the JVM's user with `sysctl kernel.yama.ptrace_scope=0`.");
  }
  image_ = machine::ElfImage::open(process_.open_mapped_file(jvm.libjvm));
  const auto bias = image_ ? image_->load_bias(jvm.libjvm) : std::nullopt;
  if (!bias) {
    throw Error(fmt::format("cannot read the JVM's {}{}", jvm.libjvm.path,
                            jvm.libjvm.deleted ? ", which was replaced after the JVM started" : ""),
                "Run as root, or restart the JVM.");
  }
  bias_ = *bias;
  // A library that has only just been mapped is still filling in its tables. Once it has a thread, they are
  // whole.
  if (!may_be_loading || process_.age() > 10s) return {memory_, *image_, bias_};
  const Nanos deadline = os::now() + 1s;
  for (bool had_thread = false;; std::this_thread::sleep_for(had_thread ? 0ms : 1ms)) {
    VmStructs structs(memory_, *image_, bias_);
    const auto threads = structs.find("Threads::_number_of_threads");
    const bool has_thread = threads && read(*threads) != 0;
    if ((had_thread && has_thread) || os::now() > deadline || memory_.gone()) return structs;
    had_thread = has_thread;
  }
}

std::optional<uint64_t> Vm::local_symbol(std::string_view mangled_name) const {
  const auto address = image_->local_address(mangled_name);
  return address ? std::optional(bias_ + *address) : std::nullopt;
}

uint64_t Vm::read(uint64_t address, Field field) const {
  uint64_t value = 0;
  return memory_.read(address + field.offset, std::as_writable_bytes(std::span(&value, 1)).first(field.size))
             ? value
             : 0;
}

std::optional<uint64_t> Vm::flag_address(std::string_view name) const {
  if (flags_.empty()) {
    constexpr uint64_t kLargestTable = 1 << 20;
    const uint64_t stride = structs_.size_of({"JVMFlag", "Flag"});
    const uint64_t name_offset = structs_.offset_of({"JVMFlag::_name", "Flag::_name"});
    const uint64_t value_offset = structs_.offset_of({"JVMFlag::_addr", "Flag::_addr"});
    const uint64_t count = read(structs_.field({"JVMFlag::numFlags", "Flag::numFlags"}));
    std::vector<std::byte> table(std::min(count * stride, kLargestTable));
    table.resize(memory_.read_some(read(structs_.field({"JVMFlag::flags", "Flag::flags"})), table));
    const os::CopiedBytes rows{0, table};
    os::PageCache names(memory_, 4096);
    for (uint64_t row = 0; row < table.size(); row += stride) {
      flags_[names.read_string(rows.read(row + name_offset).value_or(0))] =
          rows.read(row + value_offset).value_or(0);
    }
  }
  const auto found = flags_.find(std::string(name));
  return found == flags_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<bool> Vm::flag(std::string_view name) const {
  const auto address = flag_address(name);
  const auto value = address ? memory_.read<uint8_t>(*address) : std::nullopt;
  return value ? std::optional(*value != 0) : std::nullopt;
}

std::optional<uint32_t> Vm::number_flag(std::string_view name) const {
  const auto address = flag_address(name);
  return address ? memory_.read<uint32_t>(*address) : std::nullopt;
}

std::string Vm::release() const {
  return memory_.read_string(read(structs_.field({"Abstract_VM_Version::_s_vm_release"})));
}

int Vm::feature_version() const {
  // Up to JDK 8, HotSpot had version numbers of its own: 8 is HotSpot 25.
  if (feature_version_ == 0 && !structs_.find("Abstract_VM_Version::_vm_security_version"))
    feature_version_ = 8;
  if (feature_version_ == 0)
    feature_version_ = static_cast<int>(read(structs_.field({"Abstract_VM_Version::_vm_major_version"})));
  return feature_version_;
}

}  // namespace vmscope::hotspot
