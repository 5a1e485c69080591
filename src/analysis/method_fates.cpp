#include "analysis/method_fates.h"

namespace vmscope::analysis {

using namespace model;

MethodFates::MethodFates(const CallTree& tree, const CodeIndex& index)
    : fates(tree.methods.size()), method_of(index.profile().frames.function_count()) {
  boost::unordered_flat_map<std::string_view, MethodId> by_name;
  for (uint32_t i = 0; i < tree.methods.size(); ++i) by_name.emplace(tree.methods[MethodId{i}], MethodId{i});
  for (uint32_t i = 0; i < method_of.size(); ++i) {
    const auto found = by_name.find(index.profile().frames[FunctionId{i}].name);
    if (found != by_name.end()) method_of[FunctionId{i}] = found->second;
  }

  for (uint32_t i = 1; i < tree.nodes.size(); ++i) {
    const CallTree::Node& node = tree.nodes[NodeId{i}];
    Fate& fate = fates[node.method];
    fate.ran_interpreted |= node.kind == FrameKind::kInterpreted;
    fate.ran_compiled |= node.kind == FrameKind::kBaseline || node.kind == FrameKind::kOptimized ||
                         node.kind == FrameKind::kInlined;
    fate.ran_as_native_method |= node.kind == FrameKind::kNativeMethod;
  }

  const CodeMap& code = index.code();
  Table<MethodId, const Compilation*> last_counted(fates.size());
  for (const Compilation& compilation : code.compilations) {
    const std::optional<MethodId> own = method_of[code[compilation.method()].function];
    for (const Compilation::Scope& scope : compilation.scopes) {
      const std::optional<MethodId> method = method_of[code[scope.method].function];
      if (!method || std::exchange(last_counted[*method], &compilation) == &compilation) continue;
      Fate& fate = fates[*method];
      ++(method == own ? fate.compilations : fate.hosts);
      if (!own) ++fate.unseen_hosts;
    }
  }
}

}  // namespace vmscope::analysis
