libtools_la_SOURCES += \
	src/export/destination.c src/export/destination.h \
	src/export/flamegraph.c \
	src/export/folded.c \
	src/export/formats.h \
	src/export/html.c src/export/html.h \
	src/export/numbering.c src/export/numbering.h \
	src/export/pprof.c \
	src/export/protobuf.c src/export/protobuf.h \
	src/export/stacks.c src/export/stacks.h \
	src/export/timeline.c src/export/timeline.h

# The assembler reads these into html.c, where the compiler's dependency tracking cannot see it.
page_files = src/export/page/page.html src/export/page/page.css src/export/page/model.js \
	src/export/page/widgets.js src/export/page/graph.js src/export/page/timeline.js \
	src/export/page/main.js
EXTRA_DIST += $(page_files)
AM_CPPFLAGS += -DHC_PAGE_FOLDER='"$(top_srcdir)/src/export/page"'
# Named through a variable, or Automake would take this for a rule that replaces its own.
page_object = src/export/libtools_la-html.lo
$(page_object): $(page_files)
