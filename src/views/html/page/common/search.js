// search.js - finds the functions whose names, in any form that a box can show, hold a text.

const PATTERN_SECONDS = 2;

/**
 * @typedef {object} Matches
 * @property {Set<number>} functions
 * @property {string} [text] In lower case, if the search was for plain text.
 * @property {string} [status] Why there is no answer.
 */

/** The whole of a worker's script, so it can use nothing from outside. */
function matchInWorker() {
  onmessage = (/** @type {MessageEvent<{pattern: RegExp, forms: string[][]}>} */ { data }) => {
    const { pattern, forms } = data;
    postMessage("begun");
    postMessage(forms.flatMap((some, i) => (some.some((form) => pattern.test(form)) ? i : [])));
  };
}

class Searcher {
  /** @param {{name: string}[]} functions @param {() => void} answered Is called when a late answer comes. */
  constructor(functions, answered) {
    this.functions = functions;
    this.answered = answered;
    this.question = "";
    /** @type {Matches} */
    this.answer = { functions: new Set() };
    /** @type {string[][] | undefined} */
    this.knownForms = undefined;
    this.workerUrl = URL.createObjectURL(
      new Blob([`(${matchInWorker})()`], { type: "text/javascript" }),
    );
    this.cancel = () => {};
  }

  /** @returns {string[][]} */
  forms() {
    return (this.knownForms ??= this.functions.map(({ name }) => formsOf(name)));
  }

  /** Null if only spaces were typed. @param {{search: string, regex: string}} choices */
  find({ search, regex }) {
    const [text, isPattern] = [search.trim(), regex === "1"];
    if (!text) return null;
    const question = `${isPattern} ${text}`;
    if (question !== this.question) {
      this.cancel();
      this.question = question;
      this.answer = isPattern ? this.findPattern(text) : this.findText(text);
    }
    return this.answer;
  }

  /** @param {string} typed @returns {Matches} */
  findText(typed) {
    const text = (typed.replace(/\u2026$/, "") || typed).toLowerCase(); // as a cut label ends
    const functions = new Set();
    this.forms().forEach((forms, index) => {
      if (forms.some((form) => form.toLowerCase().includes(text))) functions.add(index);
    });
    return { functions, text };
  }

  /**
   * A pattern can take for ever on one name, and only a worker can be stopped in the middle.
   * @param {string} text @returns {Matches}
   */
  findPattern(text) {
    let pattern;
    try {
      pattern = new RegExp(text, "i");
    } catch {
      return { functions: new Set(), status: "not a regular expression" };
    }
    const worker = new Worker(this.workerUrl);
    const finish = (/** @type {number[]} */ found, status = "") => {
      this.cancel();
      this.answer = { functions: new Set(found), status };
      this.answered();
    };
    const tooSlow = `gave up: the pattern takes over ${PATTERN_SECONDS} s`;
    let timer = 0;
    this.cancel = () => {
      clearTimeout(timer);
      worker.onmessage = worker.onerror = null;
      worker.terminate();
    };
    // On a busy machine a worker is slow to start, which is no fault of the pattern.
    worker.onmessage = ({ data }) => {
      if (data === "begun") timer = setTimeout(() => finish([], tooSlow), 1000 * PATTERN_SECONDS);
      else finish(data);
    };
    worker.onerror = () => finish([], "the browser could not run the pattern");
    worker.postMessage({ pattern, forms: this.forms() });
    return { functions: new Set(), status: "searching\u2026" };
  }
}
