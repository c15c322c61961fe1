if WITH_PCRE2
noinst_PROGRAMS += examples/pcre2/match
endif
examples_pcre2_match_SOURCES = examples/pcre2/main.c \
	examples/pcre2/policies.c examples/pcre2/policies.h \
	examples/pcre2/rules.c examples/pcre2/rules.h
examples_pcre2_match_CFLAGS = $(AM_CFLAGS) $(GLIB_CFLAGS) $(PCRE2_CFLAGS)
examples_pcre2_match_LDADD = libhotcharge.la $(GLIB_LIBS) $(PCRE2_LIBS) -lm
examples_pcre2_match_LDFLAGS = -no-install
