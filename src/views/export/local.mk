libtools_la_SOURCES += \
	src/views/export/destination.c src/views/export/destination.h \
	src/views/export/even_samples.c src/views/export/even_samples.h \
	src/views/export/flamegraph.c \
	src/views/export/folded.c \
	src/views/export/formats.h \
	src/views/export/gzip.c src/views/export/gzip.h \
	src/views/export/html.c src/views/export/html.h \
	src/views/export/numbering.c src/views/export/numbering.h \
	src/views/export/perf_script.c \
	src/views/export/pprof.c \
	src/views/export/protobuf.c src/views/export/protobuf.h \
	src/views/export/roots.c src/views/export/roots.h \
	src/views/export/stacks.c src/views/export/stacks.h \
	src/views/export/timeline.c src/views/export/timeline.h \
	src/views/export/warm.c

# The assembler reads these into html.c, where the compiler's dependency tracking cannot see it.
page_files = src/views/export/page/page.html src/views/export/page/page.css src/views/export/page/model.js \
	src/views/export/page/widgets.js src/views/export/page/graph.js src/views/export/page/timeline.js \
	src/views/export/page/main.js
EXTRA_DIST += $(page_files)
AM_CPPFLAGS += -DHC_PAGE_FOLDER='"$(top_srcdir)/src/views/export/page"'
# Named through a variable, or Automake would take this for a rule that replaces its own.
page_object = src/views/export/libtools_la-html.lo
$(page_object): $(page_files)
