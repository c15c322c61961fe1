noinst_PROGRAMS += examples/linked
examples_linked_SOURCES = examples/linked.c
examples_linked_LDADD = libhotcharge.la
examples_linked_LDFLAGS = -no-install

# Without an -rpath, libtool would make no shared library.
noinst_LTLIBRARIES += examples/announce.la
examples_announce_la_SOURCES = examples/announce.c
examples_announce_la_LIBADD = libhotcharge.la
examples_announce_la_LDFLAGS = -module -avoid-version -rpath /nowhere
