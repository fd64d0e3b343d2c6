"""Has a release write the runs of stories.py, and stores them with what that release does to finish them.

    cd tests && python -m stored.make PYTHON NAME [STORY...]

PYTHON belongs to an install of the release. The runs go to stored/NAME/. Runs that are there already stay.
"""

import contextlib
import getpass
import inspect
import json
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Shop, until
from stored import fixture
from stored.stories import STORIES


class ReleaseShop(Shop):
    """Its commands are those of another install."""

    def __init__(self, folder, python):
        self._program = (python, "-P", "-m", "crewline")
        super().__init__(folder)

    def unchecked(self, *args, cwd=None):
        return subprocess.run(
            [*self._program, *args],
            cwd=cwd or self.root,
            env=self.env,
            input="",
            capture_output=True,
            text=True,
        )

    @contextlib.contextmanager
    def killed(self, *args):
        """A command in the background, which gets SIGKILL when the block ends."""
        with subprocess.Popen(
            [*self._program, *args],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        ) as driver:
            try:
                yield
            finally:
                driver.kill()
        until(lambda: not self.processes())


@contextlib.contextmanager
def release_shop(python):
    with tempfile.TemporaryDirectory() as folder:
        shop = ReleaseShop(Path(folder).resolve(), python)
        try:
            yield shop
        finally:
            shop.close()


def without_this_machine(text, python):
    # A built-in role names its file in the install, for messages only.
    text = re.sub(r'/[^"\s]*/(crewline/builtin/)', r"\1", text)
    folders = {Path.home(), Path(tempfile.gettempdir()), Path(python).parents[1], Path(__file__).parents[2]}
    marks = [rf"(?<![\w.]){re.escape(str(each))}/" for each in folders]
    marks += [
        rf"\b{re.escape(socket.gethostname())}\b",
        rf"\b{re.escape(getpass.getuser())}@",
        r"127\.0\.0\.1",
    ]
    if found := re.search("|".join(marks), text):
        raise ValueError(f"this names the machine: {text[max(found.start() - 80, 0) : found.end() + 80]}")
    return text


def tell(story, python, folder):
    with release_shop(python) as shop, contextlib.ExitStack() as stack:
        fixture.enter(shop)
        shop.settings()
        # The settings hold paths, so they stay out of git.
        shop.commit({"README.md": "A shop\n", ".gitignore": "/.ai/crewline.yaml\n"})
        hub = None
        if "hub" in inspect.signature(story).parameters:
            hub = stack.enter_context(fixture.forge(shop))
            shop.settings(forge={"kind": "github", "url": hub.url, "repo": "o/r", "poll_s": 0.02})
            shop.git("push", "-q", str(hub.bare), "trunk")
            story(shop, hub)
        else:
            story(shop)
        fixture.save(shop, hub, folder, lambda text: without_this_machine(text, python))


def record_ending(python, folder):
    """From the stored files, so that the release starts from just what the tests start from."""
    with release_shop(python) as shop, fixture.restored(shop, folder) as (_, hub):
        ending = fixture.finish(shop, hub)
    about = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(about | {"ending": ending}, indent=1) + "\n")


def main(python, name, *stories):
    python = str(Path(python).absolute())
    for story in stories or STORIES:
        folder = Path(__file__).parent / name / story
        if folder.exists():
            continue
        try:
            tell(STORIES[story], python, folder)
            record_ending(python, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        print("stored", story, flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
