import type { CallTree } from "./data";

/** The call tree, summed over some of the threads. */
export interface Selection {
  tree: CallTree;
  /** The indices of the selected threads' leaves. */
  leaves: Uint32Array;
  /** Nanoseconds by node, callees included. */
  totals: Float64Array;
}

/** Without `threads` or `category`, selects them all. */
export function select(tree: CallTree, threads?: ReadonlySet<number>, category?: number): Selection {
  const { node, thread, nanos } = tree.leaves;
  const totals = new Float64Array(tree.parent.length);
  const leaves = new Uint32Array(node.length);
  let count = 0;
  for (let leaf = 0; leaf < node.length; leaf++) {
    if (threads && !threads.has(thread[leaf])) continue;
    if (category !== undefined && tree.leaves.category[leaf] !== category) continue;
    leaves[count++] = leaf;
    totals[node[leaf]] += nanos[leaf];
  }
  for (let child = totals.length - 1; child > 0; child--) totals[tree.parent[child]] += totals[child];
  return { tree, leaves: leaves.subarray(0, count), totals };
}

export interface Matches {
  /** By method. */
  methods: boolean[];
  /** The time of the stacks that hold a match, each counted once. */
  nanos: number;
}

/** Finds the methods whose name holds `query`, whatever the case. */
export function search({ tree, totals }: Selection, names: string[], query: string): Matches {
  const wanted = query.toLowerCase();
  const methods = names.map((name) => name.toLowerCase().includes(wanted));
  let nanos = 0;
  for (let node = 1; node < totals.length; ) {
    if (methods[tree.method[node]]) {
      nanos += totals[node];
      node = tree.end[node];
    } else {
      node++;
    }
  }
  return { methods, nanos };
}
