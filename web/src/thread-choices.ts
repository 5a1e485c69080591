import type { CallTree, Summary, ThreadGroup } from "./data";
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

/** All threads; then each kind, with its busiest groups, each with its busiest members. */
export function threadChoices({ threadGroups, threadNames }: Summary, { leaves }: CallTree): ThreadChoice[] {
  const times = new Float64Array(threadNames.length);
  leaves.thread.forEach((thread, leaf) => (times[thread] += leaves.nanos[leaf]));
  const whole = times.reduce((sum, nanos) => sum + nanos, 0);

  const choices: ThreadChoice[] = [{ label: "All threads" }];
  const add = (level: number, title: string, threads: number[]) => {
    const nanos = threads.reduce((sum, thread) => sum + times[thread], 0);
    choices.push({ label: `${INDENT.repeat(level)}${title} – ${formatPercent(nanos, whole)}`, threads });
  };
  const threadsOf = (groups: ThreadGroup[]) => groups.flatMap((group) => group.threads);
  const addRest = (level: number, threads: number[]) => {
    if (threads.length > 0) add(level, `${threads.length.toLocaleString("en")} more`, threads);
  };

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
