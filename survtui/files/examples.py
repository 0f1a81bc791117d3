"""Example data sets, named `example:NAME` wherever a data file can be given."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from survtui.errors import InputError
from survtui.files.choices import Reading
from survtui.text import unknown

PREFIX = "example:"


@dataclass(frozen=True)
class Example:
    description: str
    credit: str
    time: str
    event: str
    lifelines_file: str | None = None


EXAMPLES = {
    "sparse": Example(
        "Ten normal covariates, of which x1 and x10 matter (200 rows)",
        "Simulated as in the Cox example of the skscope documentation",
        "time",
        "event",
    ),
    "rossi": Example(
        "Weeks to re-arrest after release from prison (432 rows)",
        "Rossi, Berk and Lenihan (1980), as shipped with lifelines",
        "week",
        "arrest",
        "rossi.csv",
    ),
    "gbsg2": Example(
        "Recurrence-free days in node-positive breast cancer (686 rows)",
        "German Breast Cancer Study Group, Schumacher et al. (1994), as shipped with lifelines",
        "time",
        "cens",
        "gbsg2.csv",
    ),
    "lung": Example(
        "Survival in advanced lung cancer, with missing values (228 rows)",
        "North Central Cancer Treatment Group, Loprinzi et al. (1994), as shipped with lifelines",
        "time",
        "status",
        "lung.csv",
    ),
}


def example_named(source: str) -> Example | None:
    if not source.startswith(PREFIX):
        return None
    name = source.removeprefix(PREFIX)
    if name not in EXAMPLES:
        raise InputError(unknown("example", name, EXAMPLES))
    return EXAMPLES[name]


def with_example_outcome(reading: Reading, source: str) -> Reading:
    """An example knows its time and event columns, and that 1 marks its events."""
    example = example_named(source)
    if example is None:
        return reading
    reading = replace(reading, time=reading.time or example.time, event=reading.event or example.event)
    if reading.event == example.event and not reading.event_value:
        return replace(reading, event_value=("1",))
    return reading


def locate(source: str, relative_to: Path = Path()) -> Path:
    """The file behind a path or an example's name."""
    example = example_named(source)
    if example is None:
        return relative_to / Path(source).expanduser()
    if example.lifelines_file is None:
        return Path(__file__).with_name("sparse_example.csv")
    # Importing lifelines takes a second, and only its folder is needed.
    package = find_spec("lifelines")
    assert package and package.origin
    return Path(package.origin).parent / "datasets" / example.lifelines_file
