// Reads what src/views/page_data.h describes.

import type { EVENTS } from "./events";
import { type PackedLane, type Threads, unpackThreads } from "./threads/data";

export interface ThreadGroup {
  title: string;
  kind: "application" | "compiler" | "gc" | "vm" | "native";
  /** By falling time. */
  threads: number[];
}

/** One event's time in stacks. */
export interface Graph {
  event: keyof typeof EVENTS;
  threadGroups: ThreadGroup[];
  /** States or classes of locks, by falling time. */
  categories: { id: number; label: string }[];
  idleThreads: number[];
  tree: CallTree;
}

export interface Summary {
  headline: string;
  facts: { label: string; text: string }[];
  findings: { title: string; evidence: string; advice: string }[];
  methods: string[];
  threadNames: string[];
  graphs: Omit<Graph, "tree">[];
}

/** Columns that are indexed by node. Nodes are in pre-order; node 0 is the root, and is no method. */
export interface CallTree {
  parent: Uint32Array;
  /** The first node after this one's subtree. */
  end: Uint32Array;
  method: Uint32Array;
  kind: Uint8Array;
  /** The self time of one thread in one node and category. An unknown thread comes after all named ones. */
  leaves: { node: Uint32Array; thread: Uint32Array; category: Uint32Array; nanos: Float64Array };
}

export interface Report {
  summary: Summary;
  graphs: Graph[];
  threads: Threads;
}

const KINDS_PER_METHOD = 16;

export function unpack(elementId: string): Response {
  const text = atob(document.getElementById(elementId)?.textContent ?? "");
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  return new Response(new Response(packed).body?.pipeThrough(new DecompressionStream("gzip")));
}

class NumberReader {
  private position = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** Multiplies where it could shift, since nanoseconds exceed 32 bits. */
  next(): number {
    let byte = this.bytes[this.position++];
    let value = byte & 0x7f;
    for (let scale = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.bytes[this.position++];
      value += (byte & 0x7f) * scale;
    }
    return value;
  }
}

function readShape(reader: NumberReader): Pick<CallTree, "parent" | "end"> {
  const count = reader.next();
  const parent = new Uint32Array(count);
  const end = new Uint32Array(count).fill(count);
  for (let node = 1; node < count; node++) {
    let open = node - 1;
    for (let ended = reader.next(); ended > 0; ended--) {
      end[open] = node;
      open = parent[open];
    }
    parent[node] = open;
  }
  return { parent, end };
}

function readFrames(reader: NumberReader, count: number): Pick<CallTree, "method" | "kind"> {
  const method = new Uint32Array(count);
  const kind = new Uint8Array(count);
  for (let node = 1; node < count; node++) {
    const frame = reader.next();
    method[node] = Math.floor(frame / KINDS_PER_METHOD);
    kind[node] = frame % KINDS_PER_METHOD;
  }
  return { method, kind };
}

function readLeaves(reader: NumberReader): CallTree["leaves"] {
  const count = reader.next();
  let previous = 0;
  return {
    node: new Uint32Array(count).map(() => (previous += reader.next())),
    thread: new Uint32Array(count).map(() => reader.next()),
    category: new Uint32Array(count).map(() => reader.next()),
    nanos: new Float64Array(count).map(() => reader.next()),
  };
}

function readTree(reader: NumberReader): CallTree {
  const shape = readShape(reader);
  const frames = readFrames(reader, shape.parent.length);
  return { ...shape, ...frames, leaves: readLeaves(reader) };
}

export async function loadReport(): Promise<Report> {
  const summary = (await unpack("summary").json()) as Summary;
  const reader = new NumberReader(new Uint8Array(await unpack("tree").arrayBuffer()));
  const graphs = summary.graphs.map((graph) => ({ ...graph, tree: readTree(reader) }));
  const threads = unpackThreads((await unpack("threads").json()) as Threads<PackedLane>);
  return { summary, graphs, threads };
}
