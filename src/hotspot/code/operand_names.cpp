#include "hotspot/code/operand_names.h"

#include "model/java_names.h"

namespace vmscope::hotspot {

using Mark = OperandNames::Mark;
using MarkKind = Mark::Kind;

OperandNames::OperandNames(const Vm& vm, const JavaHeap& heap, CodeCache& code_cache, Unwinder& unwinder,
                           const model::Frames& frames, std::string_view collector)
    : vm_(vm),
      heap_(heap),
      code_cache_(code_cache),
      unwinder_(unwinder),
      frames_(frames),
      stub_names_(vm),
      profile_(vm.structs().field({"Method::_method_data"})),
      profiled_method_(vm.structs().field({"MethodData::_method"})),
      objects_move_concurrently_(collector == "ZGC" || collector == "Shenandoah") {
  if (!objects_move_concurrently_ && collector != "Epsilon") card_table_ = read_card_table();
}

uint64_t OperandNames::read_card_table() const {
  const VmStructs& structs = vm_.structs();
  if (const auto base = structs.find("CardTableModRefBS::byte_map_base")) {
    const uint64_t heap = vm_.read(structs.field({"Universe::_collectedHeap"}));
    return vm_.read(vm_.read(heap, structs.field({"CollectedHeap::_barrier_set"})), *base);
  }
  const uint64_t barriers = vm_.read(structs.field({"BarrierSet::_barrier_set"}));
  return vm_.read(vm_.read(barriers, structs.field({"CardTableBarrierSet::_card_table"})),
                  structs.field({"CardTable::_byte_map_base"}));
}

std::string OperandNames::method_name(uint64_t method) {
  const Method* found = unwinder_.methods().find(method);
  return found != nullptr ? frames_[found->function].name : "";
}

std::optional<Mark> OperandNames::metadata(uint64_t address) {
  if (address == 0) return std::nullopt;
  if (std::string name = heap_.class_name(address); !name.empty())
    return Mark{0, MarkKind::kClass, std::move(name)};
  if (const uint64_t method = vm_.read(address, profiled_method_); vm_.read(method, profile_) == address)
    return Mark{0, MarkKind::kProfile, method_name(method)};
  if (std::string name = method_name(address); !name.empty())
    return Mark{0, MarkKind::kMethod, std::move(name)};
  return std::nullopt;
}

Mark OperandNames::object(uint64_t address) const {
  Mark mark{.kind = MarkKind::kObject};
  // Such a collector mends the addresses in code only when that is next entered.
  if (objects_move_concurrently_) return mark;
  const std::string type = heap_.class_name(heap_.class_of(address));
  const std::string mirrored =
      type == "java.lang.Class" ? heap_.class_name(heap_.mirrored_class(address)) : "";
  if (!type.empty()) mark.name = mirrored.empty() ? "a " + type : "the class " + mirrored;
  return mark;
}

Mark OperandNames::java_call(uint64_t destination, bool has_inline_cache) {
  Mark mark{.kind = has_inline_cache ? MarkKind::kCachedCall : MarkKind::kDirectCall};
  auto blob = code_cache_.read_blob(destination);
  if (blob && blob->name == "InlineCacheBuffer") {
    // Until the next safepoint, a call that has changed goes through a stub: it loads the cache's value and
    // jumps.
    os::PageCache code(vm_.memory(), 512);
    const auto load = machine::decode(code, destination);
    const auto jump = load ? machine::decode(code, load->next) : std::nullopt;
    destination = jump ? jump->destination : 0;
    blob = code_cache_.read_blob(destination);
  }
  if (blob && blob->name == "vtable chunks") mark.kind = MarkKind::kMegamorphicCall;
  // A call of an interpreted method leads to a stub within the caller.
  if (blob && blob->compiled && destination < blob->compiled->stubs &&
      blob->compiled->state != CompiledMethod::State::kDead)
    mark.name = method_name(blob->compiled->method);
  return mark;
}

std::optional<Mark> OperandNames::routine_or_table(uint64_t address) {
  constexpr size_t kMostRemembered = 20'000;
  constexpr uint64_t kUserSpaceEnd = uint64_t{1} << 47;
  if (address == card_table_ && address != 0) return Mark{.kind = MarkKind::kCardTable};
  if (address >= kUserSpaceEnd) return std::nullopt;
  if (routines_.size() > kMostRemembered) routines_.clear();
  auto known = routines_.find(address);
  if (known == routines_.end()) {
    if (!code_cache_.contains(address)) {
      known = routines_.emplace(address, unwinder_.native_function_at(address)).first;
    } else if (const auto blob = code_cache_.read_blob(address); blob && !blob->compiled) {
      // The JVM does not free the stubs that compiled code calls.
      known = routines_.emplace(address, stub_names_.name_at(*blob, address)).first;
    } else {
      return std::nullopt;
    }
  }
  if (known->second.empty()) return std::nullopt;
  return Mark{0, MarkKind::kRoutine, known->second};
}

}  // namespace vmscope::hotspot
