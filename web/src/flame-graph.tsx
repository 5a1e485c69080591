import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Details } from "./details";
import type { Flame } from "./flame";
import { boxAt, boxOf, layOut, neighbour, ROW_HEIGHT } from "./layout";
import { paint } from "./paint";
import { useViewport } from "./use-viewport";

/** Rows are laid out in steps of this many, so that scrolling seldom has to. */
const ROWS_PER_STEP = 16;

interface Props {
  root: Flame;
  zoom: Flame;
  onZoom: (flame: Flame) => void;
  methods: string[];
  matches?: boolean[];
  inverted: boolean;
}

/** What the user points at: a place in the viewport with the mouse, or a box with the keyboard. */
type Pointer = { x: number; y: number } | { flame: Flame };

export function FlameGraph({ root, zoom, onZoom, methods, matches, inverted }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const viewport = useViewport(scroller);
  const { top, width, height } = viewport;
  const [pointer, setPointer] = useState<Pointer>();

  const requiredRows = (Math.ceil((top + height) / ROW_HEIGHT / ROWS_PER_STEP) + 1) * ROWS_PER_STEP;
  const rows = useMemo(() => layOut(zoom, width, requiredRows), [zoom, width, requiredRows]);
  const byMouse = pointer && "x" in pointer;
  const pointed = byMouse ? boxAt(rows, pointer.x, pointer.y + top) : pointer && boxOf(rows, pointer.flame);
  const outlined = pointed?.flame;

  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, { rows, methods, zoom, matches, outlined }, viewport);
  }, [rows, methods, zoom, matches, outlined, viewport]);

  const reveal = (flame: Flame) => {
    const element = scroller.current;
    if (!element) return;
    const y = flame.depth * ROW_HEIGHT;
    element.scrollTop = Math.min(Math.max(element.scrollTop, y + ROW_HEIGHT - element.clientHeight), y);
  };
  useLayoutEffect(() => reveal(zoom), [zoom]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const current = outlined ?? zoom;
    const next = event.key === "Enter" ? current : neighbour(rows, current, event.key);
    if (!next) return;
    event.preventDefault();
    if (event.key === "Enter") onZoom(next);
    setPointer({ flame: next });
    reveal(next);
  };

  return (
    <div class="graph">
      <div
        class="scroller"
        ref={scroller}
        tabIndex={0}
        role="application"
        aria-label="Flame graph"
        onKeyDown={onKeyDown}
        onBlur={() => setPointer(undefined)}
      >
        <div style={{ height: Math.max(rows.length * ROW_HEIGHT, height) }}>
          <canvas
            ref={canvas}
            style={{ width, height, cursor: byMouse && pointed ? "pointer" : "" }}
            onMouseMove={(event) => setPointer({ x: event.offsetX, y: event.offsetY })}
            onMouseLeave={() => setPointer(undefined)}
            onClick={(event) => onZoom(boxAt(rows, event.offsetX, event.offsetY + top)?.flame ?? zoom)}
          />
        </div>
      </div>
      <div aria-live="polite">
        {pointed && (
          <Details
            flame={pointed.flame}
            whole={root.nanos}
            methods={methods}
            inverted={inverted}
            x={byMouse ? pointer.x : pointed.x}
            y={pointed.flame.depth * ROW_HEIGHT - top}
            viewport={viewport}
          />
        )}
      </div>
    </div>
  );
}
