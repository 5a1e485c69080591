#include "analysis/code_index.h"

#include <algorithm>

#include "model/descriptors.h"

namespace vmscope::analysis {

using namespace model;

CodeIndex::CodeIndex(const Profile& profile) : profile_(profile), entries_(profile.code.compilations.size()) {
  for (const CpuSample& sample : profile.cpu_samples) {
    const Cost cost{1, sample.weight};
    total_ += cost;
    if (!sample.place) continue;
    Entry& entry = entries_[sample.place.compilation];
    entry.self += cost;
    entry.by_offset[sample.place.offset] += cost;
  }
  for (const CodeEnding& ending : code().endings) {
    Entry& entry = entries_[ending.compilation];
    (ending.kind == CodeEnding::Kind::kFreed ? entry.freed : entry.retired) = ending.time;
  }
  for (const MachineCode& bytes : code().machine_code) entries_[bytes.compilation].machine_code = &bytes;

  for (uint32_t i = 0; i < entries_.size(); ++i) by_cost_.push_back(CompilationId{i});
  std::ranges::sort(by_cost_, std::greater(), [&](CompilationId id) {
    return std::tuple(entries_[id].self.time, entries_[id].is_current(), code()[id].compile_id);
  });
}

std::string CodeIndex::signature(JavaMethodId id) const {
  return name(id) + parameter_list(code()[id].descriptor);
}

}  // namespace vmscope::analysis
