"""Relations as links of chains, each with the words that introduce it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from exactreg.proofreading.cues import Cue, Sentence, cue_of, sentences
from exactreg.proofreading.items import Declaration, Display, Heading, Item, Prose, Relation

_MOST_CHAINS = 4
_SIGNS = {":=": "=", "=:": "=", r"\equiv": "="}


@dataclass(eq=False)
class Link:
    relation: Relation
    cue: Cue  # That of its chain.
    is_inline: bool = False
    chain: list[Link] = field(default_factory=list)  # All the links of its chain, in order.
    previous: Link | None = None
    conditions: list[Relation] = field(default_factory=list)
    follows_words: bool = False  # They stand between it and the link before it.
    resumable: Sequence[Link] = ()  # In that case, the ends of the chains before that link's own.

    @property
    def is_stated(self) -> bool:
        """Whether the words call it an assumption."""
        return self.cue in (Cue.ASSUMED, Cue.SUPPOSED)

    @property
    def line(self) -> int:
        return self.relation.line

    @property
    def sign(self) -> str:
        """As a claim has it."""
        return _SIGNS.get(self.relation.sign, self.relation.sign)

    @property
    def left(self) -> str:
        """In "b ~ N(...) ~ N(...)", b has both distributions."""
        link = self
        while link.previous and link.previous.sign == self.sign == r"\sim":
            link = link.previous
        return link.relation.left

    @property
    def right(self) -> str:
        return self.relation.right

    @property
    def explains(self) -> bool:
        """Whether it may give the meaning of a name that was used just before."""
        return self.cue == Cue.EXPLAINED and not self.previous and self.sign == "="


@dataclass
class Passage:
    """A display, or a sentence, with its links."""

    links: list[Link]
    sentence: Sentence | None = None
    display: Display | None = None


Part = Passage | Declaration | Heading


def parts_of(items: Sequence[Item]) -> Iterator[Part]:
    cue, has_words, ends = Cue.NONE, False, list[Link]()  # The last link of each recent chain.
    for item in items:
        if isinstance(item, Prose):
            for sentence in sentences(item):
                links = []
                for inline, own in sentence.cued():
                    links += _linked(inline.relations, own, None, is_inline=True)
                cue = sentence.cue if sentence.words.strip() else Cue.NONE
                has_words = has_words or any(letter.isalpha() for letter in sentence.words)
                yield Passage(links, sentence)
        elif isinstance(item, Display):
            links = _linked(item.relations, cue, ends[-1] if ends else None)
            if links and links[0].previous and has_words:
                links[0].follows_words, links[0].resumable = True, ends[-2::-1]
            for link in (each for each in links if not each.relation.is_condition):
                ends = [*(each for each in ends[-_MOST_CHAINS:] if each is not link.previous), link]
            cue, has_words = Cue.NONE, False
            yield Passage(links, display=item)
        elif isinstance(item, Declaration | Heading):
            yield item


def _linked(
    relations: Sequence[Relation], cue: Cue, last: Link | None, is_inline: bool = False
) -> list[Link]:
    """`last` ends the display before, whose chain the first relation may continue."""
    links: list[Link] = []
    for relation in relations:
        earlier = (each for each in chain(reversed(links), [last]) if each and not each.relation.is_condition)
        if relation.lead and not relation.continues and relation.lead.strip(" ,").lower() != "and":
            cue = cue_of(relation.lead)
        link = Link(relation, Cue.NONE if relation.implied and cue != Cue.SOLVED else cue, is_inline)
        if relation.is_condition:
            for each in reversed(links):
                if not each.relation.is_condition and not each.relation.conditional:
                    break
                if each.relation.conditional:
                    each.conditions.append(relation)
                    if not each.previous:
                        break
        elif relation.continues:
            link.previous = next((each for each in earlier if relation.left in (each.right, each.left)), None)
        if link.previous:
            link.chain, link.cue = link.previous.chain, link.previous.cue
        link.chain.append(link)
        links.append(link)
    return links
