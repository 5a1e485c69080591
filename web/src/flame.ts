import { FRAME_KINDS } from "./kinds";
import type { Selection } from "./selection";

/** Hands on time to a node of the call tree. */
type Emit = (node: number, nanos: number) => void;

/** Which way a flame graph follows the calls. */
interface Direction {
  /** Emits the nodes of the first row. */
  start(emit: Emit): void;
  /** Emits the nodes that follow `node`, which got `nanos`, in the next row. */
  step(node: number, nanos: number, emit: Emit): void;
}

function towardsCallees({ tree, totals }: Selection): Direction {
  const step = (node: number, _nanos: number, emit: Emit) => {
    for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) emit(child, totals[child]);
  };
  return { start: (emit) => step(0, totals[0], emit), step };
}

function towardsCallers({ tree, leaves }: Selection): Direction {
  return {
    start(emit) {
      leaves.forEach((leaf) => emit(tree.leaves.node[leaf], tree.leaves.nanos[leaf]));
    },
    step(node, nanos, emit) {
      if (tree.parent[node] !== 0) emit(tree.parent[node], nanos);
    },
  };
}

/**
 * One box of a flame graph: all nodes of the call tree that the same path of methods leads to.
 * Its children are worked out on first use, so the cost follows what is shown, not the size of the profile.
 */
export class Flame {
  readonly depth: number;
  nanos = 0;
  /** `nanos`, split by frame kind. */
  readonly kinds: number[] = FRAME_KINDS.map(() => 0);
  /** Pairs of a node and its time, until the children are known. */
  private members: number[] = [];
  private knownChildren?: Flame[];

  /** The root has neither a parent nor a method. */
  private constructor(
    private readonly selection: Selection,
    private readonly direction: Direction,
    readonly parent?: Flame,
    readonly method?: number,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  static root(selection: Selection, inverted: boolean): Flame {
    const root = new Flame(selection, (inverted ? towardsCallers : towardsCallees)(selection));
    root.nanos = selection.totals[0];
    return root;
  }

  /** Widest first. */
  get children(): Flame[] {
    return (this.knownChildren ??= this.expand());
  }

  /** The time that goes on to no child. */
  get ownNanos(): number {
    return this.children.reduce((rest, child) => rest - child.nanos, this.nanos);
  }

  private expand(): Flame[] {
    const { method, kind } = this.selection.tree;
    const children = new Map<number, Flame>();
    const emit: Emit = (node, nanos) => {
      if (nanos === 0) return;
      let child = children.get(method[node]);
      if (!child) {
        child = new Flame(this.selection, this.direction, this, method[node]);
        children.set(method[node], child);
      }
      child.nanos += nanos;
      child.kinds[kind[node]] += nanos;
      child.members.push(node, nanos);
    };
    const { members } = this;
    if (!this.parent) this.direction.start(emit);
    for (let i = 0; i < members.length; i += 2) this.direction.step(members[i], members[i + 1], emit);
    this.members = [];
    return [...children.values()].sort((a, b) => b.nanos - a.nanos);
  }
}

export function flameName(flame: Flame, methods: string[]): string {
  return flame.method === undefined ? "all" : methods[flame.method];
}
