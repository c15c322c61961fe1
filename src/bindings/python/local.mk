# pip builds the package, through pyproject.toml. This lays one out in the build tree, whose files
# are links, for the tests and the benchmark: PYTHONPATH=build/python.
python_package = $(abs_top_srcdir)/src/bindings/python/hotcharge
.PHONY: python-package
python-package:
	$(AM_V_at)$(MKDIR_P) python/hotcharge/native/bin python/hotcharge/native/lib
	$(AM_V_at)ln -sf '$(python_package)'/*.py '$(python_package)/py.typed' python/hotcharge
	$(AM_V_at)ln -sf ../../../../hotcharge python/hotcharge/native/bin
	$(AM_V_at)ln -sf ../../../../.libs/libhotcharge.so python/hotcharge/native/lib

all-local: python-package
clean-local:
	rm -rf python

EXTRA_DIST += pyproject.toml src/bindings/python/backend src/bindings/python/hotcharge
