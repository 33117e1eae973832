/*
meaning: Half the width of the 95% t interval of a mean of `n` values; NULL for fewer than two.
*/
-- Spark has no t quantile. Its logarithm is this polynomial in 1 / (n - 1), to within 0.000001.
CREATE OR REPLACE TEMPORARY FUNCTION margin_95(sd DOUBLE, n DOUBLE) RETURNS DOUBLE
RETURN CASE WHEN n >= 2 THEN sd / sqrt(n) * exp(
  0.6729263D + 1.2103381D * pow(n - 1, -1) + 0.7082991D * pow(n - 1, -2)
  + 0.1450029D * pow(n - 1, -3) - 0.1995009D * pow(n - 1, -4) - 0.1577797D * pow(n - 1, -5)
  + 0.2767462D * pow(n - 1, -6) - 0.1391063D * pow(n - 1, -7) + 0.0251647D * pow(n - 1, -8)
) END
