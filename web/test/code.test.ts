// The figures are those of tests/web/compiled_cart.h.

import assert from "node:assert/strict";

import type { Page } from "playwright-core";

import { click, pageTest, point, text, zoomed } from "./browser";

const HOSTILE = String.raw`</script><img src=x onerror="document.title='run'">\n\x1bé`;
const list = (page: Page, name: string) => page.getByRole("listbox", { name });
const row = (page: Page, name: string, hasText: string) =>
  list(page, name).getByRole("option").filter({ hasText });

async function rows(page: Page, name: string, selector = "[role=option]"): Promise<string[]> {
  await text(page, "dialog h2");
  const texts = await list(page, name).locator(selector).allInnerTexts();
  return texts.map((cells) => cells.replace(/\s+/g, " ").trim());
}
const picked = (page: Page, name: string) => rows(page, name, ".picked");
const cursor = async (page: Page, name: string) => (await rows(page, name, "[aria-selected=true]")).join();

/** Selects the leftmost box of a row, and returns what the page offers for it. */
async function select(page: Page, depth: number): Promise<string> {
  await point(page, depth, 0.01);
  await click(page);
  await page.locator(".offer output", { hasText: /^(?!Click)./ }).waitFor();
  return text(page, ".offer output");
}

async function open(page: Page, depth: number): Promise<string> {
  const offer = await select(page, depth);
  await page.getByRole("button", { name: "Compiled code" }).click();
  await row(page, "Assembly", "imul").waitFor();
  await page.mouse.move(0, 0);
  return offer;
}

pageTest("leads from a frame to its compilations, with the profile's shares", "cart", async (page) => {
  assert.match(await select(page, 1), /^Only interpreted/);
  assert.ok(await page.getByRole("button", { name: "Compiled code" }).isDisabled());
  assert.equal(await open(page, 2), "2 compilations.");
  assert.deepEqual(await rows(page, "Compilations"), [
    "50.0% 70 C2 19.5 KiB in use Cart.total(int)",
    "30 C1, profiling 512 B retired Cart.total(int)",
  ]);
  assert.match(await text(page, ".summary"), /5 s \(50.0%\) in 450 samples.*price:21 \(inlined, 80.0%\)/);
  assert.deepEqual(await rows(page, "Inline tree"), [
    "100.0% Cart.total(int)",
    "60.0% 11 Item.price(int)",
    `20 ${HOSTILE}(int)`,
  ]);
  assert.deepEqual(await rows(page, "Source"), [
    ...["Cart.total(int)", "Cart.total (no line)", "10 step10();", "80.0% 11 step11();", "12 step12();"],
    ...["20.0% 20.0% 13 step13();", "20 step20();"],
    ...["Item.price(int)", "80.0% 80.0% 21 step21();", `${HOSTILE}(int)`, `40 ${HOSTILE}`],
  ]);
  const assembly = (await rows(page, "Assembly")).join("\n");
  assert.match(assembly, /Loop 1.* \(100.0%\)\n0002 imul.*\n60.0% 0005 .*\n20.0% 0007 .*\n20.0% 0009 /);
  assert.match(assembly, /⋯ 10,00\d folded instructions$/);
  assert.equal(await page.locator("img").count(), 0);

  await row(page, "Compilations", "retired").click();
  assert.match(await text(page, ".summary"), /No samples.*keeps only machine code in which a sample fell/);
});

pageTest("links the tree, the source and the assembly", "cart", async (page) => {
  const offsets = async () => (await picked(page, "Assembly")).map((cells) => /\b0\w{3}/.exec(cells)?.[0]);
  assert.match(await open(page, 3), /only inlined into 1 compilation\.$/);
  assert.match(await cursor(page, "Compilations"), /^30.0% 70 .* inlined into Cart.total/);
  assert.deepEqual(await offsets(), ["0002", "0005"]);

  await row(page, "Source", "step11").hover();
  assert.deepEqual(await offsets(), ["0002", "0005"]);
  await row(page, "Source", "step10").hover();
  assert.deepEqual(await offsets(), ["0000"]);
  await row(page, "Assembly", "imul").hover();
  assert.deepEqual(await picked(page, "Source"), ["80.0% 11 step11();", "80.0% 80.0% 21 step21();"]);
  assert.equal(await text(page, "[aria-label=Origin]"), "0002: imul at Item.price:21 in Cart.total:11");

  await row(page, "Inline tree", "script").click();
  assert.match(await cursor(page, "Assembly"), /^0011 inc/);
  const shown = await rows(page, "Assembly", "[aria-setsize='10008']");
  assert.ok(shown.length > 10 && shown.length < 100, `${shown.length} of 10,008 rows are in the document`);
});

pageTest("follows jumps and calls by keyboard", "cart", async (page) => {
  const press = async (...keys: string[]) => {
    for (const key of keys) {
      await page.keyboard.press(key);
      await text(page, ".offer");
    }
  };
  await select(page, 2);
  await press("c");
  await list(page, "Assembly").focus();
  assert.match(await cursor(page, "Assembly"), /0005 add/);
  await press("ArrowDown", "ArrowDown", "Enter");
  assert.match(await cursor(page, "Assembly"), /^0002 imul/);
  await press("Backspace", "ArrowDown", "Enter");
  assert.match(await cursor(page, "Assembly"), /^4e31 ret/);

  assert.match(await text(page, ".calls li"), /^20.0% 20.0% Tax.rate from Cart.total:20 inferred: too big/);
  await page.getByRole("button", { name: "Tax.rate" }).press("Enter");
  assert.deepEqual(await rows(page, "Compilations"), ["20.0% 50 C2coarse 3 B in use Tax.rate(int)"]);
  assert.match(await text(page, ".warning"), /--recompile shop.Tax.rate/);
  await press("i", "Escape");
  assert.equal(await text(page, "dialog h2"), "shop.Cart.total");
  await press("Escape");
  assert.equal(await page.locator("dialog").count(), 0);
  assert.equal(await zoomed(page), "shop.Cart.total: 7 s (70.0%)");
});

pageTest(
  "says how to get source and code that are left out, in a narrow window",
  "cart_lean",
  async (page) => {
    await open(page, 2);
    assert.match(await text(page, ".source"), /--source DIR\|JAR.* 80.0% 80.0% 21 Item.price:21/);
    assert.ok(await page.locator("dialog").evaluate((view) => view.scrollWidth <= view.clientWidth));
    await page.getByRole("button", { name: "Tax.rate" }).click();
    assert.match(await text(page, ".summary"), /--recompile METHOD.*left out.* vmscope asm SOURCE --id 50 /);
  },
  { viewport: { width: 420, height: 800 } },
);
