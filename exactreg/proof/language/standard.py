"""The standard linear model, in the form of any other declarations."""

SQUARES = ("s2", "R2", "R2adj", "sigma2")
STANDARD: dict[str, object] = {
    "dims": ["n", "k"],
    "symbols": {
        "sigma": {"scalar": True, "assume": ["positive"]},
        "X": {"shape": ["n", "k"], "assume": ["full_column_rank"]},
        "c_ones": {"shape": ["k", "1"]},
        "beta": {"shape": ["k", "1"]},
        "y": {"shape": ["n", "1"], "random": {"mean": "X*beta", "cov": "sigma^2*I(n)"}},
    },
    "let": {
        "G": "inv(X'*X)",
        "b": "G*X'*y",
        "H": "X*G*X'",
        "M": "I(n) - H",
        "yhat": "X*b",
        "e": "y - X*b",
        "eps": "y - X*beta",
        "ybar": "ones(n)'*y/n",
        "J": "ones(n)*ones(n)'/n",
        "C": "I(n) - J",
        "rss": "e'*e",
        "ess": "(yhat - ybar*ones(n))'*(yhat - ybar*ones(n))",
        "tss": "(y - ybar*ones(n))'*(y - ybar*ones(n))",
        "s2": "e'*e/(n - k)",
        "R2": "1 - rss/tss",
        "R2adj": "1 - s2/(tss/(n - 1))",
        "sigma2": "sigma^2",
        "P": "H",
        **dict.fromkeys(("betahat", "bhat"), "b"),
        **dict.fromkeys(("ehat", "epshat"), "e"),
        **dict.fromkeys(("sse", "RSS", "SSE"), "rss"),
        **dict.fromkeys(("sst", "TSS", "SST"), "tss"),
        "ESS": "ess",
    },
    "given": ["X*c_ones = ones(n)", "n > k"],
}
