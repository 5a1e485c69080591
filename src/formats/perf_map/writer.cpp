#include "formats/perf_map/writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "model/descriptors.h"
#include "os/error.h"

namespace vmscope::formats {
namespace {

struct Occupant {
  uint64_t start = 0;
  uint64_t end = 0;
  std::optional<Nanos> created;
  bool is_freed = false;
  bool is_stub = false;
  std::string name;

  bool holds(const Occupant& other) const {
    return is_stub && other.is_stub && start <= other.start && other.end <= end &&
           other.end - other.start < end - start;
  }
};

std::vector<Occupant> oldest_first(const model::Profile& profile) {
  const model::CodeMap& code = profile.code;
  std::vector<Occupant> all;
  for (const model::Compilation& compilation : code.compilations) {
    const model::JavaMethod& method = code[compilation.method()];
    all.push_back({.start = compilation.start,
                   .end = compilation.start + compilation.size,
                   .created = compilation.created,
                   .name = profile.frames[method.function].name + model::parameter_list(method.descriptor)});
  }
  for (const model::CodeEnding& ending : code.endings) {
    if (ending.kind == model::CodeEnding::Kind::kFreed) all[model::index(ending.compilation)].is_freed = true;
  }
  for (const model::Stub& stub : code.stubs) {
    all.push_back({.start = stub.start,
                   .end = stub.start + stub.size,
                   .created = stub.created,
                   .is_stub = true,
                   .name = stub.name});
  }
  std::erase_if(all, [](const Occupant& one) { return one.end <= one.start; });
  // Where the times do not tell, what was freed came before what was not.
  std::ranges::stable_sort(all, {},
                           [](const Occupant& one) { return std::tuple(one.created, !one.is_freed); });
  return all;
}

/// Each owner has the addresses from its key to the next key. Null is nobody.
using Owners = std::map<uint64_t, const Occupant*>;

Owners::iterator split_at(Owners& owners, uint64_t address) {
  const auto before = std::prev(owners.upper_bound(address));
  return owners.try_emplace(before, address, before->second);
}

void occupy(Owners& owners, const Occupant& newcomer) {
  const auto end = split_at(owners, newcomer.end);
  const Occupant* previous = nullptr;
  for (auto piece = split_at(owners, newcomer.start); piece != end;) {
    if (piece->second == nullptr || !newcomer.holds(*piece->second)) piece->second = &newcomer;
    const bool continues = std::exchange(previous, piece->second) == piece->second;
    piece = continues ? owners.erase(piece) : std::next(piece);
  }
}

}  // namespace

std::string perf_map(const model::Profile& profile,
                     const std::function<std::string(std::string_view)>& printable) {
  if (!profile.code.setup) {
    throw Error("the source has no code map, because the `jit` event was not recorded",
                "Record with `vmscope record -e cpu,jit`.");
  }
  const std::vector<Occupant> occupants = oldest_first(profile);
  Owners owners{{0, nullptr}};
  for (const Occupant& occupant : occupants) occupy(owners, occupant);

  std::string text;
  for (auto piece = owners.begin(); piece != owners.end(); ++piece) {
    const auto [start, owner] = *piece;
    if (owner == nullptr) continue;  // As the last one is.
    text += fmt::format("{:x} {:x} {}\n", start, std::next(piece)->first - start,
                        owner->name.empty() ? "[unnamed]" : printable(owner->name));
  }
  return text;
}

}  // namespace vmscope::formats
