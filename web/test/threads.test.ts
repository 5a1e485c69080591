import assert from "node:assert/strict";

import type { Page } from "playwright-core";

import { AXIS_HEIGHT, LANE_HEIGHT, Scale } from "../src/threads/geometry";
import { pageTest, point, text, tooltip, zoomed } from "./browser";

// The page is of tests/support/contended_shop.h.

/** Moves the mouse to a time in a visible lane, and returns the place within the canvas. */
async function pointAtLane(page: Page, row: number, seconds: number): Promise<[number, number]> {
  await text(page, "footer");
  const canvas = await page.locator("canvas").boundingBox();
  assert.ok(canvas);
  const x = new Scale({ from: 0, to: 10 }, canvas.width).x(seconds);
  const y = AXIS_HEIGHT + (row + 0.5) * LANE_HEIGHT;
  await page.mouse.move(canvas.x + x, canvas.y + y);
  return [x, y];
}

pageTest("switches the graph between events, and narrows to a state or lock", "threads", async (page) => {
  assert.equal(await point(page, 0, 0.5), "all Total 2 s (100.0%)");
  await page.keyboard.press("2");
  assert.equal(await point(page, 0, 0.5), "all Total 20,024 s (100.0%)");
  await page.getByLabel("Threads").selectOption({ label: "All but idle threads – 0.1%" });
  assert.equal(await point(page, 0, 0.5), "all Total 24 s (100.0%)");
  await page.getByLabel("states").selectOption({ label: "running" });
  assert.match(await point(page, 1, 0.9), /^\[unknown stack\] Total 1 s \(33.3%\)/);

  await page.getByRole("button", { name: "Lock waiters" }).click();
  assert.match(await point(page, 2, 0.5), /^Cache.get Total 10 s \(90.9%\)/);
  await page.getByRole("button", { name: "Lock holders" }).click();
  assert.match(await point(page, 2, 0.5), /^Cache.load Total 9 s \(81.8%\)/);
  await page.getByLabel("locks").selectOption({ label: "Semaphore" });
  assert.match(await point(page, 1, 0.5), /^\[unknown holder\] Total 1 s \(100.0%\)/);
});

pageTest("draws lanes by state, and the dump's deadlock as text", "threads", async (page) => {
  await page.keyboard.press("5");
  const place = await pointAtLane(page, 1, 5);
  assert.equal(
    await tooltip(page),
    "worker-2 State blocked Seen from 4.000 s for 4 s At Cache.get:20 Thread started at 4.000 s",
  );
  const drawn = await page.locator("canvas").evaluate((canvas: HTMLCanvasElement, [x, y]) => {
    return `rgb(${canvas.getContext("2d")?.getImageData(x, y, 1, 1).data.slice(0, 3).join(", ") ?? ""})`;
  }, place);
  const swatch = page.locator("footer li", { hasText: "blocked" }).locator(".swatch");
  assert.equal(drawn, await swatch.evaluate((element) => getComputedStyle(element).backgroundColor));

  await page.mouse.down();
  await pointAtLane(page, 1, 9);
  await page.mouse.up();
  assert.match(await zoomed(page), /^(4\.99|5\.00)\d s to (8\.99|9\.00)\d s$/);
  await page.getByLabel("Thread lanes").press("ArrowDown");
  await page.keyboard.press("ArrowLeft");
  assert.match(await tooltip(page), /^loader State sleeping .* Under Cache.load:12 Thread ended at 8.000 s$/);
  await page.keyboard.press("Escape");
  assert.equal(await zoomed(page), "");
  await page.getByRole("searchbox").fill("IDLE-1");
  assert.match(await text(page, "[aria-label=Shown]"), /^1,111 threads/);

  await page.getByRole("button", { name: "Blocking" }).click();
  const blocking = await text(page, ".blocking");
  assert.match(blocking, /^1 deadlock.* teller wants monitor Account <0x2>, held by <\/script>/);
  assert.equal(await page.locator("img").count(), 0);
});
