#pragma once

#include <functional>

#include "hotspot/idioms/roles.h"

// What the families of idioms share.
namespace vmscope::hotspot::idioms {

using machine::Operand;
using machine::Operation;
using Index = DecodedCode::Index;
using Flow = Operation::Flow;
using Op = Operation::Kind;
using MarkKind = DecodedCode::Mark::Kind;
using Kind = Role::Kind;

constexpr Index kNone = DecodedCode::kNone;
/// Compiled code keeps the current JavaThread here.
constexpr machine::Slot kThread = machine::kR15;

/// Gives roles to instructions. Each keeps the first that it gets, and kNone is ignored.
class Labeller {
 public:
  explicit Labeller(const DecodedCode& code)
      : code_(code), roles_{std::vector<Role>(code.size()), std::vector<Index>(code.size(), kNone)} {}

  Kind operator[](Index at) const { return at < code_.size() ? roles_.by_instruction[at].kind : Kind::kNone; }

  void set(Index at, const Role& role);
  void set(Index at, Kind kind) { set(at, Role{kind}); }
  void set(std::span<const Index> all, const Role& role);
  /// From `begin` up to `end`.
  void set_range(Index begin, Index end, Kind kind);
  /// A branch, and the comparison that decides it.
  void set_test(Index branch, Kind kind);
  /// `at` if it `belongs`, and likewise the nearby instructions that compute its operands.
  void set_with_inputs(Index at, Kind kind, const std::function<bool(Index)>& belongs);
  void set_failure(Index branch, Index call) { roles_.failure[branch] = call; }

  Roles take() && { return std::move(roles_); }

 private:
  const DecodedCode& code_;
  Roles roles_;
};

/// The code that does nothing but lead to a call: it works out arguments and saves registers.
struct Approach {
  std::vector<Index> steps;   ///< With the call.
  std::vector<Index> guards;  ///< The branches that lead into it.
};
Approach approach_to(const DecodedCode& code, Index call);
/// The moves with which a slow path returns from `call` to the main path.
std::span<const Index> way_back(const DecodedCode& code, Index call);

/// What runs only if `branch` goes to `head`. Empty if that is too much to be an idiom.
std::span<const Index> arm(const DecodedCode& code, Index branch, Index head);

/// Its `[thread + offset]` operand, if it has one.
const Operand* thread_field(const Operation& operation);

/// Gives the role of `compare` to the steps by which its operands come from an object's class, if they do.
void label_class_loads(const DecodedCode& code, Labeller& labels, Index compare);

// The families, in the order in which they are applied.
void label_calls(const DecodedCode& code, Labeller& labels);
void label_frames(const DecodedCode& code, Labeller& labels);
void label_safepoints(const DecodedCode& code, Labeller& labels);
void label_checks(const DecodedCode& code, Labeller& labels);
void label_allocations(const DecodedCode& code, Labeller& labels);
void label_barriers(const DecodedCode& code, Labeller& labels);
void label_profiling(const DecodedCode& code, Labeller& labels);
void label_type_checks(const DecodedCode& code, Labeller& labels);
void label_spills(const DecodedCode& code, Labeller& labels);
void label_locks(const DecodedCode& code, Labeller& labels);
void label_arithmetic(const DecodedCode& code, Labeller& labels);

}  // namespace vmscope::hotspot::idioms
