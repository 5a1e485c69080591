import { subtreeEnd } from "./copies";
import type { InlineTree, Listing } from "./data";

/** What the user points at or has chosen, in one of the three panes. */
export type Pick = { nodes: number[] } | { line: number } | { instruction: number };

/** What belongs to a pick, in each pane. */
export interface Picked {
  nodes: Set<number>;
  /** In the order in which they are worth showing. */
  lines: Set<number>;
  instructions: Set<number>;
}

export function parentsOf({ depth }: InlineTree): number[] {
  const path: number[] = [];
  return depth.map((level, node) => {
    path[level] = node;
    return level === 0 ? 0 : path[level - 1];
  });
}

export function pickOut(pick: Pick | undefined, tree: InlineTree, listing?: Listing): Picked {
  const picked: Picked = { nodes: new Set(), lines: new Set(), instructions: new Set() };
  if (pick && "nodes" in pick) {
    for (const first of pick.nodes) {
      for (let node = subtreeEnd(tree, first) - 1; node >= first; node--) picked.nodes.add(node);
    }
  }
  if (!pick || !listing) return picked;

  const { origins, instructions } = listing;
  if ("instruction" in pick) {
    const { node, lines } = origins[instructions.origin[pick.instruction]];
    return { nodes: new Set([node]), lines: new Set(lines), instructions: new Set([pick.instruction]) };
  }

  const parents = parentsOf(tree);
  const belongs = origins.map((origin) => {
    let found = false;
    let { node } = origin;
    for (const line of origin.lines) {
      if ("line" in pick ? line === pick.line : picked.nodes.has(node)) {
        found = true;
        picked.nodes.add(node);
        picked.lines.add(line);
      }
      node = parents[node];
    }
    return found;
  });
  instructions.origin.forEach((origin, at) => belongs[origin] && picked.instructions.add(at));
  return picked;
}

/** The member with the most time, and of equals the first in order. */
export function hottest(members: Iterable<number>, nanosOf: (member: number) => number): number | undefined {
  return [...members].sort((a, b) => nanosOf(b) - nanosOf(a) || a - b).at(0);
}

/** How a pane takes part in picking. */
export interface Link {
  /** The last click or key. A new object asks the other panes to scroll to it. */
  pick?: Pick;
  chosen: Picked;
  /** By the mouse if it is over a row, and otherwise the same as `chosen`. */
  shown: Picked;
  onPick: (pick: Pick) => void;
  onHover: (pick?: Pick) => void;
}
