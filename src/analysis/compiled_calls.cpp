#include "analysis/compiled_calls.h"

#include <algorithm>

namespace vmscope::analysis {
namespace {

using namespace model;

constexpr uint32_t kNoCall = UINT32_MAX;

bool is_compiled(FrameKind kind) {
  return kind == FrameKind::kBaseline || kind == FrameKind::kOptimized || kind == FrameKind::kInlined;
}

class CallFinder {
 public:
  explicit CallFinder(const Profile& profile)
      : frames_(profile.frames), stacks_(profile.stacks), nodes_(stacks_.size()) {
    for (const CpuSample& sample : profile.cpu_samples) nodes_[sample.stack].self += {1, sample.weight};
  }

  std::vector<CompiledCall> find() {
    const auto count = static_cast<uint32_t>(nodes_.size());
    for (uint32_t i = 1; i < count; ++i) link(StackId{i});
    for (uint32_t i = 1; i < count; ++i) {
      if (nodes_[StackId{i}].self.samples != 0) charge(StackId{i});
    }
    // The stub does not tell which call of its line it served. The one with the most callees is the
    // likeliest.
    for (const auto& [line, cost] : dispatching_) {
      const auto busiest = busiest_.find(line);
      if (busiest == busiest_.end()) continue;
      CompiledCall& call = calls_[busiest->second];
      call.is_dispatched = true;
      call.self += cost;
      call.total += cost;
    }
    std::erase_if(calls_, [](const CompiledCall& call) { return call.total.samples == 0; });
    for (CompiledCall& call : calls_)
      std::ranges::stable_sort(call.callees, std::greater(), &CompiledCall::Callee::time);
    std::ranges::stable_sort(calls_, std::greater(), [](const CompiledCall& call) {
      return std::pair(call.self.time, call.total.time);
    });
    return std::move(calls_);
  }

 private:
  /// The host, whether it is of the top tier, the caller and its line.
  using Line = std::tuple<FunctionId, bool, FunctionId, uint32_t>;
  struct Node {
    Cost self;
    StackId host{};           ///< The nearest that is not inlined, maybe itself.
    uint32_t call = kNoCall;  ///< That entered it.
    uint32_t callee = 0;
  };

  const Frame& frame(StackId stack) const { return frames_[stacks_.leaf(stack)]; }

  /// Nothing unless the stack ends in compiled code.
  std::optional<Line> line_of(StackId stack) const {
    if (stack == Stacks::kEmpty || nodes_[stack].host == Stacks::kEmpty || !is_compiled(frame(stack).kind))
      return std::nullopt;
    const Frame& host = frame(nodes_[stack].host);
    return Line{host.function, host.kind == FrameKind::kOptimized, frame(stack).function, frame(stack).line};
  }

  void link(StackId stack) {
    const Frame& callee = frame(stack);
    const StackId parent = stacks_.parent(stack);
    Node& node = nodes_[stack];
    node.host = callee.kind == FrameKind::kInlined ? nodes_[parent].host : stack;
    const auto line = node.host == stack ? line_of(parent) : std::nullopt;
    if (!line) return;
    const std::string& name = frames_[callee.function].name;
    if (callee.kind == FrameKind::kStub && name == "vtable chunks") dispatching_[*line] += node.self;
    if (callee.kind > FrameKind::kNativeMethod) return;

    const auto [number, is_new] = numbers_.try_emplace({*line, simple_name(name)}, calls_.size());
    if (is_new) add_call(*line, parent, callee.function);
    node.call = number->second;
    std::vector<CompiledCall::Callee>& callees = calls_[node.call].callees;
    node.callee =
        std::ranges::find(callees, callee.function, &CompiledCall::Callee::function) - callees.begin();
    if (node.callee == callees.size())
      callees.push_back({callee.function, 0, callee.kind == FrameKind::kNativeMethod});
    if (callee.line != 0) callees[node.callee].line = callee.line;
    uint32_t& busiest = busiest_.try_emplace(*line, node.call).first->second;
    if (callees.size() > calls_[busiest].callees.size()) busiest = node.call;
  }

  void add_call(const Line& line, StackId caller, FunctionId callee) {
    CompiledCall& call = calls_.emplace_back();
    std::tie(call.host, call.is_top_tier, call.caller, call.line) = line;
    call.is_recursive = call.host == callee;
    for (; caller != nodes_[caller].host; caller = stacks_.parent(caller)) {
      ++call.depth;
      call.is_recursive = call.is_recursive || frame(caller).function == callee;
    }
    last_charged_.push_back(Stacks::kEmpty);
  }

  void charge(StackId sampled) {
    const Cost cost = nodes_[sampled].self;
    const StackId top = nodes_[sampled].host;
    for (StackId stack = top; stack != Stacks::kEmpty; stack = nodes_[stacks_.parent(stack)].host) {
      const Node& node = nodes_[stack];
      // In a recursion, a call is charged once.
      if (node.call == kNoCall || std::exchange(last_charged_[node.call], sampled) == sampled) continue;
      CompiledCall& call = calls_[node.call];
      call.total += cost;
      call.callees[node.callee].time += cost.time;
      if (stack == top) call.self += cost;
    }
  }

  const Frames& frames_;
  const Stacks& stacks_;
  Table<StackId, Node> nodes_;
  std::vector<CompiledCall> calls_;
  std::vector<StackId> last_charged_;
  boost::unordered_flat_map<std::pair<Line, std::string_view>, uint32_t> numbers_;
  boost::unordered_flat_map<Line, uint32_t> busiest_;
  boost::unordered_flat_map<Line, Cost> dispatching_;
};

}  // namespace

std::string_view simple_name(std::string_view function_name) {
  return function_name.substr(function_name.rfind('.') + 1);
}

std::vector<CompiledCall> compiled_calls(const Profile& profile) {
  return CallFinder(profile).find();
}

}  // namespace vmscope::analysis
