#include "machine/elf_image.h"

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>

#include <algorithm>
#include <cstring>

#include "machine/demangle.h"

namespace vmscope::machine {

std::unique_ptr<ElfImage> ElfImage::open(os::Fd file) {
  std::unique_ptr<ElfImage> image(new ElfImage);
  image->file_ = std::move(file);
  elf_version(EV_CURRENT);
  image->elf_ = elf_begin(image->file_.get(), ELF_C_READ, nullptr);
  return elf_kind(image->elf_) == ELF_K_ELF ? std::move(image) : nullptr;
}

std::unique_ptr<ElfImage> ElfImage::from_bytes(std::vector<std::byte> bytes) {
  std::unique_ptr<ElfImage> image(new ElfImage);
  image->bytes_ = std::move(bytes);
  elf_version(EV_CURRENT);
  image->elf_ = elf_memory(reinterpret_cast<char*>(image->bytes_.data()), image->bytes_.size());
  return elf_kind(image->elf_) == ELF_K_ELF ? std::move(image) : nullptr;
}

ElfImage::~ElfImage() {
  dwarf_cfi_end(tables_.value_or(nullptr));
  elf_end(elf_);
}

std::optional<uint64_t> ElfImage::load_bias(const os::Mapping& mapping) const {
  const auto page_mask = ~static_cast<uint64_t>(getpagesize() - 1);
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf_, i, &segment) != nullptr; ++i) {
    // Segments may share a page of the file, so the offset alone does not tell which one is mapped.
    const bool matches = segment.p_type == PT_LOAD && ((segment.p_flags & PF_X) != 0) == mapping.executable &&
                         mapping.file_offset >= (segment.p_offset & page_mask) &&
                         mapping.file_offset < segment.p_offset + segment.p_filesz;
    if (matches) return mapping.start - mapping.file_offset + segment.p_offset - segment.p_vaddr;
  }
  return std::nullopt;
}

/// False if the file has no such table.
template <typename Visit>
bool ElfImage::for_each_symbol(uint32_t section_type, Visit visit) const {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != section_type) continue;
    Elf_Data* symbols = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) {
      const char* name =
          symbol.st_shndx == SHN_UNDEF ? nullptr : elf_strptr(elf_, header.sh_link, symbol.st_name);
      if (name != nullptr) visit(symbol, name);
    }
    return true;
  }
  return false;
}

std::optional<uint64_t> ElfImage::exported_address(std::string_view symbol) const {
  return address_in(SHT_DYNSYM, symbol);
}

std::optional<uint64_t> ElfImage::local_address(std::string_view symbol) const {
  return address_in(SHT_SYMTAB, symbol);
}

std::optional<uint64_t> ElfImage::address_in(uint32_t section_type, std::string_view symbol) const {
  std::optional<uint64_t> address;
  for_each_symbol(section_type, [&](const GElf_Sym& entry, const char* name) {
    if (name == symbol) address = entry.st_value;
  });
  return address;
}

std::unique_ptr<ElfImage> ElfImage::open_debug_file(const os::Process& owner) const {
  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &id);
  if (size < 2) return nullptr;
  const std::span bytes(static_cast<const uint8_t*>(id), size);
  const std::string path =
      fmt::format("/usr/lib/debug/.build-id/{:02x}/{:02x}.debug", bytes[0], fmt::join(bytes.subspan(1), ""));
  auto image = open(owner.open_regular_file(path));
  return image ? std::move(image) : open(os::Process(getpid()).open_regular_file(path));
}

void ElfImage::index_functions(const os::Process& owner) {
  std::vector<Function>& functions = functions_.emplace();
  const auto add = [&](const GElf_Sym& symbol, const char* name) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
      functions.push_back({symbol.st_value, symbol.st_size, name});
  };
  if (!for_each_symbol(SHT_SYMTAB, add)) {
    debug_file_ = open_debug_file(owner);
    if (debug_file_) debug_file_->for_each_symbol(SHT_SYMTAB, add);
    for_each_symbol(SHT_DYNSYM, add);
  }
  // Of several names for one function the last is used: `malloc` rather than `__libc_malloc`.
  const auto awkwardness = [](const Function& function) {
    return std::tuple(function.size == 0, std::strspn(function.symbol, "_"), std::strlen(function.symbol));
  };
  std::sort(functions.begin(), functions.end(), [&](const Function& a, const Function& b) {
    return a.address != b.address ? a.address < b.address : awkwardness(a) > awkwardness(b);
  });
}

std::string ElfImage::function_at(uint64_t address, const os::Process& owner) {
  if (!functions_) index_functions(owner);
  auto after = std::upper_bound(functions_->begin(), functions_->end(), address,
                                [](uint64_t at, const Function& function) { return at < function.address; });
  if (after == functions_->begin()) return {};
  const Function& function = *--after;
  return address - function.address < std::max<uint64_t>(function.size, 1) ? function_name(function.symbol)
                                                                           : "";
}

std::optional<CallFrameRule> ElfImage::rule_at(uint64_t address) {
  if (!tables_) tables_ = dwarf_getcfi_elf(elf_);
  return CallFrameRule::find(*tables_, address);
}

}  // namespace vmscope::machine
