// A counter's step does not tell whether a loop is unrolled: the source may say `i += 4`. But C2 follows an
// unrolled loop with a plain copy for the iterations that are left, so the factor is the ratio of their
// steps.
#include <boost/container/flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <deque>

#include "analysis/assembly/parts.h"

namespace vmscope::analysis::assembly {
namespace {

using machine::Operand;
using machine::Operation;

/// A register's Slot, or above those a place on the stack.
using Place = int64_t;

std::optional<Place> place_of(const Operand& operand) {
  if (operand.is_register()) return operand.reg;
  if (operand.is_at(machine::kSp) && operand.value >= 0) return operand.value + Place{machine::kSlotCount};
  return std::nullopt;
}

/// Follows the values that are only copied and added to.
class Values {
 public:
  /// What was in `source` at the start, plus `offset`.
  struct Value {
    Place source;
    int64_t offset;
  };

  std::optional<Value> operator[](std::optional<Place> place) const {
    if (!place) return std::nullopt;
    const auto changed = changed_.find(*place);
    return changed == changed_.end() ? Value{*place, 0} : changed->second;
  }

  void apply(const Operation& operation) {
    const auto& [target, source, unused] = operation.operands;
    std::optional<Value> result;
    if (operation.kind == Operation::Kind::kMove) result = (*this)[place_of(source)];
    if (operation.kind == Operation::Kind::kAdd && source.is_immediate()) result = (*this)[place_of(target)];
    if (operation.kind == Operation::Kind::kLea && source.index == machine::kNoSlot)
      result = (*this)[source.reg];
    if (result && operation.kind != Operation::Kind::kMove)
      result->offset += static_cast<int32_t>(source.value);

    for (uint64_t rest = operation.written; rest != 0; rest &= rest - 1)
      changed_[std::countr_zero(rest)].reset();
    if (const auto place = place_of(target); place && target.is_written) changed_[*place] = result;
  }

 private:
  boost::container::flat_map<Place, std::optional<Value>> changed_;
};

struct Counter {
  Place place;  ///< At the loop's header.
  int64_t step;
};

/// The value that changes by a constant in each pass, and decides whether there is another.
std::optional<Counter> find_counter(const DecodedCode& code, const Listing& listing, uint32_t loop) {
  const Index test = code.inputs(listing.loops[loop].test).flags;
  Values values;
  std::vector<Place> tested;
  for (const Index at : every_pass(code, listing.loops[loop])) {
    values.apply(code[at]);
    if (at != test) continue;
    for (const Operand& operand : code[at].operands) {
      if (const auto value = values[place_of(operand)]) tested.push_back(value->source);
    }
  }
  for (const Place place : tested) {
    const auto value = values[place];
    if (value && value->source == place && value->offset != 0) return Counter{place, value->offset};
  }
  return std::nullopt;
}

/// The nearest scalar loop that goes on with the counter of `loop`.
std::optional<uint32_t> find_remainder(const DecodedCode& code, const Listing& listing, uint32_t loop,
                                       const std::vector<std::optional<Counter>>& counters) {
  constexpr size_t kFarthest = 200;
  const Index header = listing.loops[loop].header;
  boost::unordered_flat_set<Index> seen = {header};
  std::deque<std::pair<Index, Values>> pending = {{header, {}}};
  for (; !pending.empty() && seen.size() < listing.loops[loop].size + kFarthest; pending.pop_front()) {
    auto& [at, values] = pending.front();
    const auto other = listing.instructions[at].loop;
    if (at != header && other && listing.loops[*other].header == at) {
      const auto value = counters[*other] ? values[counters[*other]->place] : std::nullopt;
      if (value && value->source == counters[loop]->place && listing.loops[*other].vector_bits == 0)
        return other;
      continue;
    }
    values.apply(code[at]);
    for (const Index next : code.graph().successors(at)) {
      if (seen.insert(next).second) pending.emplace_back(next, values);
    }
  }
  return std::nullopt;
}

}  // namespace

void add_loop_shapes(const DecodedCode& code, Listing& listing) {
  auto& loops = listing.loops;
  std::vector<bool> is_innermost(loops.size(), true);
  for (const Listing::Loop& loop : loops) {
    if (loop.parent) is_innermost[*loop.parent] = false;
  }
  std::vector<std::optional<Counter>> counters(loops.size());
  for (uint32_t loop = 0; loop < loops.size(); ++loop) {
    if (!is_innermost[loop]) continue;
    counters[loop] = find_counter(code, listing, loop);
    loops[loop].counts_by_one = counters[loop] && std::abs(counters[loop]->step) == 1;
    for (const Index at : every_pass(code, loops[loop]))
      loops[loop].vector_bits =
          std::max<uint32_t>(loops[loop].vector_bits, listing.instructions[at].role.vector_bits);
  }
  if (code.compilation().tier != model::Compilation::kTopTier) return;
  for (uint32_t loop = 0; loop < loops.size(); ++loop) {
    if (!counters[loop] || loops[loop].counts_by_one) continue;
    const auto remainder = find_remainder(code, listing, loop, counters);
    if (!remainder) continue;
    const auto [factor, rest] = std::div(counters[loop]->step, counters[*remainder]->step);
    if (factor > 1 && rest == 0 && std::has_single_bit(static_cast<uint64_t>(factor)))
      loops[loop].unrolled = static_cast<uint32_t>(factor);
  }
}

}  // namespace vmscope::analysis::assembly
