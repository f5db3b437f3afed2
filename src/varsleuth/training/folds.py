"""Cross-validation folds that keep each gene whole."""

import hashlib

FOLDS = 5


def fold_of(gene_id: int) -> int:
    """Return a gene's fold, from its Entrez id."""
    return hashlib.sha256(str(int(gene_id)).encode()).digest()[0] % FOLDS
