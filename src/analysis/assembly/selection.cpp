#include "analysis/assembly/selection.h"

#include <algorithm>

namespace vmscope::analysis {

using model::CompilationId;

std::vector<CompilationId> with_machine_code(const CodeIndex& index, std::vector<CompilationId> candidates) {
  std::erase_if(candidates, [&](CompilationId id) { return index[id].machine_code == nullptr; });
  model::Table<model::JavaMethodId, Nanos> time(index.code().methods.size());
  for (const CompilationId id : candidates) time[index.code()[id].method()] += index[id].self.time;
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](CompilationId id) { return time[index.code()[id].method()]; });
  return candidates;
}

std::vector<CompilationId> of_hottest_method(const CodeIndex& index) {
  std::vector<CompilationId> found = with_machine_code(index, index.by_cost());
  if (found.empty()) return found;
  const model::JavaMethodId hottest = index.code()[found.front()].method();
  std::erase_if(found, [&](CompilationId id) { return index.code()[id].method() != hottest; });
  return found;
}

}  // namespace vmscope::analysis
