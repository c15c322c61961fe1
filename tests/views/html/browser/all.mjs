// all.mjs - runs every case in one browser, in a folder where browser.c has written the logs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach, before } from "node:test";
import { testDiff } from "./diff.mjs";
import { testFigures } from "./figures.mjs";
import { testLinks } from "./links.mjs";
import { testNames } from "./names.mjs";
import { Reader, startBrowser } from "./reader.mjs";
import { testSearch } from "./search.mjs";
import { testTimeline } from "./timeline.mjs";

const hotcharge = (...words) => execFileSync(process.env.HOTCHARGE, words, { stdio: "pipe" });
const reader = new Reader();
let browser;

hotcharge("export", "-o", "phases.html", "--source-dir", ".", "phases");
hotcharge(
  "export",
  "-o",
  "private.html",
  "--source-dir",
  ".",
  "--no-source",
  "--time",
  "wall",
  "phases",
);
hotcharge("export", "-o", "python.html", "python");
hotcharge("export", "-o", "crowd.html", "crowd");
hotcharge("export", "-o", "empty.html", "empty");
hotcharge("export", "-o", "both.html", "python", "phases");

before(async () => reader.start((browser = await startBrowser())));
afterEach(() => assert.deepEqual(reader.problems.splice(0), []));
after(() => browser?.close());

testSearch(reader);
testTimeline(reader);
testFigures(reader, (...words) => JSON.parse(hotcharge("report", "--json", ...words)));
testLinks(reader);
testNames(reader);
testDiff(reader, hotcharge);
