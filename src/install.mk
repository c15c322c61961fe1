# What `make install` does beyond copying the program, the library and the header.
pkgconfigdir = $(libdir)/pkgconfig
completiondir = $(datadir)/bash-completion/completions

pkgconfig_DATA = hotcharge.pc
EXTRA_DIST += src/cli/completion.sh src/target/hotcharge.pc.in
CLEANFILES += hotcharge.pc paths.stamp

prefix_from_pkgconfigdir = $(call relative,$(pkgconfigdir),$(prefix))
libdir_from_prefix = $(call relative,$(prefix),$(libdir))
includedir_from_prefix = $(call relative,$(prefix),$(includedir))

# The stamp changes only when a built-in path does, as after configuring another libdir.
built_in_paths = $(libdir_from_bindir) $(bindir_from_libdir) $(LIBUNWIND_PATH) \
	$(prefix_from_pkgconfigdir) $(libdir_from_prefix) $(includedir_from_prefix)
paths.stamp: always
	@paths='$(built_in_paths)'; echo "$$paths" | cmp -s - $@ || echo "$$paths" >$@
.PHONY: always

objects_with_paths = src/cli/libtools_la-preload.lo src/target/session/libhotcharge_la-spawn.lo \
	src/target/session/libhotcharge_la-startup.lo src/stacks/unwind/libstacks_la-private_libunwind.lo
$(objects_with_paths): paths.stamp

hotcharge.pc: src/target/hotcharge.pc.in paths.stamp Makefile
	$(AM_V_GEN)sed -e 's|%prefix%|$(prefix_from_pkgconfigdir)|' \
		-e 's|%libdir%|$(libdir_from_prefix)|' -e 's|%includedir%|$(includedir_from_prefix)|' \
		-e 's|%version%|$(VERSION)|' $< >$@

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/src/cli/completion.sh '$(DESTDIR)$(completiondir)/hotcharge'

# libtool's .la files hold absolute paths. Without them it cannot uninstall, so that is done here.
install-exec-hook:
	rm -f '$(DESTDIR)$(libdir)/libhotcharge.la' \
		$(foreach module,$(luaexec_LTLIBRARIES),'$(DESTDIR)$(luaexecdir)/$(module)')

uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/hotcharge' '$(DESTDIR)$(libdir)'/libhotcharge.so* \
		$(foreach module,$(luaexec_LTLIBRARIES),'$(DESTDIR)$(luaexecdir)/$(module:.la=.so)')
