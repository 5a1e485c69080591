#include "analysis/method_search.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

#include "model/descriptors.h"

namespace vmscope::analysis {
namespace {

using namespace model;

/// The fewest edits that turn `wanted` into some part of `name`, whatever the case. `costs` is scratch space.
size_t distance_within(std::string_view name, std::string_view wanted, std::vector<size_t>& costs) {
  costs.resize(wanted.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  size_t best = wanted.size();
  for (const unsigned char letter : name) {
    const int lower = std::tolower(letter);
    for (size_t i = 1, diagonal = 0; i < costs.size(); ++i) {
      const size_t replaced = diagonal + (lower == static_cast<unsigned char>(wanted[i - 1]) ? 0 : 1);
      diagonal = costs[i];
      costs[i] = std::min({replaced, costs[i] + 1, costs[i - 1] + 1});
    }
    best = std::min(best, costs.back());
  }
  return best;
}

std::vector<std::string> nearest_names(const CodeIndex& index, std::string wanted) {
  constexpr size_t kShown = 5;
  constexpr size_t kLongestCompared = 60;
  wanted = wanted.substr(0, wanted.find('('));
  wanted.erase(0, wanted.size() - std::min(wanted.size(), kLongestCompared));
  for (char& letter : wanted) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));

  Table<FunctionId, Nanos> times(index.profile().frames.function_count());
  for (const CompilationId id : index.by_cost())
    times[index.code()[index.code()[id].method()].function] += index[id].self.time;
  std::set<std::tuple<size_t, Nanos, size_t, std::string_view>> best;
  std::vector<size_t> costs;
  for (const JavaMethod& method : index.code().methods) {
    const std::string& name = index.profile().frames[method.function].name;
    best.emplace(distance_within(name, wanted, costs), -times[method.function], name.size(), name);
    if (best.size() > kShown) best.erase(std::prev(best.end()));
  }
  std::vector<std::string> names;
  for (const auto& [distance, time, size, name] : best) names.emplace_back(name);
  return names;
}

std::vector<bool> find_matches(const CodeIndex& index, std::string_view wanted) {
  std::vector<Match> fits;
  Match best = Match::kPart;
  for (const JavaMethod& method : index.code().methods)
    best = std::max(best, fits.emplace_back(match_method(wanted, index.profile().frames[method.function].name,
                                                         method.descriptor)));
  std::vector<bool> matches(fits.size());
  for (size_t i = 0; i < fits.size(); ++i) matches[i] = fits[i] == best;
  return matches;
}

Cost interpreted_cost(const Profile& profile, const Table<FunctionId, char>& is_wanted) {
  Table<StackId, char> has_it(profile.stacks.size());
  for (StackId stack{1}; index(stack) < has_it.size(); stack = StackId{index(stack) + 1}) {
    const Frame& frame = profile.frames[profile.stacks.leaf(stack)];
    has_it[stack] =
        static_cast<char>(has_it[profile.stacks.parent(stack)] != 0 ||
                          (frame.kind == FrameKind::kInterpreted && is_wanted[frame.function] != 0));
  }
  Cost cost;
  for (const CpuSample& sample : profile.cpu_samples) {
    if (has_it[sample.stack] != 0) cost += {1, sample.weight};
  }
  return cost;
}

}  // namespace

MethodSearch search_method(const CodeIndex& index, std::string_view wanted) {
  const CodeMap& code = index.code();
  MethodSearch search{.wanted = std::string(wanted), .matches = find_matches(index, wanted)};
  Table<FunctionId, char> is_wanted(index.profile().frames.function_count());
  for (uint32_t i = 0; i < search.matches.size(); ++i) {
    if (search.matches[i] && std::exchange(is_wanted[code.methods[i].function], 1) == 0)
      search.names.push_back(index.name(JavaMethodId{i}));
  }
  if (search.names.empty()) {
    search.nearest = nearest_names(index, search.wanted);
    return search;
  }
  std::ranges::sort(search.names);
  const auto matches = [&](const Compilation::Scope& scope) {
    return search.matches[model::index(scope.method)];
  };
  for (const CompilationId id : index.by_cost()) {
    const std::vector<Compilation::Scope>& scopes = code[id].scopes;
    if (matches(scopes.front())) search.compilations.push_back(id);
    const auto copies = static_cast<uint32_t>(std::count_if(scopes.begin() + 1, scopes.end(), matches));
    if (copies != 0) search.hosts.push_back({id, copies});
  }
  search.interpreted = interpreted_cost(index.profile(), is_wanted);
  return search;
}

}  // namespace vmscope::analysis
