"""The default model: a sum of log-odds, one term for each kind of evidence."""
