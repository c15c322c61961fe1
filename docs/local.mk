# The rest of the folder is in EXTRA_DIST.
man_MANS = docs/man/hotcharge.1 docs/man/hotcharge.3
