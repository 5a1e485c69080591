import { FRAME_KINDS } from "./kinds";

/** `colour` names a CSS variable. */
export function Swatched({ label, colour, share }: { label: string; colour: string; share?: string }) {
  return (
    <li>
      <span class="swatch" style={{ background: `var(${colour})` }} />
      {share ? `${label} ${share}` : label}
    </li>
  );
}

export function Legend() {
  return (
    <footer>
      <ul class="kinds" aria-label="Frame kinds">
        {FRAME_KINDS.map((kind) => (
          <Swatched key={kind.label} {...kind} />
        ))}
      </ul>
      <p>
        <kbd>←↑↓→</kbd> move <kbd>Enter</kbd> zoom <kbd>Esc</kbd> reset <kbd>/</kbd> search <kbd>i</kbd>{" "}
        invert
      </p>
    </footer>
  );
}
