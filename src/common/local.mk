libcore_la_SOURCES += \
	src/common/channel_handle.c src/common/channel_handle.h \
	src/common/demangle.c src/common/demangle.h \
	src/common/glibc_only.c src/common/glibc_only.h \
	src/common/libiberty.h \
	src/common/setting_text.c src/common/setting_text.h \
	src/common/warm_format.h
