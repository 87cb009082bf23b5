"""Training each office's model, which needs the archive. Its size is fixed, so no input is ten times it."""

from pathlib import Path

from benchmarks.tables import Job, print_jobs
from hustings import archive

MAX_IMPORT_RATIO = 12


def is_archive_complete() -> bool:
    """Return whether the files for every office are downloaded, and print a note if they are not."""
    if is_complete := set(archive.get_archive().get_statuses(["congress"]).values()) == {"ok"}:
        return is_complete
    print("\nSkipped a part that needs `hustings archive download`.")
    return False


def main(directory: Path) -> None:
    if not is_archive_complete():
        return
    output = ["--out", directory / "model.json"]
    jobs = [
        Job(
            name="`train 2028`",
            size="7 elections' polls, 20 elections' results",
            command=["train", 2028, *output],
            library="hustings.train(2028).to_json()",
            max_import_ratio=MAX_IMPORT_RATIO,
        ),
        Job(
            name="`train 2026 --office senate`",
            size="14 elections",
            command=["train", 2026, "--office", "senate", *output],
            library="hustings.train(2026, office='senate').to_json()",
        ),
    ]
    print_jobs("Training", jobs)
