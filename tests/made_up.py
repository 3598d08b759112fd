"""Made-up data with one incomplete row, on which several tests hold figures from R."""

DATA = {
    "y": [3, 5, 4, 9, 8, 12, 11, 17, 13, 20, 15, 24, 19, 31],
    "x": [1, 2, 3, None, *range(5, 15)],
    "z": [2, 7, 1, 8, 2, 8, 1, 9, 4, 5, 3, 6, 2, 9],
    "g": list("abcabcabcabcab"),
    "k": [0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1, 1, 0, 1],
}
LABELS = list("abcdefghijklmn")
USED = [row for row in range(14) if row != 3]
PLAIN, LOGS = "y ~ x + z", "log(y) ~ log(x) + z"
