/*
 * mhd.h - libmicrohttpd, loaded only when it is needed.
 *
 * It brings GnuTLS and eight more libraries, which would slow the start of every other command.
 */
#pragma once

#include <glib.h>
#include <microhttpd.h>
#include <stdbool.h>

/* clang-format off */
#define HC_MHD_FUNCTIONS(each) \
    each(add_response_header) \
    each(create_response_from_buffer) \
    each(create_response_from_callback) \
    each(destroy_response) \
    each(get_connection_info) \
    each(get_daemon_info) \
    each(get_timeout) \
    each(lookup_connection_value) \
    each(queue_response) \
    each(resume_connection) \
    each(run) \
    each(start_daemon) \
    each(stop_daemon) \
    each(suspend_connection)
/* clang-format on */

/* hc_mhd.run is MHD_run, and so on, once hc_mhd_load() has succeeded. */
extern struct hc_mhd {
#define HC_MHD_POINTER(name) typeof(MHD_##name) *(name);
    HC_MHD_FUNCTIONS(HC_MHD_POINTER)
} hc_mhd;

bool hc_mhd_load(GError **error);
