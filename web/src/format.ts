const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function formatDuration(nanos: number): string {
  if (nanos === 0) return "0 s";
  if (nanos < 999.5e3) return `${THREE_DIGITS.format(nanos / 1e3)} µs`;
  if (nanos < 999.5e6) return `${THREE_DIGITS.format(nanos / 1e6)} ms`;
  if (nanos < 999.5e9) return `${THREE_DIGITS.format(nanos / 1e9)} s`;
  return `${Math.round(nanos / 1e9).toLocaleString("en")} s`;
}

/** A time since the start of the recording, with the decimals that tell steps of `step` apart. */
export function formatInstant(nanos: number, step = 1e6): string {
  const digits = Math.max(9 - Math.floor(Math.log10(step)), 0);
  return `${(nanos / 1e9).toFixed(digits)} s`;
}

/** Only none gives `0.0%`, and only the whole `100.0%`. */
export function formatPercent(part: number, whole: number): string {
  const share = whole > 0 ? part / whole : 0;
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share >= 0.9995 && share < 1) return ">99.9%";
  return `${(100 * share).toFixed(1)}%`;
}

/** `1.2 s (34.5%)` */
export function formatTime(nanos: number, whole: number): string {
  return `${formatDuration(nanos)} (${formatPercent(nanos, whole)})`;
}

/** `1 sample`, `1,200 samples` */
export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
