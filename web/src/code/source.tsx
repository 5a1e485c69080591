import { useMemo, useState } from "preact/hooks";

import { type CodeMap, type Listing, NONE } from "./data";
import { hottest, type Link, type Pick } from "./picking";
import { Heat, Pane, Rows } from "./rows";

/** A line, or the name of the method whose lines follow. */
type Row = { line: number } | { method: number };

function rowsOf({ lines }: Listing): Row[] {
  return lines.flatMap(({ method }, line) =>
    line > 0 && lines[line - 1].method === method ? [{ line }] : [{ method }, { line }],
  );
}

/** The line to bring into view: that of a picked instruction, or else the hottest that is in question. */
function lineToShow({ lines }: Listing, { pick, chosen }: Link): number | undefined {
  if (pick && "instruction" in pick) return [...chosen.lines].at(0);
  return hottest(pick ? chosen.lines : lines.keys(), (line) => lines[line].self);
}

interface Props {
  map: CodeMap;
  listing: Listing;
  whole: number;
  link: Link;
}

export function SourcePane({ map, listing, whole, link }: Props) {
  const { chosen, shown, onPick, onHover } = link;
  const rows = useMemo(() => rowsOf(listing), [listing]);
  const [moved, setMoved] = useState<{ row: number; pick: Pick }>();
  const reveal = useMemo(() => {
    const line = lineToShow(listing, link);
    return { row: rows.findIndex((row) => "line" in row && row.line === line) };
  }, [listing, rows, chosen]);

  const pickAt = (position: number): Pick => {
    const row = rows[position];
    return { line: "line" in row ? row.line : NONE };
  };
  const onCursor = (row: number) => {
    const pick = pickAt(row);
    setMoved({ row, pick });
    onPick(pick);
  };
  const classOf = (position: number) => {
    const row = rows[position];
    return "method" in row ? "title" : shown.lines.has(row.line) ? "picked" : "";
  };
  const cells = (position: number) => {
    const row = rows[position];
    if ("method" in row) return map.methods[row.method].name;
    const { line, place, text, self, total, exact } = listing.lines[row.line];
    return (
      <>
        <Heat nanos={self} {...{ whole, exact }} />
        <Heat nanos={total} {...{ whole, exact }} />
        <span class="number faint">{line || ""}</span>
        <span class={text && place ? "text" : "text faint"}>
          {text || place}
          {line === 0 && " (no line)"}
        </span>
      </>
    );
  };
  const head = (
    <>
      <span class="share" title="In the line's own instructions">
        Self
      </span>
      <span class="share" title="With the calls that are inlined there">
        Total
      </span>
      <span class="number">Line</span>
    </>
  );
  return (
    <Pane name="source" title="Source" remark={listing.sourceRemark}>
      <Rows
        label="Source"
        count={rows.length}
        cursor={moved && moved.pick === link.pick ? moved.row : reveal.row}
        onHover={(row) => onHover(row === undefined ? undefined : pickAt(row))}
        {...{ head, cells, classOf, reveal, onCursor }}
      />
    </Pane>
  );
}
