"""For the scoreboards: times a report's HIP rows again with another build of Lockstep."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Optional

OWN_PROGRAM = Path(os.environ.get("LOCKSTEP", Path(__file__).resolve().parent.parent
                                  / "build/lockstep"))
MOST_SLOWDOWN = 1.03
# A row of a few microseconds differs by that much between two processes of one build. So a row that
# seems slower is timed again by both builds in turn, this often, and the medians decide.
RETRIALS = 5


def hip_times(folder: Path) -> dict[str, float]:
    return {case["id"]: case["time"]["median_ns"]
            for case in json.loads((folder / "report.json").read_text())["cases"]
            if case["device"].startswith("hip") and case["axes"]["impl"] == "lockstep"
            and "time" in case}


def time_again(program: str, cases: list[str], folder: Path,
               input_file: Optional[str]) -> dict[str, float]:
    """A case that did not run has no entry. Raises CalledProcessError for a status above 1."""
    sweeps = [{"suite": suite, "time": True, "axes": dict(part.split("=") for part in parts)}
              for suite, *parts in (case.split("/") for case in cases)]
    folder.mkdir(exist_ok=True)
    (folder / "report.json").unlink(missing_ok=True)
    (folder / "cases.json").write_text(json.dumps({"least_samples": 21, "sweeps": sweeps}))
    # If no case asks for the file, --input replaces the data of all.
    reads_file = any("/data=file/" in case for case in cases)
    inputs = ["--input", input_file] if input_file and reads_file else []
    done = subprocess.run([program, "run", str(folder / "cases.json"), "-d", "hip:0", "-o",
                           str(folder), *inputs], stdout=sys.stderr)
    if done.returncode not in (0, 1):
        done.check_returncode()
    return hip_times(folder)


def compare_rows(program: str, folder: Path, input_file: Optional[str]) -> list[str]:
    own = hip_times(folder)
    theirs = time_again(program, list(own), folder / "second-build", input_file)
    lines = [f"{case}: the second build has no time" for case in own if case not in theirs]
    suspects = [case for case, time in theirs.items() if own[case] > MOST_SLOWDOWN * time]
    retrials = [[time_again(build, suspects, folder / f"retrial-{number}-{name}", input_file)
                 for name, build in [("own", str(OWN_PROGRAM)), ("second", program)]]
                for number in range(RETRIALS if suspects else 0)]
    for case in suspects:
        if not all(case in times for pair in retrials for times in pair):
            lines.append(f"{case}: a second timing failed")
            continue
        ours, others = (statistics.median(pair[side][case] for pair in retrials) for side in (0, 1))
        if ours > MOST_SLOWDOWN * others:
            lines.append(f"{case}: {ours / others:.3f} times the second build's time")
    return lines


def rows_slower_than(program: str, folder: Path, input_file: Optional[str] = None) -> list[str]:
    """A line for each row in the folder's report that takes over 3% longer than with `program`."""
    try:
        return compare_rows(program, folder, input_file)
    except subprocess.CalledProcessError as error:
        return [f"{error.cmd[0]} exited with status {error.returncode}"]
