import type { Dump } from "./data";

/** The deadlocks and blocking trees of each dump, the last one first. */
export function Blocking({ dumps }: { dumps: Dump[] }) {
  return (
    <>
      <div class="blocking" tabIndex={0} role="region" aria-label="Blocking">
        {[...dumps].reverse().map(({ title, verdict, trees }, position) => (
          <section key={position}>
            <h2>
              {verdict} <span class="faint">{title}</span>
            </h2>
            {trees.map((tree, number) => (
              <details key={number} open>
                <summary>{tree.title}</summary>
                {tree.rows.map(({ indent, text, tone }, row) => (
                  <p key={row} class={tone} style={{ marginLeft: `${indent}ch` }}>
                    {text}
                  </p>
                ))}
              </details>
            ))}
          </section>
        ))}
      </div>
      <footer>
        <p>
          From the recording's thread dumps, the latest first. <code>vmscope threads FILE --all</code> shows
          every thread and frame.
        </p>
      </footer>
    </>
  );
}
