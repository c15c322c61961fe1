libtools_la_SOURCES += \
	src/views/html/axis.c src/views/html/axis.h \
	src/views/html/cells.c src/views/html/cells.h \
	src/views/html/events.c src/views/html/events.h \
	src/views/html/frames.c src/views/html/frames.h \
	src/views/html/function_list.c src/views/html/function_list.h \
	src/views/html/heat_curves.c src/views/html/heat_curves.h \
	src/views/html/html.c src/views/html/html.h \
	src/views/html/line_list.c src/views/html/line_list.h \
	src/views/html/packing.c src/views/html/packing.h \
	src/views/html/profile_page.c src/views/html/profile_page.h \
	src/views/html/unseen.c src/views/html/unseen.h

EXTRA_DIST += src/views/html/page
AM_CPPFLAGS += -DHC_PAGE_FOLDER='"$(top_srcdir)/src/views/html/page"'
# The assembler reads the pages' files, where the compiler's dependency tracking cannot see it.
# The objects are named through a variable, or Automake would take this for a rule of its own.
page_objects = src/views/html/libtools_la-html.lo src/views/html/libtools_la-profile_page.lo \
	src/views/diff/libtools_la-print_html.lo
$(page_objects): $(shell find $(top_srcdir)/src/views/html/page -type f)
