import gc
import os

# Requests and jobs run side by side on small arrays; thread pools inside each call only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
# At the default of 700, the collector keeps walking what imports and migrations have just made.
gc.set_threshold(50_000)
