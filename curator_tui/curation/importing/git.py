"""The tracked files of a git repository, before and after a commit."""

import subprocess
from pathlib import Path

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.base.paths import require_existing
from curator_tui.curation.folder import MAX_PROJECT_FILES, is_litter
from curator_tui.data.content import Content

_MAX_FILE_BYTES = 64 << 20
_MAX_BYTES = 1 << 30
_REGULAR_FILE = b"100"
"""How the mode of a file starts, as opposed to that of a link or a submodule."""


def before_and_after(repo: Path, commit: str) -> tuple[dict[str, Content], dict[str, Content]]:
    """`OLD..NEW` names a fix of several commits. `repo` may be a folder inside a repository."""
    require_existing(repo, "folder")
    _git(repo, "rev-parse", "--git-dir")
    old, dots, new = commit.partition("..")
    after = _resolve(repo, (new or "HEAD") if dots else commit)
    if not dots and not _git(repo, "rev-parse", f"{after}^@"):
        raise InputError(f"{commit} has no parent here, so there is no code before the fix", repo)
    return _files_at(repo, _resolve(repo, old if dots else f"{after}^")), _files_at(repo, after)


def _resolve(repo: Path, revision: str) -> str:
    try:
        found = _git(repo, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except InputError:
        raise InputError(f"has no commit {revision!r:.100}", repo) from None
    return found.decode().strip()


def _files_at(repo: Path, commit: str) -> dict[str, Content]:
    blobs = {}
    for entry in filter(None, _git(repo, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")):
        details, _, path = entry.partition(b"\t")
        mode, _, blob, size = details.split()
        name = path.decode(errors="replace")
        is_wanted = mode.startswith(_REGULAR_FILE) and not any(map(is_litter, name.split("/")))
        if is_wanted and int(size) <= _MAX_FILE_BYTES:
            blobs[name] = blob, int(size)
    if len(blobs) > MAX_PROJECT_FILES or sum(size for _, size in blobs.values()) > _MAX_BYTES:
        limits = f"{MAX_PROJECT_FILES:,} files or {_MAX_BYTES >> 30} GB"
        raise InputError(f"tracks over {limits}; give --repo the pipeline's own folder", repo)
    asked = b"".join(blob + b"\n" for blob, _ in blobs.values())
    answer, files, start = _git(repo, "cat-file", "--batch", given=asked), {}, 0
    for name, (_, length) in blobs.items():
        start = answer.index(b"\n", start) + 1
        files[name] = Content(answer[start : start + length])
        start += length + 1
    return files


def _git(repo: Path, *arguments: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", "-C", repo, *arguments], input=given, capture_output=True)
    except FileNotFoundError:
        raise CuratorError("--repo needs git, which is not installed.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"git says: {cause.removeprefix('fatal: ')}", repo)
    return done.stdout
