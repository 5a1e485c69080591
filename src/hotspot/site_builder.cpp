#include "hotspot/site_builder.h"

#include <algorithm>

#include "hotspot/stale_position.h"

namespace vmscope::hotspot {
namespace {

using machine::ExitPath;
using machine::Instruction;
using model::FrameKind;
using Rule = Site::Rule;

constexpr size_t kCodePage = 512;

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The libraries that lie under every Java thread's first method.
bool starts_java_threads(std::string_view library) {
  return library == "java" || library.starts_with("libjli.") || library.starts_with("libc.") ||
         library.starts_with("libc-") || library.starts_with("libpthread");
}

}  // namespace

std::optional<Site> SiteBuilder::build(GeneratedCode& code, uint64_t pc, Arrival arrival) {
  if (code.debug_info) return in_compiled_method(code, pc, arrival);
  if (code.blob.name == "Interpreter") {
    return arrival == Arrival::kAnchored
               ? Site{.rule = Rule::kInterpreted, .calls_java = true, .is_java = true}
               : in_interpreter(pc);
  }
  return in_stub(code.blob, pc, arrival);
}

std::optional<Site> SiteBuilder::in_compiled_method(GeneratedCode& code, uint64_t pc, Arrival arrival) {
  using Kind = FrameStates::State::Kind;
  const CompiledMethod& compiled = *code.blob.compiled;
  const DebugInfo& debug_info = *code.debug_info;
  if (!compiled.is_native && std::ranges::count(compiled.deopt_handlers, pc) != 0) {
    return Site{.rule = Rule::kDeoptimized, .calls_java = true, .frame_size = compiled.original_pc_offset};
  }
  Site site{
      .rule = Rule::kFixedFrame, .is_java = true, .frame_size = static_cast<int32_t>(code.blob.frame_size)};
  const auto with_frames = [&](const InlineChain& chain, bool has_lines) {
    if (!add_java_frames(site, chain, compiled.tier, has_lines)) return std::optional<Site>();
    if (compiled.is_native && arrival == Arrival::kReturn && site.rule == Rule::kFixedFrame &&
        frames_.name(site.frames[0]) == kMountingMethod)
      site.rule = Rule::kMounting;
    return std::optional(std::move(site));
  };
  const bool is_call_site = arrival != Arrival::kInterrupted && debug_info.has_entry_at(pc);
  site.calls_java = is_call_site || compiled.is_native;  // The wrapper that enters a continuation does.
  if (is_call_site) {
    const InlineChain chain = debug_info.chain_at(pc);
    if (auto monitors = debug_info.monitors_of(chain); !monitors.empty())
      site.monitors = std::make_unique<std::vector<MonitorPlace>>(std::move(monitors));
    return with_frames(chain, true);
  }
  if (arrival == Arrival::kAnchored) return with_frames({{compiled.method, 0}}, /*has_lines=*/false);
  if (!can_be_at(pc, arrival)) return std::nullopt;

  os::PageCache bytes(vm_.memory(), kCodePage);
  FrameStates::State state = code.frame_states.at(pc, code.blob, debug_info, bytes);
  if (state.kind == Kind::kUnknown) return std::nullopt;
  if (state.path) {
    site.rule = Rule::kPath;
    site.path = std::make_unique<ExitPath>(std::move(*state.path));
  }
  const bool in_stubs = !compiled.is_native && pc >= compiled.stubs;
  // The method has called this stub of its own on the way to the interpreter, and is the next frame.
  if (in_stubs && state.kind == Kind::kLeaving) return site;

  const bool in_prologue = pc < code.blob.frame_complete;
  if (!in_prologue && !in_stubs && state.kind != Kind::kLeaving) {
    if (!std::exchange(code.was_checked_for_stale_positions, true)) distrust_stale_positions(code);
    const InlineChain chain = debug_info.chain_after(arrival == Arrival::kReturn ? pc - 1 : pc);
    if (!chain.empty()) return with_frames(chain, true);
  }
  return with_frames({{compiled.method, 0}}, /*has_lines=*/in_prologue);
}

void SiteBuilder::distrust_stale_positions(GeneratedCode& code) {
  const CompiledMethod& compiled = *code.blob.compiled;
  const auto tree = compiled.tier == model::Compilation::kTopTier
                        ? code.debug_info->inline_tree(compiled.method)
                        : std::nullopt;
  if (!tree) return;
  std::vector<ScopedBci> positions;
  for (const InlineTree::Position& position : tree->positions)
    positions.emplace_back(position.node, position.bci);
  const auto stale = find_stale_position(positions, [&](size_t i) {
    const Method* method = methods_.find(tree->nodes[positions[i].first].method);
    return method != nullptr ? bytecodes_.read_text(*method, positions[i].second) : "";
  });
  for (size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] == stale) code.debug_info->distrust(i);
  }
}

bool SiteBuilder::add_java_frames(Site& site, const InlineChain& chain, int tier, bool has_lines) {
  for (const Scope& scope : chain) {
    const Method* method = methods_.find(scope.method);
    if (method == nullptr) return false;
    const FrameKind kind = &scope != &chain.back()                ? FrameKind::kInlined
                           : method->is_native                    ? FrameKind::kNativeMethod
                           : tier == model::Compilation::kTopTier ? FrameKind::kOptimized
                                                                  : FrameKind::kBaseline;
    site.frames.push_back(frames_.intern(
        model::Frame{method->function, has_lines ? method->lines.line_at(scope.bci) : 0, kind}));
  }
  return !chain.empty();
}

std::optional<Site> SiteBuilder::in_interpreter(uint64_t pc) {
  const auto position = interpreter_.position_of(pc);
  if (!position) return std::nullopt;
  if (position->phase == Interpreter::Phase::kInFrame) {
    return Site{.rule = Rule::kInterpreted, .calls_java = true, .is_java = true};
  }
  const bool entering = position->phase == Interpreter::Phase::kEntering;
  Site site{.rule = entering ? Rule::kEntering : Rule::kPath,
            .is_java = entering,
            .jumps_to_interpreter = entering,
            .throws = !entering,
            .path = find_path(pc, {.begin = position->codelet.begin,
                                   .end = position->codelet.end,
                                   .stop_at = &Instruction::sets_frame_pointer})};
  add_frame(site, {.name = "Interpreter"}, FrameKind::kStub);
  return site;
}

std::optional<Site> SiteBuilder::in_stub(const CodeBlob& blob, uint64_t pc, Arrival arrival) {
  if (pc == code_cache_.call_stub_return()) return Site{.rule = Rule::kCallStub, .calls_java = true};
  const std::string name = stub_names_.name_at(blob, pc);
  const bool deoptimizes = has(blob.name, "Deoptimization") || has(blob.name, "UncommonTrap");
  Site site{.moves_continuation = has(blob.name, "ontinuation")};
  if (arrival != Arrival::kAnchored && !can_be_at(pc, arrival)) {
    // Nothing calls the return barrier: it is put in place of a virtual thread's oldest return address.
    if (site.moves_continuation) return Site{.rule = Rule::kContinuation, .calls_java = true};
    return std::nullopt;
  }
  site.calls_java = has(blob.name, "upcall") || has(blob.name, "Upcall");
  site.jumps_to_interpreter = has(blob.name, "adapters");
  site.throws = has(name, "xception") || has(name, "throw");
  if (arrival != Arrival::kInterrupted) site.frame_size = static_cast<int32_t>(blob.frame_size);
  // The way out of a deoptimisation leads through the frames that it replaces, so it is no guide.
  if (!deoptimizes && arrival != Arrival::kAnchored)
    site.path = find_path(pc, {blob.code.begin, blob.code.end});
  if (deoptimizes && arrival != Arrival::kInterrupted) site.rule = Rule::kDeoptimizing;
  add_frame(site, {.name = name}, FrameKind::kStub);
  return site;
}

std::optional<Site> SiteBuilder::build(machine::NativeModule& module, uint64_t pc, Arrival arrival) {
  if (arrival == Arrival::kAnchored) return std::nullopt;
  const std::string library = module.mapping.path.empty() ? "anonymous code" : module.mapping.file_name();
  const bool is_vm = library == vm_.library();
  Site site{.is_foreign = !is_vm && !starts_java_threads(library)};

  // A call that never returns may be a function's last instruction.
  const uint64_t address = pc - module.bias - (arrival == Arrival::kReturn ? 1 : 0);
  if (auto tables = module.image ? module.image->rule_at(address) : std::nullopt) {
    site.rule = Rule::kTables;
    site.tables = std::make_unique<machine::CallFrameRule>(std::move(*tables));
  } else if (can_be_at(pc, arrival)) {
    site.path = find_path(pc, {module.mapping.start, module.mapping.end});
  } else {
    return std::nullopt;
  }
  const bool is_signal_frame = site.tables && site.tables->is_signal_frame();
  std::string name =
      module.image ? module.image->function_at(is_signal_frame ? pc - module.bias : address, vm_.process())
                   : "";
  if (name.empty()) name = library.starts_with('[') ? library : '[' + library + ']';
  add_frame(site, {.name = name, .file = library}, is_vm ? FrameKind::kVm : FrameKind::kNative);
  return site;
}

void SiteBuilder::add_frame(Site& site, const model::Function& function, FrameKind kind) {
  site.frames.push_back(frames_.intern(model::Frame{.function = frames_.intern(function), .kind = kind}));
}

bool SiteBuilder::can_be_at(uint64_t pc, Arrival arrival) const {
  os::PageCache code(vm_.memory(), kCodePage);
  return arrival == Arrival::kInterrupted || machine::follows_call(code, pc);
}

std::unique_ptr<ExitPath> SiteBuilder::find_path(uint64_t pc, const ExitPath::Search& search) const {
  os::PageCache code(vm_.memory(), kCodePage);
  auto path = ExitPath::find(code, pc, search);
  return path ? std::make_unique<ExitPath>(std::move(*path)) : nullptr;
}

}  // namespace vmscope::hotspot
