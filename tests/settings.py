"""The product's own settings, in a throwaway DATA_DIR. Services are used only if `config.services` started them."""

import atexit
import os
import shutil
import tempfile

from tests.live import FIRST_REDIS_NUMBER

os.environ["DATA_DIR"] = tempfile.mkdtemp(prefix="regulars-test-")
atexit.register(shutil.rmtree, os.environ["DATA_DIR"], ignore_errors=True)
for _name in ("DATABASE_URL", "REDIS_URL"):
    os.environ[_name] = os.environ.get(f"THROWAWAY_{_name}", "")
if os.environ["REDIS_URL"]:
    os.environ["REDIS_URL"] = f"{os.environ['REDIS_URL'].rpartition('/')[0]}/{FIRST_REDIS_NUMBER}"
for _name in [name for name in os.environ if name.startswith("LLM_")]:
    del os.environ[_name]

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASE_URL, DATABASES  # noqa: E402

if not DATABASE_URL:
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
