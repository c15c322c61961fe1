/*
 * frames.h - the page's call tree, in one style of stacks.
 *
 * A *frame* is a function at one line, under its caller's frame. A *stack* is all the frames that
 * differ only in lines. Both are numbered from 1, after their parents; 0 is the empty one.
 * Stand-ins have frames too: a program or "(callers unknown)" at the root, a wait's kind at the
 * tip.
 */
#pragma once

#include "views/html/function_list.h"
#include "views/html/line_list.h"

struct hc_frames;

struct hc_frames *hc_frames_new(struct hc_function_list *functions, struct hc_line_list *lines);
void hc_frames_free(struct hc_frames *frames);

/* A new array of each sample's frame. */
guint *hc_frames_add_samples(struct hc_frames *frames, const struct hc_profile *profile,
                             bool has_programs_at_roots);

/* The frame of a program, with nothing under it. */
guint hc_frames_add_program(struct hc_frames *frames, const char *program);

/*
 * Adds `stacks` and `frames`, packed. A stack is its parent and function. A frame is its parent,
 * stack, line, innermost Python function or 0, and 1 if its samples are that one's native time.
 */
void hc_frames_put(const struct hc_frames *frames, json_t *style);
