"""The least-squares fit, by its former name."""

from exactreg.models.fits import LeastSquaresFit

Fit = LeastSquaresFit
