import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Tooltip } from "../details";
import { useViewport } from "../use-viewport";
import type { Lane, Timeline } from "./data";
import { AXIS_HEIGHT, LANE_HEIGHT, type Range, rangeAround, Scale, spanAt, stepFrom } from "./geometry";
import { LaneDetails } from "./lane-details";
import { paintLanes } from "./paint-lanes";

const SHORTEST_DRAG = 4;
const ZOOM_FACTORS: Partial<Record<string, number>> = { "+": 0.5, "=": 0.5, Enter: 0.5, "-": 2 };
const TIME_STEPS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };
const ROW_STEPS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20 };

interface Props {
  timeline: Timeline;
  /** The ones to show. */
  lanes: Lane[];
  names: string[];
  range: Range;
  onRange: (range: Range) => void;
}

interface Spot {
  row: number;
  time: number;
}

/** What the user points at: a place in the viewport with the mouse, or a spot with the keyboard. */
type Pointer = { x: number; y: number } | Spot;

export function LaneChart({ timeline, lanes, names, range, onRange }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const viewport = useViewport(scroller);
  const { top, width, height } = viewport;
  const scale = useMemo(() => new Scale(range, width), [range, width]);
  const [pointer, setPointer] = useState<Pointer>();
  const [dragStart, setDragStart] = useState<number>();

  useLayoutEffect(() => {
    if (canvas.current) paintLanes(canvas.current, { lanes, names, scale }, viewport);
  }, [lanes, names, scale, viewport]);

  const spotOf = (at: Pointer): Spot | undefined => {
    if ("row" in at) return at;
    const row = Math.floor((at.y + top - AXIS_HEIGHT) / LANE_HEIGHT);
    return at.y < AXIS_HEIGHT ? undefined : { row, time: scale.time(at.x) };
  };
  const spot = pointer && spotOf(pointer);
  const lane = spot && lanes.at(spot.row);
  const span = lane && spot.time >= range.from ? spanAt(lane, spot.time) : undefined;
  const y = AXIS_HEIGHT + (spot?.row ?? 0) * LANE_HEIGHT - top;
  const between = (a: number, b: number) => ({
    left: scale.clamp(Math.min(a, b)),
    width: Math.abs(scale.clamp(a) - scale.clamp(b)),
  });

  const reveal = (row: number) => {
    const element = scroller.current;
    if (!element) return;
    const lowest = AXIS_HEIGHT + (row + 1) * LANE_HEIGHT - element.clientHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), row * LANE_HEIGHT);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const { key } = event;
    const [factor, timeStep, rowStep] = [ZOOM_FACTORS[key], TIME_STEPS[key], ROW_STEPS[key]];
    if (event.altKey || event.ctrlKey || event.metaKey || !(factor ?? timeStep ?? rowStep)) return;
    event.preventDefault();
    const wanted = spot ? spot.row + (rowStep ?? 0) : Math.ceil(top / LANE_HEIGHT);
    const row = Math.min(Math.max(wanted, 0), lanes.length - 1);
    const now = spot?.time ?? (range.from + range.to) / 2;
    const time = timeStep ? stepFrom(lanes[row], now, timeStep) : Math.max(now, range.from);
    if (factor ?? (time < range.from || time > range.to)) {
      onRange(rangeAround(time, (range.to - range.from) * (factor ?? 1), timeline.nanos));
    }
    setPointer({ row, time });
    reveal(row);
  };

  const endDrag = (x: number) => {
    setDragStart(undefined);
    const dragged = between(dragStart ?? x, x);
    if (dragged.width < SHORTEST_DRAG) return;
    const [from, to] = [scale.time(dragged.left), scale.time(dragged.left + dragged.width)];
    onRange(rangeAround((from + to) / 2, to - from, timeline.nanos));
  };

  return (
    <div class="graph lanes">
      <div
        class="scroller"
        ref={scroller}
        tabIndex={0}
        role="application"
        aria-label="Thread lanes"
        onKeyDown={onKeyDown}
        onBlur={() => setPointer(undefined)}
      >
        <div style={{ height: Math.max(AXIS_HEIGHT + lanes.length * LANE_HEIGHT, height) }}>
          <canvas
            ref={canvas}
            style={{ width, height }}
            onPointerDown={(event) => {
              event.currentTarget.setPointerCapture(event.pointerId);
              setDragStart(event.offsetX);
            }}
            onPointerMove={(event) => setPointer({ x: event.offsetX, y: event.offsetY })}
            onPointerUp={(event) => endDrag(event.offsetX)}
            onPointerCancel={() => setDragStart(undefined)}
            onPointerLeave={() => setPointer(undefined)}
          />
        </div>
      </div>
      {dragStart !== undefined && pointer && "x" in pointer && (
        <div class="dragged" style={between(dragStart, pointer.x)} />
      )}
      {lane && <div class="pointed-lane" style={{ top: y, width, height: LANE_HEIGHT }} />}
      {span && (
        <div
          class="pointed-span"
          style={{ top: y, height: LANE_HEIGHT, ...between(scale.x(span.start), scale.x(span.end)) }}
        />
      )}
      <div aria-live="polite">
        {lane && dragStart === undefined && (
          <Tooltip x={scale.x(spot.time)} y={y} viewport={viewport}>
            <LaneDetails name={names[lane.thread]} lane={lane} span={span} tops={timeline.tops} />
          </Tooltip>
        )}
      </div>
    </div>
  );
}
