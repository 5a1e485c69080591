// Reads what src/views/page_threads.cpp writes. Times are nanoseconds from the start of the recording.

/** A time in which a thread kept its state and stack, or several brief ones in a row. */
export interface Span {
  start: number;
  end: number;
  /** An index into the timeline's `tops`; of the longest part, if it is merged. */
  top: number;
  isMerged: boolean;
  parts: { state: number; nanos: number }[];
}

export interface Lane {
  thread: number;
  /** Absent if it lies outside the recording. */
  start?: number;
  end?: number;
  spans: Span[];
}

export interface Timeline<Row = Lane> {
  nanos: number;
  /** The most that a merged span lasts; 0 if none is merged. */
  resolution: number;
  /** The number of threads that have no lane. */
  leftOut: number;
  lanes: Row[];
  /** The newest frame of a stack, and maybe one further down. */
  tops: string[][];
}

export interface Dump {
  title: string;
  verdict: string;
  trees: {
    title: string;
    rows: { indent: number; text: string; tone: "plain" | "faint" | "strong" | "alert" }[];
  }[];
}

export interface Threads<Row = Lane> {
  timeline: Timeline<Row>;
  dumps: Dump[];
}

/** A span is the gap since the one before, its top, 1 if it is merged, then pairs of a state and its time. */
export type PackedLane = Omit<Lane, "spans"> & { spans: number[][] };

function unpackLane(lane: PackedLane): Lane {
  let end = 0;
  const spans = lane.spans.map(([gap, top, merged, ...pairs]): Span => {
    const start = (end += gap);
    const parts: Span["parts"] = [];
    for (let i = 0; i < pairs.length; i += 2) {
      parts.push({ state: pairs[i], nanos: pairs[i + 1] });
      end += pairs[i + 1];
    }
    return { start, end, top, isMerged: merged === 1, parts };
  });
  return { ...lane, spans };
}

export function unpackThreads({ timeline, dumps }: Threads<PackedLane>): Threads {
  return { timeline: { ...timeline, lanes: timeline.lanes.map(unpackLane) }, dumps };
}
