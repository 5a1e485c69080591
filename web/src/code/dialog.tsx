import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { CompilationView } from "./compilation";
import { copiesOf, type Copy, firstChoice } from "./copies";
import type { CodeMap } from "./data";
import { Heat, Pane, Rows } from "./rows";

interface Visit {
  /** Of the flame graph, like `host`. */
  method: number;
  host?: number;
  /** An index into the method's copies, once the user has chosen one. */
  choice?: number;
}

interface ListProps {
  map: CodeMap;
  copies: Copy[];
  choice: number;
  onChoice: (choice: number) => void;
}

function CopyList({ map, copies, choice, onChoice }: ListProps) {
  const reveal = useMemo(() => ({ row: choice }), [choice]);
  const cells = (row: number) => {
    const { compilation, isOwn, nanos } = copies[row];
    const { name } = map.methods[compilation.tree.method[0]];
    return (
      <>
        <Heat nanos={nanos} whole={map.nanos} exact={isOwn || compilation.precise} />
        <span class="number">{compilation.id}</span>
        <span class="compiler">
          {map.texts[compilation.compiler]}
          {!compilation.precise && <mark title={map.coarseRemark}>coarse</mark>}
        </span>
        <span class="size">{map.texts[compilation.size]}</span>
        <span class="state">{map.texts[compilation.state]}</span>
        <span>
          {!isOwn && <span class="faint">inlined into </span>}
          {name}
        </span>
      </>
    );
  };
  const head = (
    <>
      <span class="share">CPU</span>
      <span class="number">Id</span>
      <span class="compiler">Compiler</span>
      <span class="size">Size</span>
      <span class="state">State</span>
      <span>Method</span>
    </>
  );
  return (
    <Pane name="copies" title="Compilations" remark="The method's time in each, of all threads' time">
      <Rows
        label="Compilations"
        count={copies.length}
        cursor={choice}
        onCursor={onChoice}
        {...{ head, cells, reveal }}
      />
    </Pane>
  );
}

interface Props {
  map: CodeMap;
  methods: string[];
  start: Visit;
  onClose: () => void;
}

/** A method's compiled code, over the whole page. Following a call leads on to the callee's. */
export function CodeDialog({ map, methods, start, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [visits, setVisits] = useState([start]);
  const earlier = visits.slice(0, -1);
  const visit = visits[earlier.length];
  const copies = useMemo(() => copiesOf(map, visit.method), [map, visit.method]);
  const choice = visit.choice ?? firstChoice(map, copies, visit.host);
  const copy = copies.at(choice);

  useLayoutEffect(() => {
    const element = dialog.current;
    if (element?.open === false) element.showModal();
    element?.querySelector<HTMLElement>(copy ? ".rows" : "button")?.focus();
  }, [visits.length]);

  const goBack = () => (earlier.length > 0 ? setVisits(earlier) : dialog.current?.close());
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    goBack();
  };

  return (
    <dialog class="code" ref={dialog} aria-label="Compiled code" onClose={onClose} onKeyDown={onKeyDown}>
      <header>
        <button onClick={goBack}>
          ← {earlier.length > 0 ? "Caller" : "Flame graph"}
          <kbd>Esc</kbd>
        </button>
        <h2>{methods[visit.method]}</h2>
        <p class="faint">{map.texts[map.offers[visit.method]]}</p>
      </header>
      {copy && (
        <div class="panes">
          <CopyList
            {...{ map, copies, choice }}
            onChoice={(row) => setVisits([...earlier, { ...visit, choice: row }])}
          />
          <CompilationView
            key={`${visit.method} ${choice}`}
            {...{ map, copy }}
            onCallee={(method) => setVisits([...visits, { method, host: method }])}
          />
        </div>
      )}
    </dialog>
  );
}
