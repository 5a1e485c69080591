// Drives the pages that tests/web/write_test_pages.cpp writes. CTest runs both.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { type BrowserContextOptions, chromium, type Page } from "playwright-core";

import { ROW_HEIGHT } from "../src/layout";

const DEADLINE = 60_000;
export const pages = process.env.VMSCOPE_TEST_PAGES ?? ".";
const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")])
  .find(existsSync);

/** Opens a page in a browser of its own. Any error or network request fails the test. */
export function pageTest(
  title: string,
  name: string,
  body: (page: Page) => Promise<void>,
  options?: BrowserContextOptions,
): void {
  test(title, { skip: executablePath ? false : "no Chromium on PATH" }, async () => {
    const server = await chromium.launchServer({ executablePath, host: "127.0.0.1", timeout: DEADLINE });
    const deadline = setTimeout(() => void server.kill(), DEADLINE);
    try {
      const page = await (await chromium.connect(server.wsEndpoint())).newPage(options);
      const problems: string[] = [];
      page.on("pageerror", (error) => problems.push(error.message));
      page.on("console", (message) => problems.push(message.text()));
      page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
      await page.goto(pathToFileURL(join(pages, `${name}.html`)).href);
      await page.locator(".graph").waitFor();
      await body(page);
      assert.deepEqual(problems.filter((text) => !text.includes("willReadFrequently")), []);
    } finally {
      clearTimeout(deadline);
      await server.kill();
    }
  });
}

/** The text of an element, once the page has drawn what was asked of it. */
export async function text(page: Page, selector: string): Promise<string> {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return (await page.locator(selector).innerText()).replace(/\s+/g, " ");
}
export const tooltip = (page: Page) => text(page, "[role=tooltip]");
export const zoomed = (page: Page) => text(page, "[aria-label=Zoom]");

/** Moves the mouse to a visible row, `across` of the way from left to right, and returns the tooltip. */
export async function point(page: Page, row: number, across: number): Promise<string> {
  const canvas = await page.locator("canvas").boundingBox();
  assert.ok(canvas);
  await page.mouse.move(canvas.x + across * canvas.width, canvas.y + (row + 0.5) * ROW_HEIGHT);
  return tooltip(page);
}

export async function click(page: Page): Promise<void> {
  await page.mouse.down();
  await page.mouse.up();
}
