"""The commands that typed mathematics may hold. Any other is refused."""


def _set(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _set(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma "
    "Upsilon Phi Psi Omega"
)
# These can be an argument or a script without braces.
SIMPLE = GREEK | _set("top bot perp prime ast star infty dagger circ ell cdot bullet")
DELIMITERS = frozenset("()[]|/.") | _set(
    "{ } | langle rangle lvert rvert lVert rVert vert Vert lfloor rfloor lceil rceil backslash"
)
# Those that need the package amssymb.
AMS_SYMBOLS = _set(
    "leqslant geqslant lesssim gtrsim nleq ngeq nless ngtr nsim ncong nmid nparallel subsetneq supsetneq "
    "nsubseteq triangleq therefore because varnothing square blacksquare checkmark intercal nexists "
    "complement succcurlyeq preccurlyeq nRightarrow nrightarrow rightsquigarrow varkappa lessgtr gtrless "
    "approxeq"
)
SYMBOLS = (
    SIMPLE
    | DELIMITERS
    | AMS_SYMBOLS
    | _set(
        "le leq ge geq ne neq ll gg approx sim simeq cong equiv propto asymp doteq prec succ preceq succeq "
        "in notin ni subset subseteq supset supseteq mid parallel pm mp times div cap cup setminus wedge vee "
        "land lor neg lnot oplus ominus otimes odot oslash diamond triangle angle ddagger amalg to gets "
        "rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow "
        "longleftarrow longleftrightarrow Longrightarrow Longleftarrow Longleftrightarrow mapsto longmapsto "
        "implies impliedby iff uparrow downarrow Uparrow Downarrow nearrow searrow hookrightarrow partial "
        "nabla forall exists emptyset aleph hbar imath jmath Re Im surd dots ldots cdots vdots ddots colon "
        "bmod models vdash sharp quad qquad , ; : ! % & # _ displaystyle textstyle scriptstyle"
    )
)
WITH_LIMITS = _set("det gcd inf lim liminf limsup max min Pr sup")
NAMED_OPERATORS = WITH_LIMITS | _set(
    "arccos arcsin arctan arg cos cosh cot coth csc deg dim exp hom ker lg ln log sec sin sinh tan tanh"
)
OPERATORS = NAMED_OPERATORS | _set(
    "sum prod coprod int iint iiint oint bigcup bigcap bigoplus bigotimes bigvee bigwedge"
)
ALPHABETS = _set("mathbf mathrm mathit mathsf mathtt mathcal mathscr mathbb mathfrak boldsymbol")
ARGUMENTS = {
    **dict.fromkeys(
        ALPHABETS
        | _set(
            "hat widehat bar overline underline tilde widetilde vec dot ddot check breve acute grave "
            "overrightarrow overbrace underbrace sqrt boxed phantom pmod xrightarrow xleftarrow"
        ),
        1,
    ),
    **dict.fromkeys(_set("frac dfrac tfrac binom overset underset stackrel"), 2),
}
WITH_OPTION = _set("sqrt xrightarrow xleftarrow")
SIZES = frozenset(rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm"))
# Each of these lasts to the end of its group.
SWITCHES = {rf"\{font}": rf"\math{font}" for font in ("bf", "rm", "it", "sf", "tt", "cal")}
NEGATIONS = {
    "=": r"\neq",
    "<": r"\nless",
    ">": r"\ngtr",
    r"\in": r"\notin",
    r"\to": r"\nrightarrow",
    r"\implies": r"\nRightarrow",
    r"\le": r"\nleq",
    r"\ge": r"\ngeq",
    **{name: r"\n" + name[1:] for name in _set("leq geq sim cong mid subseteq exists rightarrow Rightarrow")},
    **{name: r"\not" + name for name in _set("equiv approx subset perp propto")},
}
INFIXES = {r"\over": r"\frac", r"\choose": r"\binom"}
TEXTS = {
    **dict.fromkeys(_set("text mbox hbox textrm textnormal textup textsf textsc"), r"\text"),
    **{command: command for command in _set("textbf textit texttt")},
    r"\emph": r"\textit",
}
COLOURS = frozenset(
    [
        "black",
        "blue",
        "brown",
        "cyan",
        "gray",
        "green",
        "magenta",
        "orange",
        "purple",
        "red",
        "teal",
        "violet",
    ]
)
# These adjust only spaces or numbering. Of the second kind the argument stays, and of the third it goes.
IGNORED = _set(
    "nonumber notag allowbreak mathstrut strut / - small footnotesize normalsize large Large smallskip "
    "medskip bigskip scriptscriptstyle"
)
TRANSPARENT = _set("mathrel mathbin mathord mathnormal mathclap smash ensuremath")
DROPPED = _set("label vphantom vspace")

# Other spellings, and commands of packages that need not be loaded.
ALIASES = {
    **dict.fromkeys(_set("bm pmb symbf mathbfit"), r"\boldsymbol"),
    **dict.fromkeys(_set("mathds mathbbm Bbb"), r"\mathbb"),
    **dict.fromkeys(_set("dbinom tbinom"), r"\binom"),
    **dict.fromkeys(_set("dotsc dotso"), r"\ldots"),
    **dict.fromkeys(_set("dotsb dotsm hdots"), r"\cdots"),
    **dict.fromkeys(["~", r"\enspace", r"\space", r"\>"], r"\;"),
    **{rf"\{name}": rf"\operatorname*{{{name[:3]}\,{name[3:]}}}" for name in ("argmin", "argmax")},
    **{
        name: rf"\operatorname{{{name[1:]}}}"
        for name in _set("Var var Cov cov Corr corr Cor tr rank diag sgn sign logit")
    },
    **{letter: rf"\mathbb{{{plain}}}" for letter, plain in zip("ℝℕℤℚℂℙ𝔼𝕍", "RNZQCPEV")},
    r"\plim": r"\operatorname*{plim}",
    r"\thicksim": r"\sim",
    r"\mod": r"\bmod",
    r"\cfrac": r"\dfrac",
    r"\hphantom": r"\phantom",
    r"\thinspace": r"\,",
    r"\lt": "<",
    r"\gt": ">",
    r"\lbrace": r"\{",
    r"\rbrace": r"\}",
    r"\lbrack": "[",
    r"\rbrack": "]",
    r"\coloneqq": ":=",
    r"\eqqcolon": "=:",
    r"\cr": "\\\\",
    r"\newline": "\\\\",
    r"\Box": r"\square",
    r"\qed": r"\square",
    "∑": r"\sum",
    "∏": r"\prod",
    "∫": r"\int",
    "…": r"\ldots",
    "′": "'",
    "’": "'",
    "−": "-",
}

MATRICES = {
    "matrix": ("", ""),
    "smallmatrix": ("", ""),
    "pmatrix": ("(", ")"),
    "bmatrix": ("[", "]"),
    "Bmatrix": (r"\{", r"\}"),
    "vmatrix": ("|", "|"),
    "Vmatrix": (r"\|", r"\|"),
}
# Each is set as `aligned` if it has a &, and as `gathered` if it has only rows.
DISPLAYS = frozenset(
    [
        *("equation", "displaymath", "align", "aligned", "alignat", "alignedat", "flalign", "split"),
        *("gather", "gathered", "multline", "eqnarray"),
    ]
)
ENVIRONMENTS = frozenset([*MATRICES, *DISPLAYS, "array", "cases", "dcases"])
