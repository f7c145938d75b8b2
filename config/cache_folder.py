"""Each change to the example phrases leaves an old classifier in CACHE_DIR. Several clones may share the folder."""

import time
from contextlib import suppress

from django.conf import settings

UNUSED_SECONDS = 30 * 24 * 3600


def remove_unused_classifiers() -> None:
    for path in settings.CACHE_DIR.glob("*/*.npz"):
        with suppress(OSError):
            times = path.stat()
            if time.time() - max(times.st_atime, times.st_mtime) > UNUSED_SECONDS:
                path.unlink()
                path.with_suffix(".lock").unlink()
