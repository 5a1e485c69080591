import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import type { Viewport } from "./paint";

/** Follows a scrolling element. The result is also renewed when the theme or the pixel density changes. */
export function useViewport(scroller: RefObject<HTMLElement>): Viewport {
  const [viewport, setViewport] = useState<Viewport>({ top: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = () => {
      setViewport({ top: element.scrollTop, width: element.clientWidth, height: element.clientHeight });
    };
    const listening = new AbortController();
    const { signal } = listening;
    element.addEventListener("scroll", measure, { signal });
    for (const query of ["(prefers-color-scheme: dark)", `(resolution: ${devicePixelRatio}dppx)`]) {
      matchMedia(query).addEventListener("change", measure, { signal });
    }
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => {
      listening.abort();
      observer.disconnect();
    };
  }, [scroller, devicePixelRatio]);
  return viewport;
}
