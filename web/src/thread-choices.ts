import type { CallTree, Graph, ThreadGroup } from "./data";
import { formatPercent } from "./format";

const MOST_GROUPS = 500;
const MOST_MEMBERS = 16;
const INDENT = "\u2003";

const KIND_TITLES: Record<ThreadGroup["kind"], string> = {
  application: "All application threads",
  compiler: "All compiler threads",
  gc: "All GC threads",
  vm: "All other JVM threads",
  native: "All native threads",
};

export interface ThreadChoice {
  label: string;
  /** Absent for all threads. */
  threads?: number[];
}

/** Returns a function that sums the time of threads. */
function timer({ leaves }: CallTree, threadCount: number, category?: number): (threads: number[]) => number {
  const times = new Float64Array(threadCount + 1);
  leaves.thread.forEach((thread, leaf) => {
    if (category === undefined || leaves.category[leaf] === category) times[thread] += leaves.nanos[leaf];
  });
  return (threads) => threads.reduce((sum, thread) => sum + times[thread], 0);
}

/**
 * All threads; then each kind, with its busiest groups, each with its busiest members. A `category` changes
 * the shares in the labels, but not the order.
 */
export function threadChoices(graph: Graph, threadNames: string[], category?: number): ThreadChoice[] {
  const timeOf = timer(graph.tree, threadNames.length, category);
  const unfilteredTimeOf = timer(graph.tree, threadNames.length);
  const threadGroups = graph.threadGroups
    .map((group) => ({ ...group, nanos: unfilteredTimeOf(group.threads) }))
    .sort((a, b) => b.nanos - a.nanos);
  const whole = timeOf([...threadNames.keys(), threadNames.length]);

  const choices: ThreadChoice[] = [{ label: "All threads" }];
  const add = (level: number, title: string, threads: number[]) => {
    const share = formatPercent(timeOf(threads), whole);
    choices.push({ label: `${INDENT.repeat(level)}${title} – ${share}`, threads });
  };
  const threadsOf = (groups: ThreadGroup[]) => groups.flatMap((group) => group.threads);
  const addRest = (level: number, threads: number[]) => {
    if (threads.length > 0) add(level, `${threads.length.toLocaleString("en")} more`, threads);
  };

  const idle = new Set(graph.idleThreads);
  if (idle.size > 0) add(0, "All but idle threads", threadsOf(threadGroups).filter((one) => !idle.has(one)));
  for (const kind of new Set(threadGroups.map((group) => group.kind))) {
    const groups = threadGroups.filter((group) => group.kind === kind);
    add(0, KIND_TITLES[kind], threadsOf(groups));
    for (const { title, threads } of groups.slice(0, MOST_GROUPS)) {
      add(1, title, threads);
      if (threads.length === 1) continue;
      for (const thread of threads.slice(0, MOST_MEMBERS)) add(2, threadNames[thread], [thread]);
      addRest(2, threads.slice(MOST_MEMBERS));
    }
    addRest(1, threadsOf(groups.slice(MOST_GROUPS)));
  }
  return choices;
}
