// widgets.js - what the parts of a page share. Names enter a page only as text nodes.

/** @typedef {(string | false | undefined)[]} Lines A tooltip. Only its strings are shown. */

const WITH_COMMAS = new Intl.NumberFormat("en");

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @returns {unknown} What hc_html_print() was given. */
function pageData() {
  return JSON.parse(byId("data").textContent ?? "");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<CSSStyleDeclaration>} style
 */
function element(tag, text = "", className = "", style = {}) {
  const made = document.createElement(tag);
  made.textContent = text;
  if (className) made.className = className;
  Object.assign(made.style, style);
  return made;
}

/** @param {string} text @param {(event: MouseEvent) => void} act */
function button(text, act, className = "") {
  const made = element("button", text, className);
  made.onclick = act;
  return made;
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  const share = whole > 0 ? (100 * part) / whole : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/** @param {number} seconds */
function duration(seconds) {
  return seconds < 0.1 ? `${+(seconds * 1000).toFixed(1)} ms` : moment(seconds);
}

/** @param {number} seconds */
function moment(seconds) {
  return `${seconds.toFixed(2)} s`;
}

/** @param {number} number @param {string} noun */
function counted(number, noun, plural = `${noun}s`) {
  return `${WITH_COMMAS.format(number)} ${number === 1 ? noun : plural}`;
}

/** @param {string} a @param {string} b */
function compareText(a, b) {
  return Number(a > b) - Number(a < b);
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

/** Shows it beside a place in the window. @param {Lines} lines @param {number} x @param {number} y */
function showTooltip(lines, x, y) {
  const GAP = 14;
  const MOST_LETTERS = 600; // so that a long name leaves room for its figures
  const tooltip = byId("tooltip");
  const shown = lines.flatMap((line) =>
    line ? element("div", line.slice(0, MOST_LETTERS) + (line[MOST_LETTERS] ? "\u2026" : "")) : [],
  );
  tooltip.hidden = shown.length === 0;
  tooltip.replaceChildren(...shown);
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const top = y + GAP + height < innerHeight ? y + GAP : y - GAP - height;
  const left = Math.min(x + GAP, innerWidth - width - 2 * GAP);
  tooltip.style.inset = `${Math.max(0, top)}px auto auto ${Math.max(0, left)}px`;
}

/** @param {HTMLElement} area @param {(event: PointerEvent) => Lines} describe */
function addTooltips(area, describe) {
  area.addEventListener("pointerleave", hideTooltip);
  area.addEventListener("click", hideTooltip);
  area.addEventListener("focusout", hideTooltip);
  area.addEventListener("pointermove", (event) => {
    showTooltip(describe(event), event.clientX, event.clientY);
  });
}
