// bench-page.mjs - times a page's opening and its clicks; scripts/bench-page runs it.
import { Reader, startBrowser } from "../tests/views/html/browser/reader.mjs";

const ROUNDS = 5;
const MOST_OPENING_MS = 2000;
const MOST_CLICK_MS = 200;

/** Each is done in turn, and together they lead back to where they began. */
const CLICKS = [
  ["zoom", ".frame.hued", ""],
  ["reset the zoom", "#reset", ""],
  ["choose a thread", ".lane.thread button", ""],
  ["all threads", "#all-threads", ""],
  ["mark from the legend", "#legend button", ""],
  ["unmark", "#legend button", ""],
  ["inverted graph", "#tabs button", "Inverted"],
  ["table of functions", "#tabs button", "Functions"],
  ["sort", "th button", "total"],
  ["callers and callees", "#tabs button", "Calls"],
  ["source", "#tabs button", "Source"],
  ["flame graph", "#tabs button", "Flame"],
];

/** In the page: the time at which the next frame has been drawn. */
function nextFrame() {
  return new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now()))),
  );
}

/** From an event's own time to the end of the frame after it. */
async function timeAnswer({ page }, type, act) {
  await page.evaluate(`void (globalThis.answer = new Promise((done) =>
    addEventListener("${type}", async ({ timeStamp }) => done(await (${nextFrame})() - timeStamp),
                     { once: true, capture: true })))`);
  await act();
  return page.evaluate("answer");
}

async function timeRound(reader, file, note) {
  await reader.page.goto("about:blank");
  reader.url = "";
  await reader.open(file);
  note("open", await reader.page.evaluate(nextFrame));
  for (const [name, selector, text] of CLICKS) {
    note(name, await timeAnswer(reader, "click", () => reader.click(selector, text)));
  }
  await reader.page.focus("#activity");
  note("choose a range", await timeAnswer(reader, "keydown", () => reader.press("+")));
  await reader.press("/");
  note("search", await timeAnswer(reader, "keydown", () => reader.press("7")));
}

const browser = await startBrowser();
const reader = new Reader();
const times = new Map();
try {
  await reader.start(browser);
  console.log(`${await browser.version()}: milliseconds, over ${ROUNDS} rounds`);
  for (let round = 0; round < ROUNDS; round++) {
    await timeRound(reader, process.argv[2], (name, ms) =>
      times.set(name, [...(times.get(name) ?? []), ms]),
    );
  }
} finally {
  await browser.close();
}

console.log("median  worst  limit");
for (const [name, all] of times) {
  all.sort((a, b) => a - b);
  const median = all[Math.floor(ROUNDS / 2)];
  const limit = name === "open" ? MOST_OPENING_MS : MOST_CLICK_MS;
  const figures = [median, all.at(-1), limit].map((ms) => ms.toFixed(0).padStart(6)).join(" ");
  console.log(`${figures}  ${name}${median > limit ? "  (too slow)" : ""}`);
  if (median > limit) process.exitCode = 1;
}
