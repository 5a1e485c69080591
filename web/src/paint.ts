import { type Flame, flameName } from "./flame";
import { FRAME_KINDS } from "./kinds";
import { type Box, ROW_HEIGHT, type Rows } from "./layout";

const BOX_HEIGHT = ROW_HEIGHT - 1;
const MIX_HEIGHT = 4;
const PADDING = 4;
const NARROWEST_LABEL = 20;
const FADED = 0.45;
const PACKAGE = /^([a-z]\w*\.)+(?=.+\.)/;
const CLASS = /^[A-Z][\w$]*(\.|::)(?=.)/;

export interface Scene {
  rows: Rows;
  methods: string[];
  zoom: Flame;
  /** By method; absent without a search. */
  matches?: boolean[];
  outlined?: Flame;
}

/** The part of the graph that the canvas shows, in CSS pixels. No browser allows a canvas as tall as all. */
export interface Viewport {
  top: number;
  width: number;
  height: number;
}

class Painter {
  private readonly style: CSSStyleDeclaration;
  private readonly colours = new Map<string, string>();

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly scene: Scene,
  ) {
    this.style = getComputedStyle(context.canvas);
  }

  box({ flame, x, width, slivers }: Box, y: number): void {
    const { context, scene } = this;
    const matched = flame.method !== undefined && scene.matches?.[flame.method];
    const faded = !matched && (scene.matches !== undefined || flame.depth < scene.zoom.depth);
    const inner = width > 3 ? width - 1 : width;
    const heaviest = Math.max(...flame.kinds);
    const kindColour = heaviest > 0 ? FRAME_KINDS[flame.kinds.indexOf(heaviest)].colour : "--marker";

    context.globalAlpha = FADED;
    if (slivers) this.fill("--marker", slivers.x, y + ROW_HEIGHT, slivers.width, BOX_HEIGHT);
    context.globalAlpha = faded ? FADED : 1;
    this.fill(matched ? "--match" : kindColour, x, y, inner, BOX_HEIGHT);
    if (heaviest > 0 && heaviest < flame.nanos && !matched) this.mix(flame, x, y, inner);
    context.globalAlpha = faded ? 0.7 : 1;
    this.label(flameName(flame, scene.methods), x + PADDING, y, inner - 2 * PADDING);
    context.globalAlpha = 1;
    if (flame !== scene.outlined) return;
    context.strokeStyle = this.colour("--text");
    context.lineWidth = 1.5;
    context.strokeRect(x + 0.75, y + 0.75, Math.max(inner - 1.5, 0), BOX_HEIGHT - 1.5);
  }

  /** A strip along the lower edge that is divided among the frame kinds. */
  private mix(flame: Flame, left: number, y: number, width: number): void {
    let x = left;
    flame.kinds.forEach((nanos, kind) => {
      const part = (width * nanos) / flame.nanos;
      if (part > 0) this.fill(FRAME_KINDS[kind].colour, x, y + BOX_HEIGHT - MIX_HEIGHT, part, MIX_HEIGHT);
      x += part;
    });
  }

  /** A name that is too long loses its package, then its class, then its end. */
  private label(name: string, x: number, y: number, room: number): void {
    if (room < NARROWEST_LABEL) return;
    const { context } = this;
    let text = name;
    for (const qualifier of [PACKAGE, CLASS]) {
      if (context.measureText(text).width > room) text = text.replace(qualifier, "");
    }
    const needed = context.measureText(text).width;
    if (needed > room) {
      const characters = Array.from(text);
      text = `${characters.slice(0, Math.max((characters.length * room) / needed - 2, 1)).join("")}…`;
    }
    context.fillStyle = this.colour("--text");
    context.fillText(text, x, y + BOX_HEIGHT / 2, room);
  }

  private fill(colour: string, x: number, y: number, width: number, height: number): void {
    this.context.fillStyle = this.colour(colour);
    this.context.fillRect(x, y, width, height);
  }

  private colour(variable: string): string {
    const colour = this.colours.get(variable) ?? this.style.getPropertyValue(variable);
    this.colours.set(variable, colour);
    return colour;
  }
}

/** Fits the canvas to the viewport, and returns a context that counts in CSS pixels and has the font. */
export function cleared(canvas: HTMLCanvasElement, viewport: Viewport): CanvasRenderingContext2D | null {
  canvas.width = Math.round(viewport.width * devicePixelRatio);
  canvas.height = Math.round(viewport.height * devicePixelRatio);
  const context = canvas.getContext("2d");
  if (!context) return null;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}

export function paint(canvas: HTMLCanvasElement, scene: Scene, viewport: Viewport): void {
  const { top, height } = viewport;
  const context = cleared(canvas, viewport);
  if (!context) return;
  const painter = new Painter(context, scene);
  const first = Math.max(Math.floor(top / ROW_HEIGHT) - 1, 0);
  for (const row of scene.rows.slice(first, Math.ceil((top + height) / ROW_HEIGHT))) {
    for (const box of row) painter.box(box, box.flame.depth * ROW_HEIGHT - top);
  }
}
