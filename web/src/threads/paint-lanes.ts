import { formatInstant } from "../format";
import { cleared, type Viewport } from "../paint";
import type { Lane } from "./data";
import { AXIS_HEIGHT, LANE_HEIGHT, NAME_WIDTH, type Scale } from "./geometry";
import { THREAD_STATES } from "./states";

const BAR_HEIGHT = LANE_HEIGHT - 4;
const MARK_WIDTH = 5;
const NAME_GAP = 10;
const NARROWEST_TICK = 80;

/** For each pixel of the scale, the time in each state. So a state too brief for a pixel still adds up. */
function columnsOf({ spans }: Lane, scale: Scale): Float64Array {
  const columns = new Float64Array(Math.ceil(scale.width) * THREAD_STATES.length);
  for (const { start, end, parts } of spans) {
    const left = scale.clamp(scale.x(start)) - NAME_WIDTH;
    const right = scale.clamp(scale.x(end)) - NAME_WIDTH;
    for (let pixel = Math.floor(left); pixel < right; pixel++) {
      const covered = Math.min(right, pixel + 1) - Math.max(left, pixel);
      for (const { state, nanos } of parts) {
        columns[pixel * THREAD_STATES.length + state] += (covered * nanos) / (end - start);
      }
    }
  }
  return columns;
}

class LanePainter {
  private readonly stateColours: string[];
  private readonly style: CSSStyleDeclaration;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly scale: Scale,
  ) {
    this.style = getComputedStyle(context.canvas);
    this.stateColours = THREAD_STATES.map(({ colour }) => this.style.getPropertyValue(colour));
  }

  lane(lane: Lane, name: string, y: number): void {
    const top = y + (LANE_HEIGHT - BAR_HEIGHT) / 2;
    this.life(lane, y + LANE_HEIGHT / 2);
    this.states(columnsOf(lane, this.scale), top);
    this.use("--text");
    this.mark(lane.start, top, MARK_WIDTH);
    this.mark(lane.end, top, -MARK_WIDTH);
    this.name(name, y + LANE_HEIGHT / 2);
  }

  axis(width: number): void {
    const { context, scale } = this;
    context.clearRect(0, 0, width, AXIS_HEIGHT);
    const least = scale.time(NARROWEST_TICK) - scale.time(0);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    this.use("--faint");
    for (let time = Math.ceil(scale.range.from / step) * step; time < scale.range.to; time += step) {
      const x = Math.round(scale.x(time));
      const label = formatInstant(time, step);
      context.fillRect(x, 4, 1, AXIS_HEIGHT - 6);
      if (x + 4 + context.measureText(label).width < width) context.fillText(label, x + 4, AXIS_HEIGHT / 2);
    }
  }

  /** Shows where no state covers it. Without a start, it is unknown how long the thread has been there. */
  private life({ start, end = Infinity }: Lane, y: number): void {
    const { context, scale } = this;
    const left = scale.clamp(scale.x(start ?? end));
    this.use("--line");
    context.fillRect(left, y - 1, scale.clamp(scale.x(end)) - left, 2);
  }

  /** A column is divided among its states. Equal neighbours are drawn as one. */
  private states(columns: Float64Array, top: number): void {
    const count = THREAD_STATES.length;
    const pixels = columns.length / count;
    const isAlike = (a: number, b: number) =>
      THREAD_STATES.every((_, state) => columns[a * count + state] === columns[b * count + state]);
    for (let first = 0, end = 0; first < pixels; first = end) {
      while (end < pixels && isAlike(first, end)) end++;
      const shares = columns.subarray(first * count, (first + 1) * count);
      const whole = shares.reduce((sum, share) => sum + share);
      let y = top + BAR_HEIGHT;
      shares.forEach((share, state) => {
        if (share === 0) return;
        const height = (BAR_HEIGHT * share) / whole;
        this.context.fillStyle = this.stateColours[state];
        this.context.fillRect(NAME_WIDTH + first, (y -= height), end - first, height);
      });
    }
  }

  /** A triangle that stands on `time`, and points into the thread's life. */
  private mark(time: number | undefined, top: number, width: number): void {
    const { context, scale } = this;
    if (time === undefined || time < scale.range.from || time > scale.range.to) return;
    const x = scale.x(time);
    context.beginPath();
    context.moveTo(x, top);
    context.lineTo(x + width, top + BAR_HEIGHT / 2);
    context.lineTo(x, top + BAR_HEIGHT);
    context.fill();
  }

  /** A name that is too long loses its middle, since threads differ at either end. */
  private name(name: string, y: number): void {
    const room = NAME_WIDTH - NAME_GAP;
    const needed = this.context.measureText(name).width;
    const characters = Array.from(name);
    const kept = Math.max(Math.floor((characters.length * room) / needed / 2) - 1, 1);
    const short = `${characters.slice(0, kept).join("")}…${characters.slice(-kept).join("")}`;
    this.context.fillText(needed > room ? short : name, 0, y, room);
  }

  private use(colour: string): void {
    this.context.fillStyle = this.style.getPropertyValue(colour);
  }
}

export function paintLanes(
  canvas: HTMLCanvasElement,
  { lanes, names, scale }: { lanes: Lane[]; names: string[]; scale: Scale },
  viewport: Viewport,
): void {
  const { top, width, height } = viewport;
  const context = cleared(canvas, viewport);
  if (!context || width === 0) return;
  const painter = new LanePainter(context, scale);
  const end = Math.min(Math.ceil((top + height) / LANE_HEIGHT), lanes.length);
  for (let row = Math.floor(top / LANE_HEIGHT); row < end; row++) {
    painter.lane(lanes[row], names[lanes[row].thread], AXIS_HEIGHT + row * LANE_HEIGHT - top);
  }
  painter.axis(width);
}
