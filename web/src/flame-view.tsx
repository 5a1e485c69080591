import { useMemo, useRef, useState } from "preact/hooks";

import { hasCodeMap } from "./code/data";
import { CodeOffer } from "./code/offer";
import type { Graph, Summary } from "./data";
import { EVENTS } from "./events";
import { Flame, flameName } from "./flame";
import { FlameGraph } from "./flame-graph";
import { formatTime } from "./format";
import { Legend } from "./legend";
import { search, select } from "./selection";
import { threadChoices } from "./thread-choices";
import { useShortcuts } from "./use-shortcuts";

/** A position among the thread choices and the id of a category, which hold only for one graph. */
interface Filter {
  graph: Graph;
  choice: number;
  category?: number;
}

/** One event's flame graph and its controls. The search and the direction outlast a change of event. */
export function FlameView({ summary: { methods, threadNames }, graph }: { summary: Summary; graph: Graph }) {
  const { tree, categories } = graph;
  const words = EVENTS[graph.event];
  const [chosen, setFilter] = useState<Filter>();
  const filter: Filter = chosen?.graph === graph ? chosen : { graph, choice: 0 };
  const { choice, category } = filter;
  const choices = useMemo(() => threadChoices(graph, threadNames, category), [graph, threadNames, category]);
  const [inverted, setInverted] = useState(false);
  const [query, setQuery] = useState("");
  const [zoomed, setZoomed] = useState<{ root: Flame; flame: Flame }>();
  const searchBox = useRef<HTMLInputElement>(null);

  const { threads } = choices[choice];
  const selection = useMemo(
    () => select(tree, threads && new Set(threads), category),
    [tree, threads, category],
  );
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
      <div class="toolbar">
        <select
          aria-label="Threads"
          value={choice}
          onChange={(event) => setFilter({ ...filter, choice: event.currentTarget.selectedIndex })}
        >
          {choices.map(({ label }, position) => (
            <option key={position} value={position}>
              {label}
            </option>
          ))}
        </select>
        {categories.length > 0 && (
          <select
            aria-label={words.categories}
            value={category ?? ""}
            onChange={({ currentTarget: { value } }) => {
              setFilter({ ...filter, category: value ? Number(value) : undefined });
            }}
          >
            <option value="">All {words.categories}</option>
            {categories.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </select>
        )}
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
        <p class="graph empty">{words.empty}</p>
      )}
      {graph.event === "cpu" ? (
        hasCodeMap() && <CodeOffer flame={zoom} inverted={inverted} methods={methods} />
      ) : (
        <p class="faint">{words.meaning}</p>
      )}
      <Legend />
    </>
  );
}
