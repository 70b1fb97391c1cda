import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findProgram } from "../../../engine/system/process/programs.ts";

/** `faults` gathers script errors, breaches of the page's policy and requests to anywhere else. */
export async function open(url, options) {
  const executablePath = findProgram("chromium", process.env);
  expect(executablePath, "chromium on the PATH").toBeDefined();
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(options);
  page.setDefaultTimeout(30_000);
  const faults = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (message) => /Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  await page.goto(url);
  return { page, faults };
}

/** Clicks as a person does, who takes longer between two clicks than a double click does. */
export async function press(within, name) {
  await sleep(650);
  await within.getByRole("button", { name, exact: typeof name === "string" }).click();
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });

export const sees = (within, text) => within.getByText(text).first().waitFor();

/** Runs in the page: each piece of text with less than 4.5:1 against what lies behind it. */
export function faintText() {
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) {
      paint.fillStyle = colour;
      paint.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const grounds = (element) =>
    element ? [...grounds(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  return [...document.querySelectorAll("body *")]
    .filter((element) => element.checkVisibility() && [...element.childNodes].some((node) => node.data?.trim()))
    .filter((element) => {
      const ratio = luminance([getComputedStyle(element).color]) / luminance(grounds(element));
      return Math.max(ratio, 1 / ratio) < 4.5;
    })
    .map((element) => element.outerHTML.slice(0, 100));
}
