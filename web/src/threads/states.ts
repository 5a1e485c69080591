/** In the order of model::ThreadState. `colour` names a CSS variable, which depends on the theme. */
export const THREAD_STATES = [
  { label: "unknown", colour: "--marker" },
  { label: "running", colour: "--running" },
  { label: "native", colour: "--in-native" },
  { label: "blocked", colour: "--blocked" },
  { label: "waiting", colour: "--waiting" },
  { label: "parked", colour: "--parked" },
  { label: "sleeping", colour: "--sleeping" },
] as const;
