"""CIFAR-10 as bytes of shape (n, 32, 32, 3), from its binary archive or from a folder of images."""

import hashlib
import re
import tarfile
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from sgdrepro.errors import UserError
from sgdrepro.network.examples import Examples

OFFICIAL_URL = "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz"
OFFICIAL_MD5 = "c32a1d4ab5d03f1284b67883e8d87530"
CLASSES = 10
SIDE = 32

_RECORD = 1 + 3 * SIDE * SIDE  # a label, then the red, green and blue planes
_MEMBERS = {"train": r"data_batch_\d+\.bin", "validation": r"test_batch\.bin"}
_FOLDERS = {"train": "train", "validation": "test"}
_LOSSY = (".jpg", ".jpeg")

Listing = dict[str, list[tuple[Path, int]]]  # split → each image and its label


def md5_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def read_archive(path: Path) -> dict[str, Examples]:
    """The splits `train` and `validation`. Nothing is unpacked to disk."""
    batches: dict[str, dict[str, np.ndarray]] = {split: {} for split in _MEMBERS}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                for split, pattern in _MEMBERS.items():
                    name = Path(member.name).name
                    if member.isfile() and re.fullmatch(pattern, name) and (file := archive.extractfile(member)):
                        batches[split][name] = _records(file.read(), f"{name} in {path}")
    except (tarfile.TarError, EOFError, zlib.error):
        raise UserError(f"{path} is not a tar archive, or is cut short or damaged") from None
    if not all(batches.values()):
        raise UserError(
            f"{path} lacks data_batch_1.bin or test_batch.bin. It must be CIFAR-10's binary version, "
            "cifar-10-binary.tar.gz, not the one for Python or Matlab."
        )
    splits = {}
    for split, found in batches.items():
        records = np.concatenate([found[name] for name in sorted(found)])
        images = records[:, 1:].reshape(-1, 3, SIDE, SIDE).transpose(0, 2, 3, 1)
        splits[split] = Examples(np.ascontiguousarray(images), records[:, 0].astype(np.int64))
    return splits


def _records(content: bytes, where: str) -> np.ndarray:
    if not content or len(content) % _RECORD:
        raise UserError(f"{where} has {len(content):,} bytes, which is not a whole number of images")
    records = np.frombuffer(content, dtype=np.uint8).reshape(-1, _RECORD)
    if records[:, 0].max() >= CLASSES:
        raise UserError(f"{where} has the label {records[:, 0].max()}, and CIFAR-10's go from 0 to 9")
    return records


def list_folder(folder: Path) -> Listing:
    """The images in `train/CLASS/` and `test/CLASS/`. Classes are numbered in alphabetical order, as CIFAR-10's are."""
    images = {
        split: sorted(path for path in (folder / name).glob("[!.]*/[!.]*") if path.suffix.lower() in (".png", *_LOSSY))
        for split, name in _FOLDERS.items()
    }
    train, validation = (sorted({path.parent.name for path in paths}) for paths in images.values())
    if train != validation or not 2 <= len(train) <= CLASSES:
        raise UserError(
            f"{folder} must hold train/CLASS/ and test/CLASS/, with PNG or JPEG images of the same 2 to {CLASSES} "
            f"classes. Found in train: {', '.join(train) or 'none'}; in test: {', '.join(validation) or 'none'}."
        )
    return {split: [(path, train.index(path.parent.name)) for path in paths] for split, paths in images.items()}


def digest_of(listing: Listing) -> str:
    """A hash of the images and their labels, wherever they lie."""
    digest = hashlib.sha256()
    for split, entries in listing.items():
        for path, label in entries:
            digest.update(f"{split} {label} ".encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def is_lossy(listing: Listing) -> bool:
    return any(path.suffix.lower() in _LOSSY for entries in listing.values() for path, _ in entries)


def read_folder(listing: Listing) -> dict[str, Examples]:
    return {
        split: Examples(np.stack([_pixels(path) for path, _ in entries]), np.array([y for _, y in entries]))
        for split, entries in listing.items()
    }


def _pixels(path: Path) -> np.ndarray:
    try:
        with Image.open(path) as image:
            if image.size != (SIDE, SIDE):
                raise UserError(f"{path} is {image.width}×{image.height} pixels, and must be {SIDE}×{SIDE}")
            return np.asarray(image.convert("RGB"))
    except OSError as error:
        raise UserError(f"{path} is not a readable image: {error}") from None
