#include "analysis/jit_report.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <map>

namespace vmscope::analysis {
namespace {

using namespace model;

JitReport::Places find_places(const Profile& profile) {
  JitReport::Places places;
  for (const CpuSample& sample : profile.cpu_samples) {
    const Cost cost{1, sample.weight};
    FrameKind kind = FrameKind::kInlined;
    for (StackId stack = sample.stack; stack != Stacks::kEmpty && kind == FrameKind::kInlined;
         stack = profile.stacks.parent(stack))
      kind = profile.frames[profile.stacks.leaf(stack)].kind;
    if (sample.place) {
      const Compilation& compilation = profile.code[sample.place.compilation];
      (compilation.tier == Compilation::kTopTier ? places.optimized
       : compilation.tier == 0                   ? places.stubs
                                                 : places.baseline) += cost;
      if (!compilation.is_precise) places.coarse += cost;
    } else if (kind == FrameKind::kOptimized || kind == FrameKind::kBaseline) {
      (kind == FrameKind::kOptimized ? places.optimized : places.baseline) += cost;
      places.unmapped += cost;
    } else if (kind != FrameKind::kMarker && kind != FrameKind::kInlined) {
      (kind == FrameKind::kInterpreted                        ? places.interpreted
       : kind == FrameKind::kVm || kind == FrameKind::kNative ? places.native
                                                              : places.stubs) += cost;
    }
  }
  return places;
}

std::vector<JitReport::Recompiled> find_recompiled(const CodeIndex& code_index) {
  const CodeMap& code = code_index.code();
  Table<JavaMethodId, JitReport::Recompiled> methods(code.methods.size());
  boost::unordered_flat_map<std::tuple<JavaMethodId, uint32_t, uint32_t>, uint32_t> repeats;
  std::vector<JavaMethodId> often;
  for (const CompilationId id : code_index.by_cost()) {
    const Compilation& compilation = code[id];
    JitReport::Recompiled& method = methods[compilation.method()];
    method.method = compilation.method();
    ++method.compilations;
    method.recent += compilation.created ? 1 : 0;
    method.cost += code_index[id].self;
    if (++repeats[{method.method, compilation.tier, compilation.osr_bci.value_or(UINT32_MAX)}] ==
        JitReport::kOftenCompiled)
      often.push_back(method.method);
  }
  std::ranges::sort(often);
  often.erase(std::unique(often.begin(), often.end()), often.end());
  std::vector<JitReport::Recompiled> found(often.size());
  std::ranges::transform(often, found.begin(), [&](JavaMethodId id) { return methods[id]; });
  std::ranges::stable_sort(found, std::greater(), [](const auto& row) {
    return std::tuple(row.recent, row.compilations, row.cost.time);
  });
  return found;
}

std::vector<JitReport::Deoptimization> find_deoptimizations(const CodeMap& code) {
  std::map<std::pair<JavaMethodId, uint32_t>, JitReport::Deoptimization> rows;
  for (const TrapCount& traps : code.traps) {
    auto& row =
        rows.try_emplace({traps.method, traps.reason}, JitReport::Deoptimization{traps.method, traps.reason})
            .first->second;
    if (traps.time && traps.count > row.count) row.recent += traps.count - row.count;
    row.count = std::max(row.count, traps.count);
  }
  std::vector<bool> was_optimized(code.methods.size());
  for (const Compilation& compilation : code.compilations) {
    if (compilation.tier != Compilation::kTopTier) continue;
    for (const Compilation::Scope& scope : compilation.scopes) was_optimized[index(scope.method)] = true;
  }
  constexpr std::array<std::string_view, 5> kThrowing = {"null_check", "range_check", "class_check",
                                                         "array_check", "div0_check"};
  std::vector<JitReport::Deoptimization> found;
  for (auto& [key, row] : rows) {
    row.includes_exceptions = std::ranges::count(kThrowing, code.setup->trap_reasons[row.reason]) != 0;
    if (row.count != 0 && (!row.includes_exceptions || was_optimized[index(row.method)]))
      found.push_back(row);
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const auto& row) { return std::pair(row.recent, row.count); });
  return found;
}

}  // namespace

JitReport::JitReport(const CodeIndex& code_index, std::optional<MethodSearch> method)
    : index(code_index),
      search(std::move(method)),
      places(find_places(index.profile())),
      recompiled(find_recompiled(index)),
      deoptimizations(find_deoptimizations(index.code())) {
  const CodeMap& code = index.code();
  std::vector<CompiledCall> all_calls = compiled_calls(index.profile());
  if (search) {
    boost::unordered_flat_set<FunctionId> functions;
    for (uint32_t i = 0; i < code.methods.size(); ++i) {
      if (search->matches[i]) functions.insert(code.methods[i].function);
    }
    // A trap in an inlined method discards the code of its host.
    std::vector<bool> is_within = search->matches;
    for (const CompilationId id : search->compilations) {
      for (const Compilation::Scope& scope : code[id].scopes) is_within[model::index(scope.method)] = true;
    }
    std::erase_if(recompiled,
                  [&](const Recompiled& row) { return !search->matches[model::index(row.method)]; });
    std::erase_if(deoptimizations,
                  [&](const Deoptimization& row) { return !is_within[model::index(row.method)]; });
    std::erase_if(all_calls, [&](const CompiledCall& call) {
      return !functions.contains(call.host) && !functions.contains(call.caller) &&
             std::ranges::none_of(call.callees,
                                  [&](const auto& callee) { return functions.contains(callee.function); });
    });
  }
  const InlineReasons reasons(index);
  for (CompiledCall& call : all_calls) {
    InlineReason reason = reasons.explain(call);
    calls.push_back({std::move(call), std::move(reason)});
  }
}

}  // namespace vmscope::analysis
