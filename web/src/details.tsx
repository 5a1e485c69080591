import type { RenderableProps } from "preact";

import { type Flame, flameName } from "./flame";
import { formatPercent, formatTime } from "./format";
import { FRAME_KINDS } from "./kinds";
import { ROW_HEIGHT } from "./layout";
import { Swatched } from "./legend";
import type { Viewport } from "./paint";

const GAP = 8;

/** A point on the upper edge of a row, within the viewport. */
interface Anchor {
  x: number;
  y: number;
  viewport: Viewport;
}

/** Opens towards the middle of the viewport, where there is room. */
export function Tooltip({ x, y, viewport: { width, height }, children }: RenderableProps<Anchor>) {
  const place = {
    ...(x < width / 2 ? { left: x + GAP } : { right: width - x + GAP }),
    ...(y < height / 2 ? { top: y + ROW_HEIGHT + GAP } : { bottom: height - y + GAP }),
  };
  return (
    <div class="details" role="tooltip" style={place}>
      {children}
    </div>
  );
}

interface Props extends Anchor {
  flame: Flame;
  /** The time of the selected threads. */
  whole: number;
  methods: string[];
  inverted: boolean;
}

/** The tooltip of a box. */
export function Details({ flame, whole, methods, inverted, ...anchor }: Props) {
  const invertedLabel = flame.depth === 1 ? "Self" : "Through here";
  const kinds = flame.kinds.map((nanos, kind) => ({ nanos, kind })).filter(({ nanos }) => nanos > 0);
  return (
    <Tooltip {...anchor}>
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
            <Swatched key={kind} {...FRAME_KINDS[kind]} share={formatPercent(nanos, flame.nanos)} />
          ))}
      </ul>
    </Tooltip>
  );
}
