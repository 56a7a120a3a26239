"""A fitted model, its checks and its residuals as sentences, charts and tables."""
