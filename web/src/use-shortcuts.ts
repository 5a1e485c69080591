import { useLayoutEffect } from "preact/hooks";

/** Keys that work anywhere but in a dialog. While typing or choosing, only Escape does. */
export function useShortcuts(actions: Partial<Record<string, () => void>>): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const action = actions[event.key];
      const typing = event.target instanceof Element && event.target.matches("[type=search], select");
      const modified = event.altKey || event.ctrlKey || event.metaKey;
      const taken = event.defaultPrevented || document.querySelector("dialog[open]");
      if (!action || modified || taken || (typing && event.key !== "Escape")) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
}
