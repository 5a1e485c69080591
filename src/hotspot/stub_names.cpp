#include "hotspot/stub_names.h"

#include <algorithm>

namespace vmscope::hotspot {

void StubNames::read_new_stubs() {
  // A StubCodeDesc starts with the next one, a group and a name. JDK 8 then has an index. Begin and end
  // follow.
  constexpr size_t kMostStubs = 10'000;
  const size_t begin = vm_.feature_version() == 8 ? 4 : 3;
  if (!list_) list_ = vm_.local_symbol("_ZN12StubCodeDesc5_listE").value_or(0);
  const uint64_t head = vm_.memory().read(*list_).value_or(0);
  bool all_finished = true;
  for (uint64_t at = head; at != 0 && at != newest_ && stubs_.size() < kMostStubs;) {
    const auto words = vm_.memory().read<std::array<uint64_t, 6>>(at);
    if (!words) break;
    const Stub stub{{(*words)[begin], (*words)[begin + 1]}, (*words)[2]};
    all_finished = all_finished && (at != head || stub.code.end != 0);
    stubs_.push_back(stub);
    at = (*words)[0];
  }
  if (all_finished) newest_ = head;
}

std::string StubNames::name_at(uint64_t address) {
  const auto find = [&] {
    return std::find_if(stubs_.begin(), stubs_.end(),
                        [&](const Stub& stub) { return stub.code.contains(address); });
  };
  if (find() == stubs_.end()) read_new_stubs();
  const auto stub = find();
  return stub == stubs_.end() ? "" : vm_.memory().read_string(stub->name);
}

}  // namespace vmscope::hotspot
