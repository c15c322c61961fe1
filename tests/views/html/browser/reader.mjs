// reader.mjs - uses a page with a real mouse, keyboard and finger, and tells what it shows.
// TEST_BROWSER=firefox takes Debian's Firefox in place of Chromium.
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const WINDOW = { width: 1200, height: 900, hasTouch: true };

// On a busy machine any step can be slow, so the only limit is browser.c's, on them all.
const PATIENT = { timeout: 0, protocolTimeout: 0 };

export function startBrowser() {
  if (process.env.TEST_BROWSER === "firefox") {
    const executablePath = "/usr/bin/firefox-esr";
    return puppeteer.launch({ ...PATIENT, executablePath, browser: "firefox" });
  }
  const args = ["--disable-gpu", "--in-process-gpu", "--disable-software-rasterizer"];
  if (process.getuid() === 0) args.push("--no-sandbox");
  const executablePath = "/usr/bin/chromium-headless-shell";
  return puppeteer.launch({ ...PATIENT, executablePath, headless: "shell", pipe: true, args });
}

export class Reader {
  /** Errors, and requests for anything but the page itself. */
  problems = [];

  async start(browser) {
    this.page = await browser.newPage(); // in Firefox's first, keys press no button
    this.page.setDefaultTimeout(0);
    this.page.on("pageerror", (error) => this.problems.push(error.message));
    this.page.on("console", (note) => note.type() === "error" && this.problems.push(note.text()));
    this.page.on("request", (request) => {
      if (!/^(file:.*\.html|blob:|data:|chrome:|about:)/.test(request.url()))
        this.problems.push(request.url());
    });
    await this.page.setViewport(WINDOW);
  }

  /** For the page that is open, this is pasting a link: nothing is loaded again. */
  async open(file, choices = "") {
    const url = pathToFileURL(file).href;
    if (url !== this.url) await this.page.goto(`${url}#${choices}`);
    this.url = url;
    await this.page.evaluate(async (hash) => {
      document.activeElement.blur();
      scrollTo(0, 0);
      if (location.hash.slice(1) === hash) return;
      location.hash = hash;
      await new Promise((done) => addEventListener("hashchange", done, { once: true }));
    }, choices);
  }

  back() {
    return this.page.evaluate(async () => {
      history.back();
      await new Promise((done) => addEventListener("hashchange", done, { once: true }));
    });
  }

  /** The page's next timer goes off only at ring(), which returns its milliseconds. */
  async holdNextTimer() {
    const held = await this.page.evaluateHandle(() => {
      const { setTimeout } = globalThis;
      const timer = new Promise((hold) => {
        globalThis.setTimeout = (act, ms) => {
          globalThis.setTimeout = setTimeout;
          hold({ act, ms });
        };
      });
      return { timer };
    });
    const ring = async ({ timer }) => {
      const { act, ms } = await timer;
      act();
      return ms;
    };
    return { ring: () => held.evaluate(ring) };
  }

  /** Calls a function in the page, with the matching elements that are not hidden. */
  ask(selector, question, ...more) {
    const all = `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
    const shown = `${all}.filter((one) => !one.closest("[hidden]"))`;
    return this.page.evaluate(`(${question})(${shown}, ...${JSON.stringify(more)})`);
  }

  texts(selector) {
    return this.ask(selector, (all) => all.map(({ textContent }) => textContent));
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  /** A table, as an object for each row with a key for each column. */
  rows(selector) {
    return this.ask(`${selector} table`, ([table]) => {
      const [titles, ...rows] = [...table.rows].map((row) =>
        [...row.cells].map((cell) => cell.textContent),
      );
      return rows.map((row) => Object.fromEntries(row.map((text, i) => [titles[i], text])));
    });
  }

  /** A place part of the way across the first such element whose text starts with `text`. */
  place(selector, text = "", across = 0.5) {
    const find = (all, text, across) => {
      const box = all
        .find(({ textContent }) => textContent.startsWith(text))
        .getBoundingClientRect();
      return [box.left + box.width * across, box.top + box.height / 2].map(Math.round);
    };
    return this.ask(selector, find, text, across);
  }

  async click(selector, text) {
    await this.page.mouse.click(...(await this.place(selector, text)));
  }

  async hover(selector, text, across) {
    const [x, y] = await this.place(selector, text, across);
    await this.page.mouse.move(x, y + 1); // Firefox tells of no move to where the mouse already is
    await this.page.mouse.move(x, y);
    return this.texts("#tooltip div");
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Returns the answer, once there is one. */
  async search(text) {
    await this.press("/");
    await this.page.keyboard.type(text);
    return this.matched();
  }

  async matched() {
    await this.page.waitForFunction(
      () => !/searching/.test(document.getElementById("matched").value),
    );
    return this.text("#matched");
  }

  async drag(selector, from, to) {
    await this.page.mouse.move(...(await this.place(selector, "", from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.place(selector, "", to)), { steps: 2 });
    await this.page.mouse.up();
  }

  range() {
    return this.ask("#from, #to", (fields) => fields.map(({ value }) => Number(value)));
  }

  /** The boxes of the graph, with their widths as parts of the whole. */
  boxes() {
    return this.ask(".frame", (frames) =>
      frames.map(({ textContent, style }) => ({
        label: textContent,
        row: parseFloat(style.top) / 20,
        width: parseFloat(style.width) / document.getElementById("graph").clientWidth,
      })),
    );
  }

  /** The label of the box that is zoomed to. */
  async zoom() {
    return this.text(".frame:not(.caller)");
  }
}
