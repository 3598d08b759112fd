"""The sentences with which a derivation brings in its symbols, hypotheses and abbreviations."""

from collections.abc import Collection, Sequence

from exactreg.derivation.parts import Assumption, Declared
from exactreg.document import Emphasis, Inline, Relation
from exactreg.proof.conclusions import law
from exactreg.proof.language.claim import Claim
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Predicate, Statement, Term
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.formulas import Formulas
from exactreg.reports.proofs.hypotheses import counts_rows, group_size, size_words


class Premises:
    def __init__(self, claim: Claim, formulas: Formulas, spoken_of: Collection[str]) -> None:
        """`spoken_of` are the names that the page has outside its hypotheses."""
        self._claim, self._formulas = claim, formulas
        others = [each for each in (*claim.hypotheses, *law(claim)) if not self._intercept(each)]
        named = {
            node.value for each in others for side in each.sides for node in side.walk() if node.op == Op.NAME
        }
        combinations = [found[1].value for found in map(self._intercept, claim.given) if found]
        # The c of Xc = 1 only says that there is an intercept, unless something else is said of it.
        self._unsaid = {
            c for c in combinations if c not in named and c not in spoken_of and combinations.count(c) == 1
        }

    def in_passing(self, part: Declared) -> list[Inline]:
        symbols = [name for name in part.symbols if name not in self._unsaid]
        sentences: list[Inline] = [size_words(self._claim, self._formulas, set(symbols))]
        is_brief = len(symbols) < 3 and not part.hypotheses and not part.is_after_use
        if is_brief and (sizes := self._sizes(symbols, ())):
            sentences = [[sizes, "."]]  # A symbol or two, in the middle of the text.
        if hypotheses := [*self._hypotheses(part.hypotheses), *self._uncorrelated(part.symbols)]:
            label = Emphasis("Assumptions:" if hypotheses[1:] else "Assumption:")
            sentences.append([label, " ", listed(hypotheses), "."])
        verb = "Here " if part.is_after_use and not any(sentences) else "Write "
        return _spaced([*sentences, self._definitions(part, verb)])

    def of_theorem(self, part: Declared, assumptions: Sequence[Assumption]) -> list[Inline]:
        """What stands above the named assumptions."""
        is_listing = bool(assumptions)
        symbols = [name for name in part.symbols if name not in self._unsaid]
        signs = [Statement(Predicate.POSITIVE, (self._claim.leaves[name],)) for name in symbols]
        positive = [each for each in signs if each in part.hypotheses and each.sides[0].shape == SCALAR]
        sizes = self._sizes(symbols, {each.sides[0].value for each in positive})
        hypotheses = self._hypotheses([each for each in part.hypotheses if each not in positive or not sizes])
        if not any(map(self._says_uncorrelated, assumptions)):
            hypotheses += self._uncorrelated(part.symbols if part.follows else self._claim.symbols)
        is_brief = all(isinstance(each, Relation) for each in hypotheses) and 0 < len(hypotheses) < 3
        if is_listing and is_brief and sizes and not (part.recalled or part.follows):
            sizes, hypotheses = [sizes, ", with ", listed(hypotheses)], []
        sizes = [sizes, "."] if sizes else []
        labels = part.recalled
        recalled = [labels[0], " to ", labels[-1]] if len(labels) > 2 else listed(labels) if labels else []
        assumed: list[Inline] = [["that ", listed(hypotheses)]] if hypotheses else []
        assumed = [recalled, *assumed] if recalled else assumed
        if earlier := part.follows:
            assumed.insert(0, ["the conditions of ", earlier.kind.capitalize(), " ", earlier.label])
        opening = ["Assume ", listed(assumed, ", and " if assumed[1:] else ""), "."] if assumed else []
        definitions = self._definitions(part)
        if is_listing and opening and not definitions:
            return _spaced([sizes, [opening[:-1], ". Assume also:" if assumed[1:] else ", and also:"]])
        lead = ("Assume also:" if assumed else "Assume:") if is_listing else ""
        return _spaced([sizes, opening, definitions, lead])

    def hypothesis(self, statement: Statement) -> Inline:
        if not (found := self._intercept(statement)):
            return self._formulas.assumption(statement)
        if found[1].value in self._unsaid:
            return [self._formulas.term(found[0]), " has an intercept"]
        combination = self._formulas.term(statement.sides[0])
        return [self._formulas.term(found[0]), " has an intercept (", combination, " is a column of ones)"]

    def _intercept(self, statement: Statement) -> tuple[Term, Term] | None:
        """X and c, if it reads X*c = ones(n) and c is a symbol."""
        match statement:
            case Statement(Predicate.EQUAL, (Term(op=Op.MUL, operands=(matrix, column)), Term(op=Op.ONES))):
                is_named = matrix.op == column.op == Op.NAME and column.value in self._claim.symbols
                if is_named and matrix.shape[1] != ONE == column.shape[1] and matrix.shape != SCALAR:
                    return matrix, column
        return None

    def _hypotheses(self, statements: Sequence[Statement]) -> list[Inline]:
        laws = [each for each in statements if each in law(self._claim)]
        stated = [h for h in statements if h not in laws and not self._formulas.subscripts.is_hidden(h)]
        return [*map(self.hypothesis, stated), *self._formulas.laws(laws)]

    def _uncorrelated(self, new: Collection[str]) -> list[Inline]:
        """The prover takes different random symbols to be uncorrelated, so the page must say so."""
        names = [symbol.name for symbol in self._claim.randoms]
        if len(names) < 2 or not any(name in new for name in names):
            return []
        first, *others = (self._formulas.symbols[name] for name in names)
        return [
            [listed([first, *others]), " are uncorrelated"]
            if others[1:]
            else [first, " is uncorrelated with ", others]
        ]

    def _says_uncorrelated(self, assumption: Assumption) -> bool:
        """Whether its words do, of all the random symbols."""
        alone = {
            piece.value for piece in assumption.pieces if isinstance(piece, Term) and piece.op == Op.NAME
        }
        words = "".join(piece for piece in assumption.pieces if isinstance(piece, str))
        return "uncorrelated" in words and all(symbol.name in alone for symbol in self._claim.randoms)

    def _sizes(self, names: Sequence[str], positive: Collection[str]) -> list[Inline]:
        formulas, groups = self._formulas, dict[object, list[str]]()
        if formulas.subscripts.layout or self._claim.axes:  # A layout's subscripts say all.
            return []
        data = [name for name in names if self._is_data(name)]
        for name in (name for name in names if name not in data):
            groups.setdefault((self._claim.symbols[name].shape, name in positive), []).append(name)
        clauses: list[Inline] = []
        for group in sorted(groups.values(), key=lambda group: self._claim.symbols[group[0]].shape == SCALAR):
            rows, columns = shape = self._claim.symbols[group[0]].shape
            size: Inline = [formulas.size(rows), " by ", formulas.size(columns)]
            if shape == SCALAR:
                size = "positive" if group[0] in positive else "scalars" if group[1:] else "a scalar"
            clauses.append([listed([formulas.symbols[name] for name in group]), " be ", size])
        sizes: Inline = ["Let ", listed(clauses, ", and " if clauses[1:] else "")] if clauses else []
        if not data:
            return _spaced([sizes])
        count = formulas.size(self._claim.symbols[data[0]].shape[0])
        return _spaced(
            [
                [
                    "There are ",
                    count,
                    " observations of ",
                    listed([formulas.symbols[n] for n in data]),
                    "." * bool(sizes),
                ],
                sizes,
            ]
        )

    def _is_data(self, name: str) -> bool:
        """Whether a column was declared by its entries, as x_i is."""
        declared = self._claim.declared.get("symbols")
        is_own = isinstance(declared, dict) and f"{name}_i" in declared
        return is_own or (self._claim.model == "simple" and name in ("x", "y"))

    def _definitions(self, part: Declared, verb: str = "Write ") -> list[Inline]:
        names = [name for name in part.definitions if name not in self._formulas.unnamed]
        counts = [name for name in names if counts_rows(self._claim, name)]
        definitions = [self._formulas.definition(name) for name in names if name not in counts]
        return _spaced(
            [
                *([group_size(self._formulas, name), "."] for name in counts),
                [verb, listed(definitions), "."] if definitions else [],
            ]
        )


def _spaced(sentences: Sequence[Inline]) -> list[Inline]:
    pieces: list[Inline] = [piece for sentence in sentences if sentence for piece in (" ", sentence)]
    return pieces[1:]
