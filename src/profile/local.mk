libtools_la_SOURCES += \
	src/profile/load.h src/profile/log_writer.h \
	src/profile/profile.c src/profile/profile.h
