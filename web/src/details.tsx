import { type Flame, flameName } from "./flame";
import { formatPercent, formatTime } from "./format";
import { ROW_HEIGHT } from "./layout";
import { KindLabel } from "./legend";
import type { Viewport } from "./paint";

const GAP = 8;

interface Props {
  flame: Flame;
  /** The time of the selected threads. */
  whole: number;
  methods: string[];
  inverted: boolean;
  /** A point on the upper edge of the box, within the viewport. */
  x: number;
  y: number;
  viewport: Viewport;
}

/** The tooltip of a box. It opens towards the middle of the viewport, where there is room. */
export function Details({ flame, whole, methods, inverted, x, y, viewport: { width, height } }: Props) {
  const place = {
    ...(x < width / 2 ? { left: x + GAP } : { right: width - x + GAP }),
    ...(y < height / 2 ? { top: y + ROW_HEIGHT + GAP } : { bottom: height - y + GAP }),
  };
  const invertedLabel = flame.depth === 1 ? "Self" : "Through here";
  const kinds = flame.kinds.map((nanos, kind) => ({ nanos, kind })).filter(({ nanos }) => nanos > 0);
  return (
    <div class="details" role="tooltip" style={place}>
      <strong>{flameName(flame, methods)}</strong>
      <dl>
        <dt>{inverted && flame.parent ? invertedLabel : "Total"}</dt>
        <dd>{formatTime(flame.nanos, whole)}</dd>
        {!inverted && flame.parent && (
          <>
            <dt>Self</dt>
            <dd>{formatTime(flame.ownNanos, whole)}</dd>
          </>
        )}
      </dl>
      <ul class="kinds">
        {kinds
          .sort((a, b) => b.nanos - a.nanos)
          .map(({ nanos, kind }) => (
            <KindLabel key={kind} kind={kind} share={formatPercent(nanos, flame.nanos)} />
          ))}
      </ul>
    </div>
  );
}
