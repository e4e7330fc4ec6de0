# The measuring code is header-only.
