from pathlib import Path

from language.data import Cues

FOLDER = Path(__file__).parent
CUES = Cues(FOLDER)
has = CUES.has
