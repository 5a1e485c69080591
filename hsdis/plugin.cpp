// HotSpot's disassembler plugin. The JVM prints each line's address and comments in answer to our events; we
// print the instruction between them.

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string_view>
#include <utility>

#include "machine/x86_64/assembly_text.h"

namespace vmscope::hsdis {
namespace {

using machine::Syntax;
using EventCallback = void* (*)(void* stream, const char* event, void* argument);
using PrintCallback = int (*)(void* stream, const char* format, ...);

/// The last of `intel` and `att` counts. The other words are HotSpot's own options.
Syntax chosen_syntax(std::string_view options) {
  Syntax syntax = Syntax::kAtt;
  while (!options.empty()) {
    const std::string_view word = options.substr(0, options.find_first_of(", \n"));
    if (word == "intel") syntax = Syntax::kIntel;
    if (word == "att") syntax = Syntax::kAtt;
    options.remove_prefix(std::min(word.size() + 1, options.size()));
  }
  return syntax;
}

/// The caller's side. With HotSpot's `print-raw` option there are no callbacks, and `print_stream` is a FILE.
struct Host {
  EventCallback on_event;
  void* event_stream;
  PrintCallback on_print;
  void* print_stream;

  /// Whether the host has dealt with it.
  bool event(const char* name, uintptr_t argument) const {
    return on_event != nullptr && on_event(event_stream, name, reinterpret_cast<void*>(argument)) != nullptr;
  }

  template <typename... Values>
  void print(const char* format, Values... values) const {
    if (on_print != nullptr) {
      on_print(print_stream, format, values...);
    } else {
      std::fprintf(print_stream != nullptr ? static_cast<FILE*>(print_stream) : stdout, format, values...);
    }
  }
};

/// The range that the host has asked for.
struct Code {
  uintptr_t start;
  std::span<const std::byte> bytes;

  /// Empty for an address outside it.
  std::span<const std::byte> from(uintptr_t address) const {
    return bytes.subspan(std::min(address - start, bytes.size()));
  }
};

/// C1 writes a jump to a stub over an instruction that awaits a class. If the instruction was longer, its
/// tail stays, and to decode that would garble what follows. Returns the length of that tail; 0 for any other
/// instruction.
///
/// The stub is a call and a jump back. It follows a record: 0xb8, 0, two offsets, the length of the
/// instruction.
size_t patch_site_tail(const Code& code, uintptr_t address, const machine::AssemblyText& instruction) {
  constexpr size_t kJump = 5;
  constexpr size_t kRecord = 5;
  constexpr size_t kCall = 5;
  if (code.from(address).front() != std::byte{0xe9}) return 0;
  const uintptr_t stub = instruction.target.value();
  const auto record = code.from(stub - kRecord);
  if (record.size() < kRecord + kCall || record[0] != std::byte{0xb8} || record[1] != std::byte{0} ||
      record[kRecord] != std::byte{0xe8}) {
    return 0;
  }
  const auto back = machine::assembly_text(code.from(stub + kCall), stub + kCall, Syntax::kAtt);
  const auto length = static_cast<size_t>(record[kRecord - 1]);
  const bool is_site =
      back && back->target == address && length > kJump && length <= code.from(address).size();
  return is_site ? length - kJump : 0;
}

void print_data(const Host& host, std::span<const std::byte> bytes) {
  const char* before = ".byte  ";
  for (const std::byte byte : bytes)
    host.print("%s0x%02x", std::exchange(before, ","), static_cast<unsigned>(byte));
}

void print_instruction(const Host& host, const machine::AssemblyText& instruction) {
  const std::string_view text = instruction.text_before_target();
  host.print("%.*s", static_cast<int>(text.size()), text.data());
  if (instruction.target && !host.event("addr", *instruction.target))
    host.print("0x%016" PRIx64, *instruction.target);
}

/// Returns the address at which it stopped.
uintptr_t print_range(const Host& host, const Code& code, Syntax syntax, bool ends_lines) noexcept {
  uintptr_t address = code.start;
  try {
    host.event("insns", address);
    // JDK 8 and 11 print this, and JITWatch chooses its parser by it.
    host.event("mach", reinterpret_cast<uintptr_t>("i386:x86-64"));
    for (size_t data_length = 0; !code.from(address).empty();) {
      host.event("insn", address);
      if (host.on_event == nullptr) host.print("  0x%016" PRIxPTR ": ", address);
      const auto instruction =
          data_length == 0 ? machine::assembly_text(code.from(address), address, syntax) : std::nullopt;
      if (instruction) {
        print_instruction(host, *instruction);
        data_length = patch_site_tail(code, address, *instruction);
        address += instruction->length;
      } else {
        const size_t length = std::max<size_t>(std::exchange(data_length, 0), 1);
        print_data(host, code.from(address).first(length));
        address += length;
      }
      host.event("/insn", address);
      if (ends_lines || host.on_event == nullptr) host.print("%c", '\n');
    }
    host.event("/insns", address);
  } catch (...) {
    // Out of memory. The listing ends early, and the JVM goes on.
  }
  return address;
}

}  // namespace

/// Prints the code from `start` to `end`, whose bytes are in `buffer`. Returns the address at which it
/// stopped.
extern "C" [[gnu::visibility("default")]] void* decode_instructions_virtual(
    uintptr_t start, uintptr_t end, const std::byte* buffer, uintptr_t length, EventCallback on_event,
    void* event_stream, PrintCallback on_print, void* print_stream, const char* options,
    int newline) noexcept {
  const std::span bytes(buffer, end > start ? std::min(end - start, length) : 0);
  return reinterpret_cast<void*>(print_range({on_event, event_stream, on_print, print_stream}, {start, bytes},
                                             chosen_syntax(options != nullptr ? options : ""), newline != 0));
}

}  // namespace vmscope::hsdis
