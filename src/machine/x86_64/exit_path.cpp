#include "machine/x86_64/exit_path.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>

namespace vmscope::machine {

using Flow = Instruction::Flow;

namespace {

using EffectKind = Effect::Kind;

/// The longest way to a return is through HotSpot's unrolled cipher and digest stubs.
constexpr int kMostInstructions = 10'000;

std::optional<uint64_t> plus(std::optional<uint64_t> value, int64_t offset) {
  return value ? std::optional(*value + offset) : std::nullopt;
}

}  // namespace

ExitPath::ExitPath(std::span<const Effect> effects, End end, Register through)
    : end_(end), through_(through) {
  effects_.reserve(std::min<size_t>(effects.size(), 16));
  for (const Effect& effect : effects) {
    const bool merges = effect.kind == EffectKind::kClobber && !effects_.empty() &&
                        effects_.back().kind == EffectKind::kClobber;
    if (merges) {
      effects_.back().value |= effect.value;
    } else if (effect != Effect{}) {
      effects_.push_back(effect);
    }
  }
}

std::optional<ExitPath> ExitPath::find(os::PageCache& code, uint64_t pc, const Search& search) {
  struct Branch {
    uint64_t address;
    size_t effects_before;
  };
  boost::container::small_vector<Branch, 32> untried = {{pc, 0}};
  boost::container::small_vector<Effect, 128> effects;
  boost::unordered_flat_set<uint64_t> followed;  // Destinations of jumps: every loop has one.
  std::optional<ExitPath> by_jump;
  const auto path = [&](End end, Register through = Effect::kNone) {
    return ExitPath({effects.data(), effects.size()}, end, through);
  };
  const auto inside = [&](uint64_t address) { return address >= search.begin && address < search.end; };

  for (int budget = kMostInstructions; !untried.empty() && budget > 0;) {
    uint64_t address = untried.back().address;
    effects.resize(untried.back().effects_before);
    untried.pop_back();
    while (inside(address) && --budget > 0) {
      const auto instruction = decode(code, address);
      if (!instruction) break;
      if (search.stop_at(*instruction)) return path(End::kStop);
      if (instruction->flow == Flow::kReturn) return path(End::kReturn);
      effects.push_back(instruction->effect);

      if (instruction->flow == Flow::kBranch || instruction->flow == Flow::kJump) {
        if (!inside(instruction->destination)) {
          if (!by_jump && instruction->flow == Flow::kJump) by_jump = path(End::kJump);
        } else if (followed.insert(instruction->destination).second) {
          untried.push_back({instruction->destination, effects.size()});
        }
      } else if (instruction->flow == Flow::kIndirectJump && search.indirect_jumps_leave && !by_jump) {
        by_jump = path(End::kIndirectJump, instruction->through);
      }
      if (!instruction->falls_through()) break;
      address = instruction->next;
    }
  }
  return by_jump;
}

std::optional<int64_t> ExitPath::stack_pointer_rise() const {
  int64_t rise = 0;
  for (const Effect& effect : effects_) {
    if (effect.kind == EffectKind::kPush) {
      rise -= kWordSize;
    } else if (effect.kind == EffectKind::kPop && effect.target != kSp) {
      rise += kWordSize;
    } else if (effect.kind == EffectKind::kAdd && effect.target == kSp && effect.source == kSp) {
      rise += effect.value;
    } else if (effect.writes(kSp)) {
      return std::nullopt;
    }
  }
  return rise;
}

ExitPath::State ExitPath::run(const Registers& start, const os::CopiedBytes& stack) const {
  State state(start, stack);
  state.registers.set(Effect::kNone, std::nullopt);
  for (const Effect& effect : effects_) state.apply(effect);
  state.registers.set(kPc, state.registers[through_]);
  return state;
}

std::optional<uint64_t> ExitPath::State::word(uint64_t address) const {
  const auto written = std::find_if(written_.rbegin(), written_.rend(),
                                    [&](const auto& entry) { return entry.first == address; });
  return written != written_.rend() ? written->second : stack_.read(address);
}

void ExitPath::State::store(std::optional<uint64_t> address, std::optional<uint64_t> value) {
  if (address) written_.emplace_back(*address, value);
}

void ExitPath::State::pop(Register target) {
  const auto sp = registers[kSp];
  registers.set(kSp, plus(sp, kWordSize));
  registers.set(target, sp ? word(*sp) : std::nullopt);
}

void ExitPath::State::apply(const Effect& effect) {
  const std::optional<uint64_t> source = registers[effect.source];
  switch (effect.kind) {
    case EffectKind::kClobber:
      return registers.forget(effect.value);
    case EffectKind::kAdd:
      return registers.set(effect.target, plus(source, effect.value));
    case EffectKind::kAnd:
      return registers.set(effect.target,
                           source ? std::optional(*source & int64_t{effect.value}) : std::nullopt);
    case EffectKind::kLoad:
      return registers.set(effect.target, source ? word(*source + effect.value) : std::nullopt);
    case EffectKind::kStore:
      // A stub that will replace its return address with one that it has yet to compute still has the old
      // one.
      if (source) store(plus(registers[effect.target], effect.value), source);
      return;
    case EffectKind::kPush:
      registers.set(kSp, plus(registers[kSp], -int64_t{kWordSize}));
      return store(registers[kSp], source);
    case EffectKind::kPop:
      pop(effect.target);
      return registers.set(Effect::kNone, std::nullopt);
    case EffectKind::kLeave:
      registers.set(kSp, registers[kFp]);
      return pop(kFp);
  }
}

}  // namespace vmscope::machine
