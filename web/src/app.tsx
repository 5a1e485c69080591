import { useState } from "preact/hooks";

import type { Graph, Report } from "./data";
import { EVENTS } from "./events";
import { FlameView } from "./flame-view";
import { Header } from "./header";
import { Blocking } from "./threads/blocking";
import { Lanes } from "./threads/lanes";
import { useShortcuts } from "./use-shortcuts";

interface View {
  title: string;
  shows: Graph | "lanes" | "blocking";
}

/** Only what was recorded. */
function viewsOf({ graphs, threads }: Report): View[] {
  const views: View[] = graphs.map((graph) => ({ title: EVENTS[graph.event].title, shows: graph }));
  if (threads.timeline.lanes.length > 0) views.push({ title: "Thread lanes", shows: "lanes" });
  if (threads.dumps.length > 0) views.push({ title: "Blocking", shows: "blocking" });
  return views;
}

export function App(report: Report) {
  const { summary, threads } = report;
  const views = viewsOf(report);
  const [current, setCurrent] = useState(0);
  const { shows } = views[current];
  useShortcuts(Object.fromEntries(views.map((_, position) => [position + 1, () => setCurrent(position)])));

  return (
    <>
      <Header summary={summary} />
      <nav aria-label="Views">
        {views.length > 1 &&
          views.map(({ title }, position) => (
            <button key={title} aria-pressed={position === current} onClick={() => setCurrent(position)}>
              {title}
              <kbd aria-hidden>{position + 1}</kbd>
            </button>
          ))}
      </nav>
      {shows === "lanes" && <Lanes timeline={threads.timeline} names={summary.threadNames} />}
      {shows === "blocking" && <Blocking dumps={threads.dumps} />}
      {typeof shows === "object" && <FlameView summary={summary} graph={shows} />}
    </>
  );
}
