import type { Flame } from "../flame";
import { INLINED } from "../kinds";
import type { CodeMap, Compilation, InlineTree } from "./data";

/** A method of the flame graph within one compilation: its own, or that of a host. */
export interface Copy {
  compilation: Compilation;
  isOwn: boolean;
  /** The method's nodes in the inline tree, but for those within another. */
  nodes: number[];
  nanos: number;
}

/** The first node after the subtree of `node`. */
export function subtreeEnd({ depth }: InlineTree, node: number): number {
  let end = node + 1;
  while (end < depth.length && depth[end] > depth[node]) end++;
  return end;
}

/** The most time first, then its own compilations. */
export function copiesOf(map: CodeMap, graphMethod: number): Copy[] {
  const copies: Copy[] = [];
  for (const compilation of map.compilations) {
    const { tree } = compilation;
    const nodes: number[] = [];
    for (let node = 0; node < tree.method.length; ) {
      const matches = map.methods[tree.method[node]].graphMethod === graphMethod;
      if (matches) nodes.push(node);
      node = matches ? subtreeEnd(tree, node) : node + 1;
    }
    const nanos = nodes.reduce((sum, node) => sum + tree.nanos[node], 0);
    if (nodes.length > 0) copies.push({ compilation, isOwn: nodes[0] === 0, nodes, nanos });
  }
  return copies.sort((a, b) => b.nanos - a.nanos || Number(b.isOwn) - Number(a.isOwn));
}

/** The method in whose compiled code most of a box's time lies. `flame` must not be of an inverted graph. */
export function hostOf(flame: Flame): number | undefined {
  let host = flame;
  while (host.parent && host.kinds[INLINED] > host.nanos / 2) host = host.parent;
  return host.method;
}

/** The first copy in the code of `host`, or else the first of all. */
export function firstChoice(map: CodeMap, copies: Copy[], host?: number): number {
  const isInHost = ({ compilation }: Copy) => map.methods[compilation.tree.method[0]].graphMethod === host;
  return Math.max(copies.findIndex(isInHost), 0);
}
