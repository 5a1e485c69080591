#include "hotspot/idioms/stale_position.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace vmscope::hotspot {

using Position = model::MachineCode::Position;

const Position* find_stale_position(const model::MachineCode& code) {
  using Key = std::pair<uint32_t, int32_t>;
  using Keys = boost::unordered_flat_set<Key>;
  Keys all;
  boost::unordered_flat_map<Key, Keys> preceding;
  const Position* suspect = nullptr;
  size_t most = 0;
  for (size_t i = 1; i < code.positions.size(); ++i) {
    const Position& position = code.positions[i];
    const Key before(code.positions[i - 1].scope, code.positions[i - 1].bci);
    const Key key(position.scope, position.bci);
    all.insert(before);
    const bool boxes =
        position.bytecode.starts_with("invokestatic java.lang.") && position.bytecode.ends_with(".valueOf");
    if (!boxes || before == key) continue;
    Keys& others = preceding[key];
    others.insert(before);
    if (others.size() <= most) continue;
    most = others.size();
    suspect = &position;
  }
  constexpr size_t kFewestNeighbours = 4;
  return most >= kFewestNeighbours && 3 * most >= all.size() ? suspect : nullptr;
}

}  // namespace vmscope::hotspot
