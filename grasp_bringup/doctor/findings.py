"""What the doctor says about each link of a cell."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from grasp_core.errors import GraspError

Status = Literal["sound", "warning", "broken", "skipped"]


@dataclass(frozen=True)
class Finding:
    status: Status
    detail: str
    mend: str = ""


class BrokenLinkError(GraspError):
    def __init__(self, cause: object, mend: str) -> None:
        super().__init__(str(cause))
        self.mend = mend


def summarise(findings: dict[str, Finding]) -> dict[str, Any]:
    broken = next((link for link, found in findings.items() if found.status == "broken"), None)
    return {
        "sound": broken is None,
        "broken": broken,
        "mend": findings[broken].mend if broken else None,
        "links": [{"link": link, **asdict(found)} for link, found in findings.items()],
    }


def describe(summary: dict[str, Any]) -> str:
    lines = []
    for row in summary["links"]:
        advice = row["mend"] if row["status"] == "warning" else ""
        lines.append(f"{row['status']:8} {row['link']:12} {row['detail']} {advice}".rstrip())
    if summary["sound"]:
        return "\n".join([*lines, "", "No link is broken."])
    return "\n".join([*lines, "", f"Mend {summary['broken']} first. {summary['mend']}"])
