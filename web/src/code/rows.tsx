import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

import { formatPercent } from "../format";
import { ROW_HEIGHT } from "../layout";
import { useViewport } from "../use-viewport";

const SPARE_ROWS = 10;

/** A row to bring into view, with as many of the `span` rows around it as fit. A new object scrolls again. */
export interface Reveal {
  row: number;
  span?: { begin: number; end: number };
}

interface Props {
  label: string;
  /** The titles of the columns. */
  head: ComponentChildren;
  count: number;
  cells: (row: number) => ComponentChildren;
  classOf?: (row: number) => string;
  /** The row that the keys start from; negative for none. */
  cursor: number;
  reveal?: Reveal;
  onCursor: (row: number) => void;
  /** For Enter, and for a click on a part of the row that has the class `link`. */
  onFollow?: (row: number) => void;
  onHover?: (row?: number) => void;
}

function scrollFor({ row, span }: Reveal, top: number, visibleRows: number): number {
  if (row >= top && row + 1 <= top + visibleRows && !span) return top;
  const fits = span && span.end - span.begin <= visibleRows;
  return Math.floor((fits ? span.begin + span.end : 2 * row + 1) / 2 - visibleRows / 2);
}

/** A list of rows of one height. Only those in view are in the document, so it may be of any length. */
export function Rows(props: Props) {
  const { label, head, count, cells, classOf, cursor, reveal, onCursor, onFollow, onHover } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const { top, height } = useViewport(scroller);
  const id = useId();
  const visibleRows = Math.max(Math.floor(height / ROW_HEIGHT) - 1, 1);
  const isMeasured = height > 0;

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !reveal || reveal.row < 0 || !isMeasured) return;
    element.scrollTop = scrollFor(reveal, element.scrollTop / ROW_HEIGHT, visibleRows) * ROW_HEIGHT;
  }, [reveal, isMeasured]);

  const onKeyDown = (event: KeyboardEvent) => {
    const element = scroller.current;
    if (!element || count === 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const steps: Partial<Record<string, number>> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -visibleRows,
      PageDown: visibleRows,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    if (event.key === "Enter" && cursor >= 0) onFollow?.(cursor);
    if (step === undefined) return;
    event.preventDefault();
    const from = cursor >= 0 ? cursor : Math.ceil(top / ROW_HEIGHT) - 1;
    const row = Math.min(Math.max(from + step, 0), count - 1);
    const lowest = (row + 1 - visibleRows) * ROW_HEIGHT;
    element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), row * ROW_HEIGHT);
    onHover?.();
    onCursor(row);
  };

  const onClick = (event: MouseEvent, row: number) => {
    const isLink = event.target instanceof Element && event.target.closest(".link");
    onHover?.();
    (isLink && onFollow ? onFollow : onCursor)(row);
  };

  const first = Math.max(Math.min(Math.floor(top / ROW_HEIGHT), count - visibleRows) - SPARE_ROWS, 0);
  const length = Math.min(visibleRows + 2 * SPARE_ROWS, count - first);
  return (
    <div
      class="rows"
      ref={scroller}
      tabIndex={0}
      role="listbox"
      aria-label={label}
      aria-activedescendant={cursor >= first && cursor < first + length ? `${id}-${cursor}` : undefined}
      onKeyDown={onKeyDown}
      onMouseLeave={() => onHover?.()}
    >
      <div style={{ height: (count + 1) * ROW_HEIGHT }}>
        <div class="row head" aria-hidden="true">
          {head}
        </div>
        <div style={{ height: first * ROW_HEIGHT }} />
        {Array.from({ length }, (_, i) => first + i).map((row) => (
          <div
            key={row}
            id={`${id}-${row}`}
            class={`row ${classOf?.(row) ?? ""}`}
            role="option"
            aria-selected={row === cursor}
            aria-posinset={row + 1}
            aria-setsize={count}
            onClick={(event) => onClick(event, row)}
            // Not on entering, which also happens when the keys scroll a row under the mouse.
            onMouseMove={() => onHover?.(row)}
          >
            {cells(row)}
          </div>
        ))}
      </div>
    </div>
  );
}

interface HeatProps {
  nanos: number;
  whole: number;
  exact?: boolean;
  title?: string;
}

/** A share, on a ground whose colour rises with it. Blank for none. */
export function Heat({ nanos, whole, exact = true, title }: HeatProps) {
  // By the square root, so that a few percent can be told from nothing.
  const style = { "--heat": nanos > 0 ? Math.sqrt(nanos / whole) : 0 };
  return (
    <span class="share heat" style={style} title={title}>
      {nanos > 0 && `${exact ? "" : "~"}${formatPercent(nanos, whole)}`}
    </span>
  );
}

interface PaneProps {
  name: string;
  title: string;
  /** Stands beside the title, as do the `controls`. */
  remark?: string;
  controls?: ComponentChildren;
  children?: ComponentChildren;
}

export function Pane({ name, title, remark, controls, children }: PaneProps) {
  return (
    <section class={`pane ${name}`}>
      <header>
        <h3>{title}</h3>
        {remark && (
          <p>
            <Prose text={remark} />
          </p>
        )}
        {controls}
      </header>
      {children}
    </section>
  );
}

/** A sentence in which backticks enclose commands. */
export function Prose({ text }: { text: string }) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return <>{text}</>;
  return <>{parts.map((part, i) => (i % 2 === 0 ? part : <code key={i}>{part}</code>))}</>;
}
