"""Put files in place all together or not at all."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from samplesift._errors import SiftError


@contextmanager
def staged(folder: Path, stale: Iterable[str] = ()) -> Iterator[Path]:
    """Yield a place to write in. Its files then replace their namesakes in `folder`, and the `stale` ones go."""
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".samplesift-", dir=folder))
        try:
            new, old = scratch / "new", scratch / "old"
            new.mkdir()
            old.mkdir()
            yield new
            _swap(folder, new, old, stale)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise SiftError(f"Cannot write in {folder}: {error.strerror or error}. Choose another place.") from error
    finally:
        for each in made:
            with suppress(OSError):  # not empty, so the writing went well
                each.rmdir()


def _swap(folder: Path, new: Path, old: Path, stale: Iterable[str]) -> None:
    fresh = [file.name for file in new.iterdir()]
    earlier = [folder / name for name in {*fresh, *stale} if (folder / name).is_symlink() or (folder / name).exists()]
    if folders := [path for path in earlier if path.is_dir()]:
        raise SiftError(f"{folders[0]} is a folder, where a file should go. Move it, or choose another place.")
    try:
        for path in earlier:
            path.replace(old / path.name)
        for name in fresh:
            (new / name).replace(folder / name)
    except BaseException:
        for name in fresh:
            if not (new / name).exists():
                (folder / name).unlink()
        for path in old.iterdir():
            path.replace(folder / path.name)
        raise
