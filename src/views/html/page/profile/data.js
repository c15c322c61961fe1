// data.js - the shape of what profile_page.c writes. Times are in seconds. A function is known by
// its place in `functions`, where 0 is "all". Packed lists are described by the C files named.

/**
 * @typedef {object} Code A function, or a stand-in: all, program, cut, wait or unseen.
 * @property {string} name
 * @property {string} [plainName] Without " [compiled]", if it has that.
 * @property {string} kind
 * @property {string} [module] Only a function has these three.
 * @property {string} [file]
 * @property {number} [line]
 */

/**
 * @typedef {object} RunEvent
 * @property {"trigger" | "compile" | "declined"} kind
 * @property {number} time
 * @property {number} function
 * @property {string} detail
 */

/**
 * @typedef {object} StyleData The profile in one style of stacks.
 * @property {string} stacks See frames.h.
 * @property {string} frames
 * @property {string} groups See cells.h.
 * @property {string} cells
 * @property {number} cellCount
 * @property {number} period In nanoseconds.
 * @property {Record<string, string[]>} warnings For each time that the page has: cpu, wait, wall.
 * @property {RunEvent[]} events
 * @property {number[]} unseenBySlice
 * @property {[frame: number, seconds: number][]} unseenByProgram
 */

/**
 * @typedef {object} ProcessData
 * @property {number} pid
 * @property {string} program
 * @property {string} command
 * @property {{index: number, tid: number, name: string}[]} threads
 */

/** @typedef {{path: string, text: Record<number, string>, problem?: string}} FileData */

/**
 * @typedef {object} ProfileData
 * @property {string} command
 * @property {number} wall
 * @property {string} time The one to open with.
 * @property {string} stacks The same.
 * @property {Record<string, StyleData>} styles
 * @property {Code[]} functions
 * @property {ProcessData[]} processes
 * @property {string[]} waitKinds
 * @property {number[]} edges Of the slices of time; see axis.h.
 * @property {{name: string, start: number}[]} runs
 * @property {string} lines See line_list.h.
 * @property {FileData[]} files
 * @property {{watermark: number[], curves: {function: number, shares: number[]}[]}} heat
 */
