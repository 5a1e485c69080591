import { useMemo, useRef, useState } from "preact/hooks";

import { hasCodeMap } from "./code/data";
import { CodeOffer } from "./code/offer";
import type { Report } from "./data";
import { Flame, flameName } from "./flame";
import { FlameGraph } from "./flame-graph";
import { formatTime } from "./format";
import { Header } from "./header";
import { Legend } from "./legend";
import { search, select } from "./selection";
import { threadChoices } from "./thread-choices";
import { useShortcuts } from "./use-shortcuts";

export function App({ summary, tree }: Report) {
  const { methods } = summary;
  const choices = useMemo(() => threadChoices(summary, tree), [summary, tree]);
  const [choice, setChoice] = useState(0);
  const [inverted, setInverted] = useState(false);
  const [query, setQuery] = useState("");
  const [zoomed, setZoomed] = useState<{ root: Flame; flame: Flame }>();
  const searchBox = useRef<HTMLInputElement>(null);

  const { threads } = choices[choice];
  const selection = useMemo(() => select(tree, threads && new Set(threads)), [tree, threads]);
  const root = useMemo(() => Flame.root(selection, inverted), [selection, inverted]);
  const matches = useMemo(
    () => (query ? search(selection, methods, query) : undefined),
    [selection, methods, query],
  );
  const zoom = zoomed?.root === root ? zoomed.flame : root;

  useShortcuts({
    "/": () => searchBox.current?.select(),
    i: () => setInverted(!inverted),
    Escape: () => {
      searchBox.current?.blur();
      if (query) setQuery("");
      else setZoomed(undefined);
    },
  });

  return (
    <>
      <Header summary={summary} />
      <div class="toolbar">
        <select aria-label="Threads" onChange={(event) => setChoice(event.currentTarget.selectedIndex)}>
          {choices.map(({ label }, position) => (
            <option key={position}>{label}</option>
          ))}
        </select>
        <label title="Start at the running methods, and follow their callers">
          <input type="checkbox" checked={inverted} onChange={() => setInverted(!inverted)} /> Inverted
        </label>
        <input
          type="search"
          ref={searchBox}
          placeholder="Search methods"
          aria-label="Search methods"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        <output aria-label="Matched">
          {matches && `Matched: ${formatTime(matches.nanos, root.nanos)}`}
        </output>
        <output aria-label="Zoom" class="zoom">
          {zoom !== root && `${flameName(zoom, methods)}: ${formatTime(zoom.nanos, root.nanos)}`}
        </output>
        <button disabled={zoom === root} onClick={() => setZoomed(undefined)}>
          Reset zoom
        </button>
      </div>
      {root.nanos > 0 ? (
        <FlameGraph
          root={root}
          zoom={zoom}
          onZoom={(flame) => setZoomed({ root, flame })}
          methods={methods}
          matches={matches?.methods}
          inverted={inverted}
        />
      ) : (
        <p class="graph empty">There are no CPU samples to draw.</p>
      )}
      {hasCodeMap() && <CodeOffer flame={zoom} inverted={inverted} methods={methods} />}
      <Legend />
    </>
  );
}
