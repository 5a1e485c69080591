#include "machine/native_modules.h"

#include <elf.h>

namespace vmscope::machine {

const os::Mapping* NativeModules::find_mapping(uint64_t address) const {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.start <= address ? &found->second : nullptr;
}

std::optional<NativeModule> NativeModules::load(uint64_t address) {
  const auto refresh = [&] {
    const Nanos start = os::now();
    by_end_.clear();
    for (os::Mapping& mapping : process_.mappings().value_or(std::vector<os::Mapping>())) {
      if (mapping.executable) by_end_.emplace(mapping.end, std::move(mapping));
    }
    // Only a search that was in vain delays the next one.
    if (find_mapping(address) == nullptr) next_refresh_ = start + 200 * (os::now() - start);
  };
  // A mapping that has not been used yet may have been replaced since the list was read.
  if (find_mapping(address) != nullptr || (os::now() >= next_refresh_ && memory_.read<char>(address)))
    refresh();
  const os::Mapping* mapping = find_mapping(address);
  if (mapping == nullptr) return std::nullopt;

  NativeModule module{.mapping = *mapping};
  if (mapping->path == "[vdso]") {
    std::vector<std::byte> bytes(mapping->end - mapping->start);
    if (memory_.read(mapping->start, bytes)) module.image = ElfImage::from_bytes(std::move(bytes));
  } else if (mapping->inode != 0) {
    module.image = ElfImage::open(process_.open_mapped_file(*mapping));
  }
  const auto bias = module.image ? module.image->load_bias(*mapping) : std::nullopt;
  if (!bias) module.image.reset();
  module.bias = bias.value_or(0);

  // Where the section table is tells two libraries apart better than their first instructions do.
  const uint64_t telling_word =
      module.bias != 0 ? module.bias + offsetof(Elf64_Ehdr, e_shoff) : mapping->start;
  if (const auto value = memory_.read(telling_word)) module.fingerprint.add(telling_word, *value);
  return module;
}

}  // namespace vmscope::machine
