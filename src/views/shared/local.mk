libtools_la_SOURCES += \
	src/views/shared/cells.c src/views/shared/cells.h \
	src/views/shared/functions.c src/views/shared/functions.h \
	src/views/shared/lines.c src/views/shared/lines.h \
	src/views/shared/modules.c src/views/shared/modules.h \
	src/views/shared/names.c src/views/shared/names.h \
	src/views/shared/note_wordings.c src/views/shared/note_wordings.h \
	src/views/shared/own_frames.c src/views/shared/own_frames.h \
	src/views/shared/printout.c src/views/shared/printout.h \
	src/views/shared/summary.c src/views/shared/summary.h \
	src/views/shared/view_json.c src/views/shared/view_json.h \
	src/views/shared/wait_places.c src/views/shared/wait_places.h \
	src/views/shared/warnings.c src/views/shared/warnings.h
