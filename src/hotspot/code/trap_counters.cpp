#include "hotspot/code/trap_counters.h"

namespace vmscope::hotspot {

TrapCounters::TrapCounters(const Vm& vm, Methods& methods, size_t reason_count)
    : vm_(vm),
      methods_(methods),
      reason_count_(reason_count),
      profile_(vm.structs().field({"Method::_method_data"})),
      profiled_method_(vm.structs().field({"MethodData::_method"})),
      counts_(vm.structs().offset_of(
          {"MethodData::_compiler_counters._trap_hist._array[0]", "MethodData::_trap_hist._array[0]"})) {
  // The last reason, `tenured`, is never counted, and has no byte of its own in every JDK.
  if (vm.structs().find_constant("Deoptimization::Reason_tenured") && reason_count_ > 0) --reason_count_;
}

void TrapCounters::read(Nanos time, bool all_are_recent, std::vector<model::TrapCount>& rows) {
  const std::vector<uint64_t> methods = methods_.addresses();
  std::vector<uint64_t> addresses;
  for (const uint64_t method : methods) addresses.push_back(method + profile_.offset);
  const auto profiles = vm_.memory().read_words(addresses);

  const auto earlier = std::exchange(known_, {});
  boost::unordered_flat_map<uint64_t, uint64_t> owners;
  addresses.clear();
  for (size_t i = 0; i < methods.size(); ++i) {
    known_[methods[i]];
    if (const uint64_t profile = profiles[i].value_or(0);
        profile != 0 && owners.emplace(profile, methods[i]).second)
      addresses.push_back(profile);
  }
  std::ranges::sort(addresses);
  RemoteObject::for_each(vm_.memory(), addresses, counts_ + reason_count_, [&](const RemoteObject& profile) {
    const uint64_t address = owners[profile.address()];
    std::string counts(reason_count_, '\0');
    for (size_t reason = 0; reason < reason_count_; ++reason)
      counts[reason] = static_cast<char>(profile[{counts_ + reason, 1}]);
    if (profile[profiled_method_] != address || counts.find_first_not_of('\0') == std::string::npos) return;
    const Method* method = methods_.find(address);
    if (method == nullptr) return;

    const auto before = earlier.find(address);
    const bool is_recent = all_are_recent || before != earlier.end();
    const bool had_counts =
        before != earlier.end() && !before->second.counts.empty() && before->second.method == method->row;
    for (uint32_t reason = 0; reason < reason_count_; ++reason) {
      if (counts[reason] == (had_counts ? before->second.counts[reason] : '\0')) continue;
      rows.push_back({method->row, reason, static_cast<uint8_t>(counts[reason]),
                      is_recent ? std::optional(time) : std::nullopt});
    }
    known_[address] = {method->row, std::move(counts)};
  });
}

}  // namespace vmscope::hotspot
