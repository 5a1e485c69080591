import type { Lane, Span } from "./data";

export const LANE_HEIGHT = 18;
export const AXIS_HEIGHT = 22;
export const NAME_WIDTH = 220;
/** Room for a mark at the very end. */
export const RIGHT_MARGIN = 6;
const SHORTEST_RANGE = 1e6;

export interface Range {
  from: number;
  to: number;
}

/** Between times and the canvas's CSS pixels. */
export class Scale {
  /** Of the part that shows time. */
  readonly width: number;

  constructor(
    readonly range: Range,
    canvasWidth: number,
  ) {
    this.width = Math.max(canvasWidth - NAME_WIDTH - RIGHT_MARGIN, 1);
  }

  x(time: number): number {
    return NAME_WIDTH + ((time - this.range.from) / (this.range.to - this.range.from)) * this.width;
  }

  time(x: number): number {
    return this.range.from + ((x - NAME_WIDTH) / this.width) * (this.range.to - this.range.from);
  }

  /** The nearest place that shows time. */
  clamp(x: number): number {
    return Math.min(Math.max(x, NAME_WIDTH), NAME_WIDTH + this.width);
  }
}

/** As near to `length` around `middle` as fits into a recording of `nanos`. */
export function rangeAround(middle: number, length: number, nanos: number): Range {
  const fitted = Math.min(Math.max(length, SHORTEST_RANGE), nanos);
  const from = Math.min(Math.max(middle - fitted / 2, 0), nanos - fitted);
  return { from, to: from + fitted };
}

export function spanAt({ spans }: Lane, time: number): Span | undefined {
  return spans.find(({ start, end }) => start <= time && time < end);
}

/** The middle of the next span, or with a `direction` of -1 of the one before. */
export function stepFrom({ spans }: Lane, time: number, direction: number): number {
  const span =
    direction > 0 ? spans.find(({ start }) => start > time) : spans.filter(({ end }) => end <= time).pop();
  return span ? (span.start + span.end) / 2 : time;
}
