import type { Flame } from "./flame";

export const ROW_HEIGHT = 20;
const NARROWEST_BOX = 0.5;
/** Milliseconds for rows beyond the required ones, which serve only to size the scroll bar. */
const LOOK_AHEAD_TIME = 15;

/** In CSS pixels. */
export interface Box {
  flame: Flame;
  x: number;
  width: number;
  /** Where the children lie that are too narrow to be boxes. Left blank, they would pass for self time. */
  slivers?: { x: number; width: number };
}

/** By depth; each row runs from left to right. */
export type Rows = Box[][];

/** `zoom` and its ancestors fill the width. Holds at least `requiredRows` rows, if there are that many. */
export function layOut(zoom: Flame, width: number, requiredRows: number): Rows {
  const rows: Rows = [];
  for (let flame: Flame | undefined = zoom; flame; flame = flame.parent) rows.push([{ flame, x: 0, width }]);
  rows.reverse();

  const scale = width / zoom.nanos;
  const deadline = performance.now() + LOOK_AHEAD_TIME;
  while (rows.length < requiredRows || performance.now() < deadline) {
    const row: Box[] = [];
    const parents = rows[rows.length - 1];
    for (const parent of parents) {
      let x = parent.x;
      for (const flame of parent.flame.children) {
        if (flame.nanos * scale < NARROWEST_BOX) {
          parent.slivers = { x, width: parent.x + parent.width - parent.flame.ownNanos * scale - x };
          break;
        }
        row.push({ flame, x, width: flame.nanos * scale });
        x += flame.nanos * scale;
      }
    }
    if (row.length === 0 && !parents.some((parent) => parent.slivers)) break;
    rows.push(row);
  }
  return rows;
}

export function boxAt(rows: Rows, x: number, y: number): Box | undefined {
  if (y < 0) return undefined;
  return rows.at(Math.floor(y / ROW_HEIGHT))?.find((box) => box.x <= x && x < box.x + box.width);
}

export function boxOf(rows: Rows, flame: Flame): Box | undefined {
  return rows.at(flame.depth)?.find((box) => box.flame === flame);
}

/** Where an arrow key leads from `flame`; nothing for other keys. */
export function neighbour(rows: Rows, flame: Flame, key: string): Flame | undefined {
  const row = rows.at(flame.depth) ?? [];
  const position = row.findIndex((box) => box.flame === flame);
  switch (key) {
    case "ArrowUp":
      return flame.parent ?? flame;
    case "ArrowDown":
      return rows.at(flame.depth + 1)?.find((box) => box.flame.parent === flame)?.flame ?? flame;
    case "ArrowLeft":
      return position > 0 ? row[position - 1].flame : flame;
    case "ArrowRight":
      return row.at(position + 1)?.flame ?? flame;
    default:
      return undefined;
  }
}
