import { FRAME_KINDS } from "./kinds";

export function KindLabel({ kind, share }: { kind: number; share?: string }) {
  const { label, colour } = FRAME_KINDS[kind];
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
        {FRAME_KINDS.map((_, kind) => (
          <KindLabel key={kind} kind={kind} />
        ))}
      </ul>
      <p>
        <kbd>←↑↓→</kbd> move <kbd>Enter</kbd> zoom <kbd>Esc</kbd> reset <kbd>/</kbd> search <kbd>i</kbd>{" "}
        invert
      </p>
    </footer>
  );
}
