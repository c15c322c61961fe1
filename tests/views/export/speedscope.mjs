// speedscope.mjs FILE - reads FILE with speedscope's own importer, and prints as JSON what it made
// of it: for each thread and for each function, the milliseconds.
import { readFileSync, readdirSync } from "node:fs";
import { runInThisContext } from "node:vm";

// The package is one minified application with no exports, so this stops it where it has defined
// its importer, before it needs a browser.
function loadImporter() {
  const folder = new URL("../../../node_modules/speedscope/dist/release/", import.meta.url);
  const name = readdirSync(folder).find((file) => /^speedscope-.*\.js$/.test(file));
  const bundle = readFileSync(new URL(name, folder), "utf8");
  const [, importer] = bundle.match(/\((\w+),\{importFromFileSystemDirectoryEntry:/);
  const [, start] = bundle.match(new RegExp(`\\((\\w+)\\(\\),${importer}\\)`));
  const end = bundle.indexOf("});", bundle.indexOf(`var ${start}=`)) + "});".length;
  return runInThisContext(`${bundle.slice(0, end)} ${start}(); return ${importer}; })()`);
}

const milliseconds = (seconds) => Math.round(seconds * 1e6) / 1e3;

const print = console.log;
console.log = () => {};
const bytes = new Uint8Array(readFileSync(process.argv[2]));
const { profiles } = await loadImporter().importProfilesFromArrayBuffer("unnamed", bytes.buffer);
const seen = { threads: {}, self: {}, total: {} };
for (const profile of profiles) {
  seen.threads[profile.getName().replace(/ +/g, " ")] = milliseconds(profile.getTotalNonIdleWeight());
  profile.forEachFrame((frame) => {
    seen.self[frame.name] = (seen.self[frame.name] ?? 0) + milliseconds(frame.getSelfWeight());
    seen.total[frame.name] = (seen.total[frame.name] ?? 0) + milliseconds(frame.getTotalWeight());
  });
}
print(JSON.stringify(seen));
