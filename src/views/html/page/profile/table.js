// table.js - tables of any length, and the columns that several views have.

const ROWS_AT_A_TIME = 100;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [className] A `detail` is left out of a narrow window.
 * @property {(row: Row, cell: HTMLElement) => void} fill
 * @property {(a: Row, b: Row) => number} [compare] For the order that a first click gives.
 */

/**
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows @param {(row: Row, index: number) => string} classOf
 */
function tableOf(columns, rows, classOf) {
  const table = element("table");
  const heads = columns.map(({ title, className }) => element("th", title, className));
  table
    .createTHead()
    .insertRow()
    .append(...heads);
  const body = table.createTBody();
  const more = button("", () => addRows());
  const addRows = () => {
    for (const row of rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
      const line = element("tr", "", classOf(row, body.rows.length));
      for (const { className, fill } of columns)
        fill(row, line.appendChild(element("td", "", className)));
      body.append(line);
    }
    more.textContent = `Show more: ${counted(rows.length - body.rows.length, "row")} left`;
    more.hidden = body.rows.length === rows.length;
  };
  addRows();
  const scroller = element("div", "", "scroller");
  scroller.append(table, more);
  return scroller;
}

/**
 * A percentage with a bar behind it. It is empty for none.
 * @template Row
 * @param {string} title @param {(row: Row) => number} secondsOf @param {number} whole
 * @returns {Column<Row>}
 */
function shareColumn(title, secondsOf, whole) {
  return {
    title,
    className: "share",
    compare: (a, b) => secondsOf(b) - secondsOf(a),
    fill(row, cell) {
      const seconds = secondsOf(row);
      cell.textContent = seconds > 0 ? percent(seconds, whole) : "";
      cell.title = seconds > 0 ? duration(seconds) : "";
      cell.style.setProperty("--part", `${seconds > 0 ? (100 * seconds) / whole : 0}%`);
    },
  };
}

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number} numberOf @param {(number: number) => string} format
 * @returns {Column<Row>}
 */
function numberColumn(title, numberOf, format) {
  return {
    title,
    className: "number detail",
    compare: (a, b) => numberOf(b) - numberOf(a),
    fill: (row, cell) => (cell.textContent = numberOf(row) > 0 ? format(numberOf(row)) : ""),
  };
}

/**
 * A function's name, which chooses it and goes to a view.
 * @param {Run} run @param {Choose} choose @param {string} view
 * @param {string} noFunction The name of a row whose function is 0.
 * @returns {Column<{function: number}>}
 */
function nameColumn({ functions, keys }, choose, view, noFunction = "") {
  return {
    title: "function",
    className: "name",
    compare: (a, b) => compareText(functions[a.function].name, functions[b.function].name),
    fill({ function: index }, cell) {
      const code = functions[index];
      const go = () => choose({ view, function: keys[index] });
      if (isFunction(code)) cell.append(button(labelOf(code.name, 700), go));
      else cell.append(element("span", index ? code.name : noFunction, "faint"));
      cell.title = index ? code.name : "";
    },
  };
}

/**
 * @template Row
 * @param {string} title @param {(row: Row) => string} placeOf @returns {Column<Row>}
 */
function placeColumn(title, placeOf) {
  return {
    title,
    className: "place",
    compare: (a, b) => compareText(placeOf(a), placeOf(b)),
    fill: (row, cell) => (cell.title = cell.textContent = placeOf(row)),
  };
}

/** @param {string} path @param {number} [line] */
function shortPlace(path, line) {
  return path.slice(path.lastIndexOf("/") + 1) + (line ? `:${line}` : "");
}

/** A script's function has a file in place of a module. @param {Run} run @returns {Column<{function: number}>} */
function moduleColumn({ functions }) {
  return placeColumn("module", ({ function: index }) => {
    const { module, file = "", line } = functions[index];
    return module || shortPlace(file, line);
  });
}

/**
 * The name and figures of the function that a view is about, or of several of one name.
 * @param {Sums} sums @param {Code[]} codes @param {{self: number, total: number}} seconds
 */
function subjectHeading(sums, [code, ...namesakes], { self, total }) {
  const facts = [
    `self ${sums.amount(self)}`,
    `total ${sums.amount(total)}`,
    ...(namesakes.length ? [`with ${namesakes.length} more of that name`] : whereIs(code)),
  ];
  const name = (namesakes.length > 0 && code.plainName) || code.name;
  return [element("h2", name), element("p", facts.filter(Boolean).join(" \u00b7 "), "faint")];
}

function noFunctions() {
  return element("p", "No function has any time in this selection.", "faint");
}
