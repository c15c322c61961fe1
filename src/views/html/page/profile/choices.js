// choices.js - what the reader of a profile can choose, as the fields of the URL.

const NO_CHOICES = Object.freeze({
  view: "",
  time: "",
  stacks: "",
  from: "", // seconds
  to: "",
  lanes: "", // the chosen ones' keys, between dots
  find: "", // the text in the names of the lanes that are listed
  order: "", // of the lanes
  search: "",
  regex: "",
  mark: "", // the key of the one function that is marked, in place of a search
  function: "", // the key of the one whose calls and source are shown
  zoom: "", // the keys of the functions from the root down, between dots
  sort: "", // a column, after a "-" if its order is reversed
});

/** @typedef {Record<keyof typeof NO_CHOICES, string>} Choices */

/** @typedef {Chooser<keyof Choices>} Choose */
