"""For the scoreboards: times a report's HIP rows again with another build of Lockstep."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Optional

MOST_SLOWDOWN = 1.03


def hip_times(folder: Path) -> dict[str, float]:
    return {case["id"]: case["time"]["median_ns"]
            for case in json.loads((folder / "report.json").read_text())["cases"]
            if case["device"].startswith("hip") and case["axes"]["impl"] == "lockstep"
            and "time" in case}


def rows_slower_than(program: str, folder: Path, input_file: Optional[str] = None) -> list[str]:
    """A line for each row in the folder's report that takes over 3% longer than with `program`."""
    own = hip_times(folder)
    sweeps = [{"suite": suite, "time": True, "axes": dict(part.split("=") for part in parts)}
              for suite, *parts in (case.split("/") for case in own)]
    other = folder / "second-build"
    other.mkdir(exist_ok=True)
    (other / "report.json").unlink(missing_ok=True)
    (other / "cases.json").write_text(json.dumps({"least_samples": 21, "sweeps": sweeps}))
    status = subprocess.call([program, "run", str(other / "cases.json"), "-d", "hip:0", "-o",
                              str(other), *(["--input", input_file] if input_file else [])],
                             stdout=sys.stderr)
    if status > 1:
        return [f"{program} exited with status {status}"]
    theirs = hip_times(other)
    return [f"{case}: {time / theirs[case]:.3f} times the second build's time" if case in theirs
            else f"{case}: the second build has no time"
            for case, time in own.items() if time > MOST_SLOWDOWN * theirs.get(case, 0)]
