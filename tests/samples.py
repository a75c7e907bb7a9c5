"""Where the public-domain books are. They are not part of the checkout."""

import os
from pathlib import Path

DATA = Path(os.environ.get("SAMPLE_BOOKS") or Path(__file__).parents[2] / "shared/data").resolve()
