import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "playwright-core";

import { formatTime } from "../src/format";
import { ROW_HEIGHT } from "../src/layout";
import { click, pages, pageTest, point, text, tooltip, zoomed } from "./browser";

const matched = (page: Page) => text(page, "[aria-label=Matched]");

/** The colour near the top of a row, where no label is. */
function pixel(page: Page, row: number, across: number): Promise<string> {
  return page.locator("canvas").evaluate(
    (canvas: HTMLCanvasElement, [x, y]) => {
      const image = canvas.getContext("2d")?.getImageData(x * canvas.width, y * devicePixelRatio, 1, 1);
      return `rgb(${image?.data.slice(0, 3).join(", ") ?? ""})`;
    },
    [across, row * ROW_HEIGHT + 2],
  );
}

pageTest("merges the kinds of a method and shows their mix", "shop", async (page) => {
  assert.equal(await point(page, 0, 0.5), "all Total 10 s (100.0%)");
  assert.equal(await point(page, 2, 0.69), "serve Total 7 s (70.0%) Self 1 s (10.0%) C2 100.0%");
  assert.equal(await point(page, 2, 0.71), "load Total 2 s (20.0%) Self 0 s (0.0%) C2 100.0%");
  assert.equal(
    await point(page, 3, 0.1),
    "parse Total 4 s (40.0%) Self 4 s (40.0%) Inlined 75.0% Interpreted 25.0%",
  );
});

pageTest("zooms on a click, and back", "shop", async (page) => {
  await point(page, 2, 0.8);
  await click(page);
  assert.equal(await zoomed(page), "load: 2 s (20.0%)");
  assert.match(await point(page, 3, 0.01), /^parse Total 2 s \(20.0%\)/);
  await page.getByText("Reset zoom").click();
  assert.match(await point(page, 3, 0.01), /^parse Total 4 s/);
});

pageTest("counts a stack once however often it matches", "shop", async (page) => {
  const before = await pixel(page, 3, 0.5);
  await page.getByRole("searchbox").fill("RENDER");
  assert.equal(await matched(page), "Matched: 2 s (20.0%)");
  assert.notEqual(await pixel(page, 3, 0.5), before);
  await page.getByRole("searchbox").fill("se");
  assert.equal(await matched(page), "Matched: 9 s (90.0%)");
  await page.getByRole("searchbox").fill(".*");
  assert.equal(await matched(page), "Matched: 0 s (0.0%)");
});

pageTest("inverts to running methods and their callers", "shop", async (page) => {
  await page.getByLabel("Inverted").check();
  assert.equal(await point(page, 1, 0.5), "parse Self 6 s (60.0%) Inlined 50.0% C2 33.3% Interpreted 16.7%");
  assert.equal(await point(page, 2, 0.5), "load Through here 2 s (20.0%) C2 100.0%");
});

pageTest("narrows to the chosen threads", "shop", async (page) => {
  await page.getByLabel("Threads").selectOption({ index: 2 });
  assert.equal(await point(page, 0, 0.5), "all Total 7 s (100.0%)");
  await page.getByLabel("Threads").selectOption({ index: 3 });
  assert.equal(await point(page, 3, 0.6), "parse Total 1 s (25.0%) Self 1 s (25.0%) Interpreted 100.0%");
  await page.getByRole("searchbox").fill("render");
  assert.equal(await matched(page), "Matched: 2 s (50.0%)");
});

pageTest("works by keyboard", "shop", async (page) => {
  await page.getByLabel("Flame graph").focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  assert.equal(await zoomed(page), "load: 2 s (20.0%)");
  for (const key of "/pi") await page.keyboard.press(key);
  assert.equal(await page.getByRole("searchbox").inputValue(), "pi");
  for (const key of ["Escape", "Escape"]) await page.keyboard.press(key);
  assert.equal((await matched(page)) + (await zoomed(page)), "");
  await page.keyboard.press("i");
  assert.match(await point(page, 1, 0.1), /^parse Self/);
});

pageTest("shows notes and coverage, and names as text", "shop", async (page) => {
  const hostile = String.raw`</script><img src=x onerror="document.title='run'">\n\x1bé`;
  assert.ok((await point(page, 1, 0.95)).startsWith(hostile));
  assert.ok((await page.title()).startsWith(hostile));
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await text(page, ".header"), /the samples cover 10 s \(100.0%\).*The file is cut off/);
});

pageTest(
  "draws in the legend's colours, in either theme and at the screen's density",
  "shop",
  async (page) => {
    const colours = new Set<string>();
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await text(page, "footer");
      const swatch = page.locator("footer li", { hasText: "Inlined" }).locator(".swatch");
      const colour = await swatch.evaluate((element) => getComputedStyle(element).backgroundColor);
      assert.equal(await pixel(page, 3, 0.3), colour);
      colours.add(colour);
    }
    assert.equal(colours.size, 2);
    assert.equal(await page.locator("canvas").evaluate((c: HTMLCanvasElement) => c.width / c.clientWidth), 2);
  },
  { deviceScaleFactor: 2 },
);

pageTest("scrolls to the end of a stack of 3,001 frames", "deep", async (page) => {
  const graph = page.getByLabel("Flame graph");
  const below = () => graph.evaluate((view) => view.scrollHeight - view.scrollTop - view.clientHeight);
  while ((await below()) > 1) {
    await graph.evaluate((element) => (element.scrollTop = element.scrollHeight));
    await text(page, "footer");
  }
  assert.equal(await graph.evaluate((element) => element.scrollHeight), 3002 * ROW_HEIGHT);
  const height = await page.locator("canvas").evaluate((canvas) => canvas.clientHeight);
  assert.match(await point(page, height / ROW_HEIGHT - 1, 0.5), /^bottom /);
});

pageTest("agrees with the JSON report on a million samples", "large", async (page) => {
  const report = JSON.parse(readFileSync(join(pages, "large.json"), "utf8")) as {
    sampled_cpu_s: number;
    methods: { name: string; self_s: number; total_s: number }[];
  };
  const time = (seconds: number) => formatTime(Math.round(seconds * 1e9), report.sampled_cpu_s * 1e9);
  const [hottest] = report.methods;
  await page.getByRole("searchbox").fill(hottest.name);
  assert.equal(await matched(page), `Matched: ${time(hottest.total_s)}`);
  await page.getByLabel("Inverted").check();
  await page.getByLabel("Flame graph").press("ArrowDown");
  const [name, ...words] = (await tooltip(page)).split(" ");
  assert.equal(report.methods.find((method) => method.name === name)?.self_s, hottest.self_s);
  assert.equal(words.slice(0, 4).join(" "), `Self ${time(hottest.self_s)}`);
  assert.notEqual(await pixel(page, 2, 0.5), "rgb(0, 0, 0)", "callers too narrow to draw leave a blank");
});

pageTest("explains a profile without samples", "empty", async (page) => {
  assert.equal(await text(page, ".graph"), "There are no CPU samples to draw.");
  assert.equal(await page.getByText("Compiled code").count(), 0, "it has no jit event");
});
