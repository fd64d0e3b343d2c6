"""Files that were left behind by mistake."""

import re
from collections.abc import Iterator

from crewline.model.text import some
from crewline.proof import layout
from crewline.proof.trees import Trees

_BACKUP = re.compile(r"(\.(bak|orig|rej|swp|swo|tmp|old)|~)$|(^|/)(nohup\.out|Thumbs\.db|core\.\d+)$")


def stray_files(trees: Trees) -> Iterator[str]:
    new = [change.path for change in trees.changes if not change.old]
    # Among test data, a log or a .env file may well be intended.
    outside_tests = [path for path in new if not layout.is_test_file(path, trees.settings)]
    junk = [path for path in new if _BACKUP.search(path) or (path.endswith(".log") and path in outside_tests)]
    if junk:
        yield (
            f"the change adds what looks like a scratch file: {some(junk)}.\n"
            "Delete it, unless the task needs it."
        )
    if local := [path for path in outside_tests if layout.is_dotenv(path)]:
        yield (
            f"the change adds {some(local)}, which contains settings for one machine only.\n"
            "Delete it. If users need a sample, name it .env.example."
        )
