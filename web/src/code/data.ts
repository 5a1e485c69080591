// Reads what src/views/page_code.h describes. Each block is unpacked on first use.

import { useEffect, useState } from "preact/hooks";

import { unpack } from "../data";

/** In place of an index. */
export const NONE = -1;

/** An index into `CodeMap.texts`. */
type Text = number;

/** Columns that are indexed by node, in pre-order. Node 0 is the compiled method. */
export interface InlineTree {
  /** Indices into `CodeMap.methods`. */
  method: number[];
  depth: number[];
  /** Of the call, in the parent; 0 if unknown. */
  line: number[];
  /** With what is inlined into it. */
  nanos: number[];
}

export interface Compilation {
  id: number;
  compiler: Text;
  size: Text;
  state: Text;
  precise: boolean;
  samples: number;
  tree: InlineTree;
  /** An index into `CodeMap.callLists`, or NONE. */
  calls: number;
  /** A line of the listings' block, or NONE. */
  listing: number;
  /** Why it has no listing, and how to get one. */
  absence?: Text;
}

export interface Call {
  callee: Text;
  /** The main callee, as a method of the flame graph. */
  graphMethod: number;
  caller: Text;
  self: number;
  total: number;
  evidence: Text;
  reason: Text;
}

export interface CodeMap {
  texts: string[];
  /** Of all samples. */
  nanos: number;
  coarseRemark: string;
  skidRemark: string;
  /** By method of the flame graph: a sentence on what the JIT made of it. */
  offers: Text[];
  /** Only those in an inline tree are set. `graphMethod` is NONE for one that is in no stack. */
  methods: { name: string; graphMethod: number }[];
  /** The most time first. */
  compilations: Compilation[];
  callLists: { calls: Call[]; remark: Text }[];
}

export interface SourceLine {
  /** An index into `CodeMap.methods`. A method's lines are together. */
  method: number;
  /** 0 for code that has no line. */
  line: number;
  /** `HashMap.get:556`; empty for a line that has no instructions, and only fills a gap. */
  place: string;
  text: string;
  self: number;
  /** With the calls that are inlined there. */
  total: number;
  exact: boolean;
}

export interface Origin {
  node: number;
  /** Indices into `Listing.lines`: the line in `node`, then that in each of its ancestors. */
  lines: number[];
  bytecode: string;
}

export interface Listing {
  sentences: string[];
  warning: string;
  /** What to say of source that is missing; empty if none is. */
  sourceRemark: string;
  /** Columns that are indexed by instruction. */
  instructions: {
    /** In bytes from the instruction before, or from the start of the code. */
    step: number[];
    /** The sum of the steps, spelled as jumps spell it. It is added on loading. */
    offset: string[];
    text: string[];
    remark: string[];
    nanos: number[];
    samples: number[];
    origin: number[];
    exact: (0 | 1)[];
    /** Where it jumps to, or NONE. */
    target: number[];
    loopDepth: number[];
  };
  /** Data and the titles of loops, each to be shown above an instruction or after the last. */
  asides: { above: number; offset: string; text: string; loopNanos?: number }[];
  /** The hottest first. */
  regions: { begin: number; end: number; nanos: number }[];
  origins: Origin[];
  lines: SourceLine[];
}

let codeMap: Promise<CodeMap> | undefined;
let listings: Promise<string[]> | undefined;

export function hasCodeMap(): boolean {
  return Boolean(document.getElementById("compilations")?.firstChild);
}

/** Undefined until `load` has answered for this very `key`. Without a key, nothing is loaded. */
function useLoaded<Key, Value>(key: Key | undefined, load: (key: Key) => Promise<Value>): Value | undefined {
  const [loaded, setLoaded] = useState<{ key: Key; value: Value } | Error>();
  useEffect(() => {
    let wanted = true;
    if (key !== undefined) {
      load(key).then(
        (value) => wanted && setLoaded({ key, value }),
        (error: unknown) => setLoaded(new Error(String(error))),
      );
    }
    return () => (wanted = false);
  }, [key, load]);
  if (loaded instanceof Error) throw loaded;
  return loaded?.key === key ? loaded?.value : undefined;
}

const loadCodeMap = () => (codeMap ??= unpack("compilations").json() as Promise<CodeMap>);

async function loadListing(line: number): Promise<Listing> {
  listings ??= unpack("listings")
    .text()
    .then((text) => text.split("\n"));
  const listing = JSON.parse((await listings)[line]) as Listing;
  const { instructions } = listing;
  let offset = 0;
  instructions.offset = instructions.step.map((step) => (offset += step).toString(16).padStart(4, "0"));
  return listing;
}

export const useCodeMap = (needed: boolean) => useLoaded(needed || undefined, loadCodeMap);
export const useListing = (line: number) => useLoaded(line === NONE ? undefined : line, loadListing);
