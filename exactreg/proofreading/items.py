"""What notes hold, in the order in which it is read. All LaTeX here has the author's macros expanded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Declaration:
    """The text after `exactreg:` in a comment."""

    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Relation:
    """One relation sign outside brackets, with its sides free of layout, labels and remarks."""

    file: str
    line: int
    nth: int  # Its place among the signs of its line, from 1.
    # One of = := =: \equiv \sim \approx \propto \neq < > \le \ge \succeq \preceq \succ \prec \to.
    # Any sign that is marked as a definition, such as \triangleq, is :=.
    sign: str
    left: str  # Empty if the notes give none.
    right: str
    continues: bool = False  # Its left side ends an earlier relation, maybe in another display.
    implied: bool = False  # Its chain stands after an arrow such as \Rightarrow or \iff.
    lead: str = ""  # The words in the display before its chain, such as "where" or "for all".
    remark: str = ""  # The words on its sign, or after its right side.
    conditional: bool = False  # A side condition follows its chain, as in "for i \neq j".
    is_condition: bool = False  # It is such a side condition, or a range such as "i = 1, \ldots, n".
    # Each \underbrace{part}_{label} of its sides, as (part, label).
    braces: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Display:
    """Displayed mathematics. It may have no relation."""

    file: str
    line: int
    relations: tuple[Relation, ...]


@dataclass(frozen=True)
class Inline:
    """Mathematics within a sentence. Its relations are not steps."""

    file: str
    line: int
    latex: str
    relations: tuple[Relation, ...]


@dataclass(frozen=True)
class Prose:
    """What stands between two displays: plain words and inline mathematics, in their order."""

    parts: tuple[str | Inline, ...]

    @property
    def text(self) -> str:
        """The words, with the mathematics between dollar signs. A blank line ends a paragraph."""
        return "".join(part if isinstance(part, str) else f"${part.latex}$" for part in self.parts)


@dataclass(frozen=True)
class Heading:
    """The start of a section or a slide."""

    title: str


@dataclass(frozen=True)
class Unread:
    """A part of the notes that was left out, such as a file outside their folder. The report names it."""

    file: str
    line: int
    reason: str


Item = Declaration | Display | Prose | Heading | Unread
