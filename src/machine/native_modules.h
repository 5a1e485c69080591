#pragma once

#include <map>
#include <memory>

#include "machine/elf_image.h"
#include "os/fingerprint.h"

namespace vmscope::machine {

/// One executable mapping of a process, and the file behind it.
struct NativeModule {
  os::Mapping mapping;
  std::unique_ptr<ElfImage> image;  ///< Null for anonymous memory, and for a file that is out of reach.
  uint64_t bias = 0;
  os::Fingerprint fingerprint;  ///< Holds until the library is unloaded.
};

/// Finds the library that holds an address.
class NativeModules {
 public:
  NativeModules(const os::Process& process, const os::RemoteMemory& memory)
      : process_(process), memory_(memory) {}

  /// Nothing if no executable memory is there. An unknown address has the list of mappings read again, but
  /// rarely enough that rubbish addresses in a process with many mappings cost little.
  std::optional<NativeModule> load(uint64_t address);

 private:
  const os::Mapping* find_mapping(uint64_t address) const;

  os::Process process_;
  const os::RemoteMemory& memory_;
  std::map<uint64_t, os::Mapping> by_end_;
  Nanos next_refresh_{};
};

}  // namespace vmscope::machine
