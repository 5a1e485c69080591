import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import { formatPercent } from "../format";
import { ASSEMBLY_HEAD, AssemblyCells, originText } from "./assembly-row";
import { type Listing, NONE } from "./data";
import { type AssemblyRow, foldedRows, rowOf, type Span } from "./folding";
import { hottest, type Link } from "./picking";
import { Pane, type Reveal, Rows } from "./rows";

/** How many instructions come out of a fold with the target of a jump. */
const AFTER_TARGET = 12;

/** An instruction to scroll to, with what should be seen around it. */
interface Goal {
  at: number;
  span?: Span;
}

function regionGoal({ regions, instructions }: Listing, region: number): Goal {
  const span = regions.at(region);
  if (!span) return { at: 0 };
  const members = Array.from({ length: span.end - span.begin }, (_, i) => span.begin + i);
  return { at: hottest(members, (at) => instructions.nanos[at]) ?? span.begin, span };
}

function revealOf(rows: AssemblyRow[], { at, span }: Goal): Reveal {
  // The row above may be the title of a loop.
  const around = span && { begin: rowOf(rows, span.begin) - 1, end: rowOf(rows, span.end - 1) + 1 };
  return { row: rowOf(rows, at), span: around };
}

interface Props {
  listing: Listing;
  whole: number;
  skidRemark: string;
  link: Link;
}

export function AssemblyPane({ listing, whole, skidRemark, link }: Props) {
  const { pick, chosen, shown, onPick, onHover } = link;
  const { instructions, regions } = listing;
  const [showsAll, setShowsAll] = useState(regions.length === 0);
  const [unfolded, setUnfolded] = useState<Span[]>([]);
  const [pickedOut, setPickedOut] = useState<Span[]>([]);
  const [region, setRegion] = useState(0);
  const [goal, setGoal] = useState(() => regionGoal(listing, 0));
  // Rows come and go with the folds, so the cursor is kept by content.
  const [cursor, setCursor] = useState<AssemblyRow>();
  const [jumps, setJumps] = useState<number[]>([]);

  const rows = useMemo(() => {
    const all = { begin: 0, end: instructions.text.length };
    return foldedRows(listing, showsAll ? [all] : [...regions, ...unfolded, ...pickedOut]);
  }, [listing, instructions, regions, showsAll, unfolded, pickedOut]);
  const reveal = useMemo(() => revealOf(rows, goal), [goal]);
  const cursorRow = useMemo(() => {
    if (cursor?.kind !== "aside") return rowOf(rows, cursor?.begin ?? goal.at);
    return rows.findIndex((row) => row.kind === "aside" && row.aside === cursor.aside);
  }, [rows, cursor, goal]);
  const goTo = (next: Goal) => {
    setGoal(next);
    setCursor(undefined);
  };

  useLayoutEffect(() => {
    if (!pick || "instruction" in pick) return;
    const at = hottest(chosen.instructions, (member) => instructions.nanos[member]);
    if (at === undefined) return;
    setPickedOut([...chosen.instructions].map((begin) => ({ begin, end: begin + 1 })));
    goTo({ at });
  }, [pick, chosen, instructions]);

  const jumpTo = (at: number) => {
    setUnfolded([...unfolded, { begin: at, end: at + AFTER_TARGET }]);
    goTo({ at });
    onPick({ instruction: at });
  };
  const onCursor = (position: number) => {
    const row = rows[position];
    setCursor(row);
    if (row.kind === "instruction") onPick({ instruction: row.begin });
  };
  const onFollow = (position: number) => {
    const row = rows[position];
    if (row.kind === "fold") {
      setUnfolded([...unfolded, row]);
      setCursor(row);
    } else if (row.kind === "instruction" && instructions.target[row.begin] !== NONE) {
      setJumps([...jumps, row.begin]);
      jumpTo(instructions.target[row.begin]);
    }
  };
  const jumpBack = () => {
    if (jumps.length > 0) jumpTo(jumps[jumps.length - 1]);
    setJumps(jumps.slice(0, -1));
  };
  const nextRegion = () => {
    const next = (region + 1) % regions.length;
    const there = regionGoal(listing, next);
    setRegion(next);
    goTo(there);
    onPick({ instruction: there.at });
  };
  const toggleFolds = () => {
    setShowsAll(!showsAll);
    setUnfolded([]);
    goTo({ at: cursor?.begin ?? goal.at });
  };

  const classOf = (position: number) => {
    const { kind, begin, end } = rows[position];
    for (let at = begin; at < end; at++) if (shown.instructions.has(at)) return `${kind} picked`;
    return kind;
  };
  const hoverAt = (position?: number) => {
    const row = position === undefined ? undefined : rows[position];
    onHover(row?.kind === "instruction" ? { instruction: row.begin } : undefined);
  };
  const controls = (
    <>
      {regions.length > 0 && (
        <>
          <button onClick={nextRegion} title="Go to the next one">
            Hot region {region + 1} of {regions.length}: {formatPercent(regions[region].nanos, whole)} ›
          </button>
          <label>
            <input type="checkbox" checked={!showsAll} onChange={toggleFolds} /> Fold cold code
          </label>
        </>
      )}
      {jumps.length > 0 && (
        <button onClick={jumpBack}>
          Jump back<kbd>⌫</kbd>
        </button>
      )}
    </>
  );
  return (
    <Pane name="assembly" title="Assembly" controls={controls}>
      <div class="keys" onKeyDown={(event) => event.key === "Backspace" && jumpBack()}>
        <Rows
          label="Assembly"
          head={ASSEMBLY_HEAD}
          count={rows.length}
          cells={(position) => <AssemblyCells row={rows[position]} {...{ listing, whole }} />}
          cursor={cursorRow}
          onHover={hoverAt}
          {...{ classOf, reveal, onCursor, onFollow }}
        />
      </div>
      <output aria-label="Origin" class={shown.instructions.size === 1 ? "" : "faint"}>
        {shown.instructions.size === 1 ? originText(listing, [...shown.instructions][0]) : skidRemark}
      </output>
    </Pane>
  );
}
