import { formatCount, formatPercent } from "../format";
import { type Listing, NONE } from "./data";
import type { AssemblyRow } from "./folding";
import { Heat } from "./rows";

export const ASSEMBLY_HEAD = (
  <>
    <span class="share">Time</span>
    <span class="number">Offset</span>
    <span class="loops" />
    <span class="operation">Instruction</span>
    <span>Role and target</span>
  </>
);

function Loops({ depth = 0 }: { depth?: number }) {
  return <span class="loops" style={{ "--depth": depth }} />;
}

interface Props {
  listing: Listing;
  row: AssemblyRow;
  whole: number;
}

export function AssemblyCells({ listing, row, whole }: Props) {
  const { offset, text, remark, nanos, samples, target, loopDepth } = listing.instructions;
  const at = row.begin;
  if (row.kind === "fold") {
    return (
      <>
        <Heat nanos={row.nanos} whole={whole} />
        <span class="number">⋯</span>
        <Loops />
        <span class="link">{formatCount(row.end - at, "folded instruction")}</span>
      </>
    );
  }
  if (row.kind === "aside") {
    const aside = listing.asides[row.aside];
    return (
      <>
        <span class="share" />
        <span class="number faint">{aside.offset}</span>
        <Loops depth={loopDepth.at(at)} />
        <span class={aside.loopNanos === undefined ? "faint" : "loop"}>
          {aside.text}
          {aside.loopNanos ? ` (${formatPercent(aside.loopNanos, whole)})` : ""}
        </span>
      </>
    );
  }
  const arrow = target[at] > at ? "↓" : "↑";
  return (
    <>
      <Heat nanos={nanos[at]} whole={whole} title={formatCount(samples[at], "sample")} />
      <span class="number faint">{offset[at]}</span>
      <Loops depth={loopDepth[at]} />
      <span class="operation">
        {target[at] === NONE ? text[at] : <span class="link">{`${text[at]} ${arrow}`}</span>}
      </span>
      <span class="remark">{remark[at]}</span>
    </>
  );
}

/** An instruction's inline chain, innermost first, and its bytecode. */
export function originText({ instructions, origins, lines }: Listing, at: number): string {
  const origin = origins[instructions.origin[at]];
  const chain = origin.lines.map((line) => lines[line].place).join(" in ");
  if (!instructions.exact[at]) return `${instructions.offset[at]}: ~${chain}`;
  return `${instructions.offset[at]}: ${origin.bytecode && `${origin.bytecode} at `}${chain}`;
}
