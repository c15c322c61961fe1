/* html.h - joins the files in page/ and a profile's data into one HTML page. */
#pragma once

#include <jansson.h>
#include <stdio.h>

void hc_html_print(const json_t *data, FILE *stream);
