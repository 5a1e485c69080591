// Reads what src/views/page_data.h describes.

export interface ThreadGroup {
  title: string;
  kind: "application" | "compiler" | "gc" | "vm" | "native";
  /** By falling CPU time. */
  threads: number[];
}

export interface Summary {
  headline: string;
  facts: { label: string; text: string }[];
  findings: { title: string; evidence: string; advice: string }[];
  methods: string[];
  threadNames: string[];
  /** By falling CPU time. */
  threadGroups: ThreadGroup[];
}

/** Columns that are indexed by node. Nodes are in pre-order; node 0 is the root, and is no method. */
export interface CallTree {
  parent: Uint32Array;
  /** The first node after this one's subtree. */
  end: Uint32Array;
  method: Uint32Array;
  kind: Uint8Array;
  /** The self time of one thread in one node. */
  leaves: { node: Uint32Array; thread: Uint32Array; nanos: Float64Array };
}

export interface Report {
  summary: Summary;
  tree: CallTree;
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
    nanos: new Float64Array(count).map(() => reader.next()),
  };
}

export async function loadReport(): Promise<Report> {
  const summary = (await unpack("summary").json()) as Summary;
  const reader = new NumberReader(new Uint8Array(await unpack("tree").arrayBuffer()));
  const shape = readShape(reader);
  const frames = readFrames(reader, shape.parent.length);
  return { summary, tree: { ...shape, ...frames, leaves: readLeaves(reader) } };
}
