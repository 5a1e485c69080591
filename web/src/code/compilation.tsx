import { useMemo, useState } from "preact/hooks";

import { formatCount, formatTime } from "../format";
import { AssemblyPane } from "./assembly";
import { CallsPane } from "./calls";
import type { Copy } from "./copies";
import { type CodeMap, type Compilation, type Listing, useListing } from "./data";
import { InlineTreePane } from "./inline-tree";
import { type Link, type Pick, pickOut } from "./picking";
import { Pane, Prose } from "./rows";
import { SourcePane } from "./source";

interface SummaryProps {
  map: CodeMap;
  compilation: Compilation;
  listing?: Listing;
}

function Summary({ map, compilation, listing }: SummaryProps) {
  const { id, samples, tree, precise, absence } = compilation;
  const cost = `${formatTime(tree.nanos[0], map.nanos)} in ${formatCount(samples, "sample")}`;
  const warning = listing ? listing.warning : precise || absence === undefined ? "" : map.coarseRemark;
  return (
    <Pane name="summary" title={`Compilation ${id}`} remark={samples > 0 ? cost : "No samples"}>
      <ul tabIndex={0} aria-label="Summary">
        {warning && (
          <li class="warning">
            <Prose text={warning} />
          </li>
        )}
        {(absence === undefined ? listing?.sentences : [map.texts[absence]])?.map((text, position) => (
          <li key={position}>
            <Prose text={text} />
          </li>
        ))}
      </ul>
    </Pane>
  );
}

interface Props {
  map: CodeMap;
  copy: Copy;
  onCallee: (graphMethod: number) => void;
}

/** The panes of one compilation. In a host's, the inlined method starts out picked. */
export function CompilationView({ map, copy: { compilation, isOwn, nodes }, onCallee }: Props) {
  const { tree } = compilation;
  const listing = useListing(compilation.listing);
  const [pick, onPick] = useState<Pick | undefined>(isOwn ? undefined : { nodes });
  const [hover, setHover] = useState<Pick>();
  const chosen = useMemo(() => pickOut(pick, tree, listing), [pick, tree, listing]);
  const hovered = useMemo(() => hover && pickOut(hover, tree, listing), [hover, tree, listing]);
  const onHover = (next?: Pick) => JSON.stringify(next) !== JSON.stringify(hover) && setHover(next);
  const link: Link = { pick, chosen, shown: hovered ?? chosen, onPick, onHover };
  const whole = tree.nanos[0];

  return (
    <>
      <div class="words">
        <Summary {...{ map, compilation, listing }} />
        <CallsPane {...{ map, compilation, onCallee }} />
      </div>
      <InlineTreePane {...{ map, compilation, link }} />
      {listing && <SourcePane {...{ map, listing, whole, link }} />}
      {listing && <AssemblyPane skidRemark={map.skidRemark} {...{ listing, whole, link }} />}
    </>
  );
}
