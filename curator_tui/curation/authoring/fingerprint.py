"""A digest of what a seed generates. Run as a module, it is computed in a process of its own."""

import hashlib
import sys
from pathlib import Path

from curator_tui.curation import CurationTask, load_task


def fingerprint(task: CurationTask, seed: int) -> str:
    instance = task.instance(seed)
    digest = hashlib.sha256(ascii((instance.objective, instance.planted)).encode())
    for part in (instance.visible, instance.hidden):
        files = {name: content.read() for name, content in sorted(part.files.items())}
        digest.update(ascii((files, part.dataset.cases)).encode())
    return digest.hexdigest()


if __name__ == "__main__":
    print(fingerprint(load_task(Path(sys.argv[1])), int(sys.argv[2])))
