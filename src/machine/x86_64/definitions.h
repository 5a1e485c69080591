#pragma once

#include <vector>

#include "machine/flow_graph.h"
#include "machine/x86_64/operation.h"

namespace vmscope::machine {

/// For each value that an instruction takes from a register, the instruction that put it there: kNone where
/// paths disagree, or the value is older than the code.
class Definitions {
 public:
  using Node = FlowGraph::Node;

  struct Inputs {
    std::array<Node, 3> reg;  ///< For each operand: of the register if it is read, or of the address's base.
    std::array<Node, 3> index;  ///< For each operand: of the address's index.
    Node flags;                 ///< Whether or not they are read.
  };

  Definitions() = default;
  Definitions(std::span<const Operation> operations, const FlowGraph& graph);

  const Inputs& operator[](Node node) const { return inputs_[node]; }

 private:
  std::vector<Inputs> inputs_;
};

}  // namespace vmscope::machine
