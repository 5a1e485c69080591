import { type CodeMap, type Compilation, NONE } from "./data";
import { Heat, Pane, Prose } from "./rows";

const TITLE = "Calls that were not inlined";

interface Props {
  map: CodeMap;
  compilation: Compilation;
  onCallee: (graphMethod: number) => void;
}

export function CallsPane({ map: { texts, nanos, callLists }, compilation, onCallee }: Props) {
  if (compilation.calls === NONE) return <Pane name="calls" title={TITLE} remark="None was sampled" />;
  const { calls, remark } = callLists[compilation.calls];
  return (
    <Pane name="calls" title={TITLE} remark={texts[remark]}>
      <div class="rows">
        <div class="row head" aria-hidden="true">
          <span class="share" title="In the callee's own code">
            Self
          </span>
          <span class="share" title="With all that it calls">
            Total
          </span>
          <span>Callee and reason</span>
        </div>
        <ul aria-label={TITLE}>
          {calls.map((call, position) => (
            <li key={position} class="row">
              <Heat nanos={call.self} whole={nanos} />
              <Heat nanos={call.total} whole={nanos} />
              <p>
                <button class="link" onClick={() => onCallee(call.graphMethod)}>
                  {texts[call.callee]}
                </button>{" "}
                <span class="faint">from {texts[call.caller]}</span>
                <br />
                <em>{texts[call.evidence]}:</em> <Prose text={texts[call.reason]} />
              </p>
            </li>
          ))}
        </ul>
      </div>
    </Pane>
  );
}
