import { Fragment } from "preact";

import type { Summary } from "./data";

export function Header({ summary: { headline, facts, findings } }: { summary: Summary }) {
  return (
    <details class="header" open>
      <summary>
        <h1>{headline}</h1>
      </summary>
      <div class="columns">
        <dl>
          {facts.map(({ label, text }, position) => (
            <Fragment key={position}>
              <dt>{label}</dt>
              <dd>{text}</dd>
            </Fragment>
          ))}
        </dl>
        <ul class="findings" aria-label="Findings">
          {findings.map(({ title, evidence, advice }) => (
            <li key={title}>
              <strong>{title}</strong>
              <p>
                {evidence} <span class="faint">{advice}</span>
              </p>
            </li>
          ))}
        </ul>
      </div>
    </details>
  );
}
