import numpy as np
import polars as pl
import pytest

from varsleuth.pathogenicity.residues import amino_acid_index, shards
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import EMBEDDED, Data
from varsleuth.reference.proteins import Proteins

table = pytest.importorskip("varsleuth.training.esm.table", reason="needs the esm extra")


def without_table(pack):
    data = Data(EMBEDDED, pack)
    data.sources = {
        name: source
        for name, source in data.sources.items()
        if not (source.embedded and name.startswith("residues"))
    }
    return data


def test_a_later_shard_adds_new_proteins_with_the_stored_heads(data, tmp_path):
    """The first number of the hidden state says whether a residue matters."""
    random, folder, pack = np.random.default_rng(0), tmp_path / "esm", tmp_path / "pack"
    folder.mkdir()
    genes = data.view(Genes).table.with_row_index().filter(protein_length=300).head(20)
    matters = random.integers(2, size=(len(genes), 300))

    def embed(number):
        hidden = np.column_stack([matters[number], random.normal(size=(300, 3))])
        np.savez(
            folder / genes["protein_hash"][number],
            hidden=hidden.astype("f2"),
            log_p=np.full((300, 20), -3, "f2"),
        )

    for number in range(1, len(genes)):
        embed(number)
    examples = (
        pl.DataFrame({"gene_id": genes["gene_id"].to_numpy().repeat(300), "label": matters.ravel()})
        .with_row_index("allele_id")
        .with_columns(
            residue=pl.int_range(pl.len()) % 300 + 1,
            consequence=pl.lit("missense_variant"),
            aa_alt=pl.lit("W"),
            healthy=False,
        )
    )
    table.write_heads(examples, without_table(pack), "8M", folder, pack)
    assert table.write_shard(without_table(pack), "8M", folder, pack) > 10
    for path in folder.iterdir():
        path.unlink()
    embed(0)
    assert [table.write_shard(without_table(pack), "8M", folder, pack) for _ in "12"] == [1, 0]

    _, later = shards(without_table(pack))
    gene, residue = np.full(300, genes["index"][0]), np.arange(300)
    ref = amino_acid_index(
        data.view(Proteins).letters(genes["gene_id"].to_numpy()[:1], residue + 1)
    )
    alt = amino_acid_index(np.full(300, ord("W")))
    ratios = later.level(gene, residue) + later.departure(gene, residue, ref, alt)
    assert np.mean((ratios > 0) == matters[0]) > 0.9
