"""What the caller asked for, and what the readers have to say in return."""

import logging
import warnings
from dataclasses import dataclass, field

from samplesift._errors import SiftWarning


def option(name: str, value: object = None) -> str:
    """Spell an option for Python and for the command line, since one message serves both."""
    flag = "--" + name.replace("_", "-")
    return f"{name}= ({flag})" if value is None else f"{name}={value!r} ({flag} {value})"


@dataclass
class Request:
    """The options of one call to `read`, and the notes gathered on the way."""

    genes_in: str = "auto"
    sample_column: str | None = None
    annotation: tuple[str, ...] = ()
    header_line: int | None = None
    decimal: str | None = None
    encoding: str | None = None
    worksheet: str | None = None
    samples_worksheet: str | None = None
    assay: str | None = None
    r_object: str | None = None
    strand: str = "auto"
    merge_labels: bool = True
    backed: bool | None = None
    notes: dict[str, bool] = field(default_factory=dict)

    def note(self, sentence: str) -> None:
        self.notes.setdefault(sentence, False)

    def warn(self, sentence: str) -> None:
        """Note something that can change a result."""
        self.notes[sentence] = True

    def announce(self) -> None:
        for sentence, can_change_result in self.notes.items():
            if can_change_result:
                warnings.warn(sentence, SiftWarning, stacklevel=3)
            else:
                logging.getLogger("samplesift").info(sentence)
