import type { Listing } from "./data";

/** A fold of fewer instructions would save next to nothing. */
const SHORTEST_FOLD = 3;

export interface Span {
  begin: number;
  end: number;
}

/** `begin` and `end` are instructions. An aside has none, and begins where the one below it does. */
export type AssemblyRow = Span &
  ({ kind: "instruction" } | { kind: "fold"; nanos: number } | { kind: "aside"; aside: number });

/** The rows of a listing of which only the `open` spans need to be seen. */
export function foldedRows({ instructions, asides }: Listing, open: Span[]): AssemblyRow[] {
  const count = instructions.text.length;
  const isOpen = new Uint8Array(count + 1).fill(1, count);
  for (const { begin, end } of open) isOpen.fill(1, begin, end);

  const rows: AssemblyRow[] = [];
  let aside = 0;
  const addAsides = (at: number) => {
    for (; aside < asides.length && asides[aside].above <= at; aside++) {
      if (asides[aside].above === at) rows.push({ kind: "aside", aside, begin: at, end: at });
    }
  };
  for (let begin = 0; begin < count; ) {
    const end = isOpen.indexOf(1, begin);
    if (end - begin >= SHORTEST_FOLD) {
      const nanos = instructions.nanos.slice(begin, end).reduce((sum, part) => sum + part);
      rows.push({ kind: "fold", begin, end, nanos });
      begin = end;
    } else {
      addAsides(begin);
      rows.push({ kind: "instruction", begin, end: ++begin });
    }
  }
  if (rows.at(-1)?.kind !== "fold") addAsides(count);
  return rows;
}

/** The row that shows or hides an instruction; negative if there is none. */
export function rowOf(rows: AssemblyRow[], instruction: number): number {
  return rows.findIndex(({ begin, end }) => begin <= instruction && instruction < end);
}
