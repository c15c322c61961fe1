libtools_la_SOURCES += \
	src/collector/waits/time_split.c src/collector/waits/time_split.h \
	src/collector/waits/kinds.c src/collector/waits/kinds.h \
	src/collector/waits/stack_reader.c src/collector/waits/stack_reader.h \
	src/collector/waits/thread_files.c src/collector/waits/thread_files.h \
	src/collector/waits/watched_image.c src/collector/waits/watched_image.h \
	src/collector/waits/watched_thread.c src/collector/waits/watched_thread.h \
	src/collector/waits/watcher.c src/collector/waits/watcher.h
