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

void StubNames::for_each_new(const std::function<void(AddressRange, std::string)>& visit) {
  read_new_stubs();
  for (; visited_ < stubs_.size(); ++visited_) {
    const Stub& stub = stubs_[visited_];
    if (stub.code.begin < stub.code.end) visit(stub.code, vm_.memory().read_string(stub.name));
  }
}

std::string StubNames::name_at(const CodeBlob& blob, uint64_t address) {
  const auto is_in_name = [&](std::string_view part) { return blob.name.find(part) != std::string::npos; };
  if (std::ranges::none_of(std::array{"StubRoutines", "Stub Generator", "MethodHandles"}, is_in_name))
    return blob.name;
  const auto find = [&] {
    return std::find_if(stubs_.begin(), stubs_.end(),
                        [&](const Stub& stub) { return stub.code.contains(address); });
  };
  if (find() == stubs_.end()) read_new_stubs();
  const auto stub = find();
  return stub == stubs_.end() ? blob.name : vm_.memory().read_string(stub->name);
}

}  // namespace vmscope::hotspot
