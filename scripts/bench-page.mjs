// bench-page.mjs - times a page's opening and its clicks; scripts/bench-page runs it.
import { pathToFileURL } from "node:url";
import { Reader, startBrowser } from "../tests/views/html/browser/reader.mjs";

const ROUNDS = 3;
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

/** The CPU time of the page's main thread, which a busy machine changes little. */
async function cpuMs(session) {
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
}

/** From an event's own time to the end of the frame after it. */
async function timeAnswer({ page }, type, act) {
  await page.evaluate(`void (globalThis.answer = new Promise((done) =>
    addEventListener("${type}", async ({ timeStamp }) => done(await (${nextFrame})() - timeStamp),
                     { once: true, capture: true })))`);
  await act();
  return page.evaluate("answer");
}

async function timeRound(reader, session, file, note) {
  const { page } = reader;
  await page.goto(pathToFileURL(file).href);
  let cpu = 0; // it starts afresh with each page
  const noteWithCpu = async (name, ms) => {
    const earlier = cpu;
    note(name, { ms, cpu: (cpu = await cpuMs(session)) - earlier });
  };
  await noteWithCpu("open", await page.evaluate(nextFrame));
  for (const [name, selector, text] of CLICKS) {
    await noteWithCpu(name, await timeAnswer(reader, "click", () => reader.click(selector, text)));
  }
  await page.focus("#activity");
  await noteWithCpu("choose a range", await timeAnswer(reader, "keydown", () => reader.press("+")));
  await reader.press("/");
  await noteWithCpu("search", await timeAnswer(reader, "input", () => reader.press("7")));
  await page.goto("about:blank");
}

const median = (numbers) => numbers.sort((a, b) => a - b)[Math.floor(numbers.length / 2)];
const browser = await startBrowser();
const reader = new Reader();
const times = new Map();
try {
  await reader.start(browser);
  const session = await reader.page.createCDPSession();
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  console.log(`${await browser.version()}: milliseconds, the medians of ${ROUNDS} rounds`);
  for (let round = 0; round < ROUNDS; round++) {
    await timeRound(reader, session, process.argv[2], (name, time) =>
      times.set(name, [...(times.get(name) ?? []), time]),
    );
  }
} finally {
  await browser.close();
}

console.log("  wall    CPU  limit");
for (const [name, all] of times) {
  const [wall, cpu] = ["ms", "cpu"].map((key) => median(all.map((time) => time[key])));
  const limit = name === "open" ? MOST_OPENING_MS : MOST_CLICK_MS;
  const figures = [wall, cpu, limit].map((ms) => ms.toFixed(0).padStart(6)).join(" ");
  console.log(`${figures}  ${name}${wall > limit ? "  (too slow)" : ""}`);
  if (wall > limit) process.exitCode = 1;
}
