import { formatDuration, formatInstant, formatPercent } from "../format";
import { Swatched } from "../legend";
import type { Lane, Span } from "./data";
import { THREAD_STATES } from "./states";

function SpanDetails({ span: { start, end, isMerged, parts }, top }: { span: Span; top: string[] }) {
  return (
    <>
      <dt>State</dt>
      <dd>
        <ul class="kinds">
          {parts.map(({ state, nanos }) => (
            <Swatched
              key={state}
              {...THREAD_STATES[state]}
              share={isMerged ? formatPercent(nanos, end - start) : undefined}
            />
          ))}
        </ul>
      </dd>
      <dt>Seen</dt>
      <dd>{`from ${formatInstant(start)} for ${formatDuration(end - start)}`}</dd>
      <dt>{isMerged ? "Longest at" : "At"}</dt>
      <dd>{top[0]}</dd>
      {top.length > 1 && (
        <>
          <dt>Under</dt>
          <dd>{top[1]}</dd>
        </>
      )}
    </>
  );
}

interface Props {
  name: string;
  lane: Lane;
  span?: Span;
  tops: string[][];
}

export function LaneDetails({ name, lane: { start, end }, span, tops }: Props) {
  const life = [
    ...(start === undefined ? [] : [`started at ${formatInstant(start)}`]),
    ...(end === undefined ? [] : [`ended at ${formatInstant(end)}`]),
  ];
  return (
    <>
      <strong>{name}</strong>
      <dl>
        {span && <SpanDetails span={span} top={tops[span.top]} />}
        {life.length > 0 && (
          <>
            <dt>Thread</dt>
            <dd>{life.join(", ")}</dd>
          </>
        )}
      </dl>
    </>
  );
}
