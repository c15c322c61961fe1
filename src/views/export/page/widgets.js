// widgets.js - what the parts of the page share. Names enter the page only through textContent.

const byId = (id) => document.getElementById(id);

function element(tag, text = "", className = "", style = {}) {
  const made = document.createElement(tag);
  made.textContent = text;
  made.className = className;
  Object.assign(made.style, style);
  return made;
}

function percent(part, whole) {
  const share = whole > 0 ? (100 * part) / whole : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

function duration(seconds) {
  return seconds < 0.1 ? `${+(seconds * 1000).toFixed(1)} ms` : moment(seconds);
}

function moment(seconds) {
  return `${seconds.toFixed(2)} s`;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// Over any child of `area`, shows the lines that its own describe() gives.
function addTooltips(area) {
  const GAP = 14;
  const MOST_LETTERS = 600; // so that a long name leaves room for its figures
  const shorten = (line) => line.slice(0, MOST_LETTERS) + (line[MOST_LETTERS] ? "\u2026" : "");
  const tooltip = byId("tooltip");
  area.addEventListener("pointerleave", () => (tooltip.hidden = true));
  area.addEventListener("click", () => (tooltip.hidden = true));
  area.addEventListener("pointermove", ({ target, clientX, clientY }) => {
    const lines = (target.describe ?? target.parentNode.describe)?.();
    tooltip.hidden = !lines;
    if (!lines) return;
    tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", shorten(line))));
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const top = clientY + GAP + height < innerHeight ? clientY + GAP : clientY - GAP - height;
    const left = Math.min(clientX + GAP, innerWidth - width - 2 * GAP);
    tooltip.style.inset = `${Math.max(0, top)}px auto auto ${Math.max(0, left)}px`;
  });
}
