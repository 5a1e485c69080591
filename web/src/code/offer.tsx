import { useMemo, useState } from "preact/hooks";

import type { Flame } from "../flame";
import { useShortcuts } from "../use-shortcuts";
import { copiesOf, hostOf } from "./copies";
import { useCodeMap } from "./data";
import { CodeDialog } from "./dialog";

interface Props {
  /** The selected box. */
  flame: Flame;
  inverted: boolean;
  methods: string[];
}

/** The line under the graph that says what the JIT made of the selected method, and leads to it. */
export function CodeOffer({ flame, inverted, methods }: Props) {
  const { method } = flame;
  const map = useCodeMap(method !== undefined);
  const [isOpen, setOpen] = useState(false);
  const offer = useMemo(() => {
    if (!map || method === undefined) return undefined;
    return { map, method, hasCode: copiesOf(map, method).length > 0 };
  }, [map, method]);
  const open = () => setOpen(offer?.hasCode ?? false);
  useShortcuts({ c: open });

  return (
    <div class="offer">
      <button disabled={!offer?.hasCode} onClick={open}>
        Compiled code<kbd>c</kbd>
      </button>
      <output aria-label="Compiled code">
        {method === undefined && <span class="faint">Click a method to see what the JIT made of it.</span>}
        {offer?.map.texts[offer.map.offers[offer.method]]}
      </output>
      {isOpen && offer && (
        <CodeDialog
          map={offer.map}
          methods={methods}
          start={{ method: offer.method, host: inverted ? undefined : hostOf(flame) }}
          onClose={() => setOpen(false)}
        />
      )}
    </div>
  );
}
