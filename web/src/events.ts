/** The words for each event that has a flame graph. `categories` names what its time can be narrowed to. */
export const EVENTS = {
  cpu: { title: "CPU", categories: "", meaning: "", empty: "There are no CPU samples to draw." },
  wall: {
    title: "Wall time",
    categories: "states",
    meaning: "Where threads were, running or not, summed over them.",
    empty: "There is no such wall time to draw.",
  },
  lock: {
    title: "Lock waiters",
    categories: "locks",
    meaning: "Time waited for locks, by the stack that waited.",
    empty: "No such wait for a lock was seen.",
  },
  "lock-holder": {
    title: "Lock holders",
    categories: "locks",
    meaning: "Time that other threads waited for locks, by what the holder was doing meanwhile.",
    empty: "No such wait for a lock was seen.",
  },
} as const;
