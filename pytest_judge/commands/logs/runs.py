"""One run of `check` or of `sample`, from the options to what is printed."""

import json
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from pytest_judge.checker import Checker
from pytest_judge.commands.logs.census import Census
from pytest_judge.commands.logs.filled import Filled, read_filled, strata_of
from pytest_judge.commands.logs.findings import Findings, by_certificate, by_labels
from pytest_judge.commands.logs.journal import Origin, digest, open_journal
from pytest_judge.commands.logs.sampling import Draw, require_new, write_sheet
from pytest_judge.commands.logs.tables import STREAMED, require_suffix
from pytest_judge.commands.logs.verdicts import check_log
from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.columns import PairRow
from pytest_judge.items.pairs.labels import as_grade
from pytest_judge.items.pairs.loading import parse_columns
from pytest_judge.items.pairs.logs import COLUMNS, count_rows, open_log
from pytest_judge.records import FAIL, PASS, UNSURE
from pytest_judge.support.counting import counted
from pytest_judge.support.printing import printable, show
from pytest_judge.support.texts import is_blank

DISPROVEN = 1  # as a refused certification exits

_HOW = "write pass in the column 'label' for each right text, and fail for each wrong one"


def check(options: Namespace) -> int:
    sheet = _sheet_to_write(options)
    named, meanings = parse_columns(options.columns, COLUMNS.name)
    column, cutoff = named.pop("label", "") or "label", as_grade(named.get("cutoff", ""))
    filled = options.labels and read_filled(options.labels, column, meanings, cutoff)
    log = open_log(options.file, named)
    census = Census()
    # What a judge prints must not end up in the JSON.
    with redirect_stdout(sys.stderr), Checker.load(options.checker) as checker:
        origin = Origin(digest(options.checker.read_bytes()), str(options.file.resolve()))
        draw = _stratified(options, filled, origin)
        with open_journal(options.out, origin) as journal, _saying_what_is_kept(options, census):
            rows = check_log(checker, log, journal, options.out)
            for checked in _with_progress(rows, count_rows(options.file, named)):
                census.add(checked)
                if draw and isinstance(checked.row, PairRow):
                    draw.offer(checked.row, checked.verdict)

    if draw and filled:
        found = by_labels(checker.certificate, census, strata_of(filled, draw))
    else:
        found = by_certificate(checker.certificate, census)
    lines = [*_counts(census, options.out), *found.lines, *log.notes]
    if draw and sheet:
        write_sheet(sheet, drawn := draw.sample())
        lines.append(f"next: in the {counted(len(drawn), 'row')} of {sheet}, {_HOW}.")
        lines.append(f"Then run this again, with --labels {sheet} in the place of --to-label.")
    elif not filled:
        lines.append("next: add --to-label 200, to find the wrong share from labels of your own.")
    show(_as_json(census, found, sheet, lines) if options.json else printable("\n".join(lines)))
    return DISPROVEN if found.disproven else 0


def sample(options: Namespace) -> int:
    require_new(options.out)
    named, _ = parse_columns(options.columns, COLUMNS.name)
    log = open_log(options.file, named)
    draw, rows = Draw("random", options.to_label, options.seed), 0
    for row in _with_progress(log.rows, None):
        rows += 1
        # No checker passes the others, and no certification takes them.
        if isinstance(row, PairRow) and not (is_blank(row.reference) or is_blank(row.text)):
            draw.offer(row)
    write_sheet(options.out, drawn := draw.sample())
    lines = [f"Drew {len(drawn):,} of {counted(rows, 'row')} at random, into {options.out}."]
    if left_out := rows - draw.rows.total():
        lines.append(f"Left out {counted(left_out, 'row')} with an empty or unreadable part.")
    lines += [*log.notes, f"next: from the top down, {_HOW}."]
    lines.append(f"Then give it to pytest: {shlex.join(['--judge-data', str(options.out)])}")
    show(printable("\n".join(lines)))
    return 0


def _sheet_to_write(options: Namespace) -> Path | None:
    """Whatever is wrong with a name is said before the long run."""
    out: Path = options.out
    require_suffix(out, STREAMED)
    for other in filter(None, (options.file, options.labels, options.sheet)):
        if other.resolve() == out.resolve():
            raise JudgeError(f"{out} is named twice. Name a new file for the verdicts with --out.")
    if not options.to_label:
        if options.sheet:
            raise JudgeError("--sheet names the sheet of --to-label N. Add that.")
        return None
    sheet: Path = options.sheet or out.with_suffix(".to-label.xlsx")
    require_new(sheet)
    return sheet


def _stratified(options: Namespace, filled: Filled | None, origin: Origin) -> Draw | None:
    size, seed = options.to_label, options.seed
    if filled:
        key = next(iter(filled.answers))
        size, seed = key.size, key.seed
    return Draw("stratified", size, seed, origin.checker) if size else None


@contextmanager
def _saying_what_is_kept(options: Namespace, census: Census) -> Iterator[None]:
    try:
        yield
    except JudgeError, KeyboardInterrupt:
        if rows := census.verdicts.total():
            kept = f"The verdicts on {counted(rows, 'row')} are kept in {options.out}."
            print(printable(f"{kept} The same command goes on from there."), file=sys.stderr)
        raise


def _with_progress[Record](rows: Iterable[Record], total: int | None) -> Iterable[Record]:
    pause = 0.5 if sys.stderr.isatty() else 15
    return tqdm(rows, total=total, unit=" rows", delay=pause, mininterval=pause, miniters=1)


def _counts(census: Census, out: Path) -> Iterator[str]:
    rows = census.verdicts.total()
    verdicts = ", ".join(f"{census.verdicts[each]:,} {each}" for each in (PASS, FAIL, UNSURE))
    yield f"{counted(rows, 'row')}: {verdicts}. Each one's verdict is in {out}."
    if census.earlier:
        yield f"An earlier run had checked {census.earlier:,} of them."
    if refused := rows - census.judged:
        yield (
            f"Not judged, and so UNSURE: {counted(refused, 'row')} (empty, too long or "
            "unreadable). The column 'reason' says which."
        )


def _as_json(census: Census, found: Findings, sheet: Path | None, lines: Sequence[str]) -> str:
    rows = census.verdicts.total()
    counts = {each.lower(): census.verdicts[each] for each in (PASS, FAIL, UNSURE)}
    findings = asdict(found) | {"sheet": sheet and str(sheet), "lines": lines}
    return json.dumps({"rows": rows, **counts, "not_judged": rows - census.judged, **findings})
