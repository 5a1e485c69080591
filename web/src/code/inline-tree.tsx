import { useMemo } from "preact/hooks";

import { type CodeMap, type Compilation, NONE } from "./data";
import { hottest, type Link } from "./picking";
import { Heat, Pane, Rows } from "./rows";

interface Props {
  map: CodeMap;
  compilation: Compilation;
  link: Link;
}

export function InlineTreePane({ map, compilation: { tree, precise }, link }: Props) {
  const { pick, chosen, shown, onPick, onHover } = link;
  const reveal = useMemo(
    () => ({ row: hottest(chosen.nodes, (node) => tree.nanos[node]) ?? NONE }),
    [chosen, tree],
  );
  const cells = (node: number) => (
    <>
      <Heat nanos={tree.nanos[node]} whole={tree.nanos[0]} exact={precise || node === 0} />
      <span class="number faint">{tree.line[node] || ""}</span>
      <span class="indent" style={{ "--depth": tree.depth[node] }} />
      <span>{map.methods[tree.method[node]].name}</span>
    </>
  );
  const head = (
    <>
      <span class="share">Time</span>
      <span class="number">At line</span>
      <span class="indent" />
      <span>Method</span>
    </>
  );
  return (
    <Pane name="tree" title="Inline tree" remark="Shares here and below are of this compilation's time">
      <Rows
        label="Inline tree"
        count={tree.method.length}
        classOf={(node) => (shown.nodes.has(node) ? "picked" : "")}
        cursor={pick && "nodes" in pick ? reveal.row : NONE}
        onCursor={(node) => onPick({ nodes: [node] })}
        onHover={(node) => onHover(node === undefined ? undefined : { nodes: [node] })}
        {...{ head, cells, reveal }}
      />
    </Pane>
  );
}
