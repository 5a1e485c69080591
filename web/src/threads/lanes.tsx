import { useMemo, useRef, useState } from "preact/hooks";

import { formatCount, formatDuration, formatInstant } from "../format";
import { Swatched } from "../legend";
import { useShortcuts } from "../use-shortcuts";
import type { Timeline } from "./data";
import type { Range } from "./geometry";
import { LaneChart } from "./lane-chart";
import { THREAD_STATES } from "./states";

export function Lanes({ timeline, names }: { timeline: Timeline; names: string[] }) {
  const { nanos, resolution, leftOut } = timeline;
  const whole = useMemo(() => ({ from: 0, to: Math.max(nanos, 1) }), [nanos]);
  const [range, setRange] = useState<Range>(whole);
  const [query, setQuery] = useState("");
  const searchBox = useRef<HTMLInputElement>(null);
  const lanes = useMemo(
    () => timeline.lanes.filter(({ thread }) => names[thread].toLowerCase().includes(query.toLowerCase())),
    [timeline, names, query],
  );
  const isZoomed = range.to - range.from < nanos;

  useShortcuts({
    "/": () => searchBox.current?.select(),
    Escape: () => {
      searchBox.current?.blur();
      if (query) setQuery("");
      else setRange(whole);
    },
  });

  return (
    <>
      <div class="toolbar">
        <input
          type="search"
          ref={searchBox}
          placeholder="Search threads"
          aria-label="Search threads"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        <output aria-label="Shown">
          {`${formatCount(lanes.length, "thread")}, the busiest groups first.`}
          {leftOut > 0 && ` The page has no room for ${leftOut.toLocaleString("en")} more.`}
          {resolution > 0 && ` Changes within ${formatDuration(resolution)} show as shares.`}
        </output>
        <output aria-label="Zoom" class="zoom">
          {isZoomed && `${formatInstant(range.from)} to ${formatInstant(range.to)}`}
        </output>
        <button disabled={!isZoomed} onClick={() => setRange(whole)}>
          Reset zoom
        </button>
      </div>
      {lanes.length > 0 ? (
        <LaneChart timeline={timeline} lanes={lanes} names={names} range={range} onRange={setRange} />
      ) : (
        <p class="graph empty">No thread has such a name.</p>
      )}
      <footer>
        <ul class="kinds" aria-label="States">
          {THREAD_STATES.slice(1).map((state) => (
            <Swatched key={state.label} {...state} />
          ))}
          <li>
            <span class="swatch life" />
            not seen
          </li>
          <li>
            <span class="swatch start" />
            start
          </li>
          <li>
            <span class="swatch end" />
            end
          </li>
        </ul>
        <p>
          <kbd>←↑↓→</kbd> move <kbd>+</kbd>
          <kbd>-</kbd> or drag to zoom <kbd>Esc</kbd> reset <kbd>/</kbd> search
        </p>
      </footer>
    </>
  );
}
