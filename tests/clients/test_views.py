"""Views and nested namespaces, in the clients that have them."""

import pytest

from harness.spark import SparkError


@pytest.mark.parametrize(("author", "other"), [("spark35", "spark41"), ("spark41", "spark35")])
def test_one_sparks_view_is_the_others_too(engines, author, other, namespace):
    author, other, pyiceberg = engines[author], engines[other], engines["pyiceberg"]
    table, view = (namespace, "floes"), (namespace, "Thick 冰+")
    pyiceberg.create(table)
    pyiceberg.insert(table, [(1, "thin"), (2, "thick")])

    author.sql(f"CREATE VIEW {author.name(view)} AS SELECT id FROM {author.name(table)} WHERE label = 'thick'")
    assert other.read(view) == [(2,)]
    other.sql(f"CREATE OR REPLACE VIEW {other.name(view)} AS SELECT upper(label) AS loud FROM {other.name(table)}")
    assert sorted(author.read(view)) == [("THICK",), ("THIN",)]
    author.sql(f"ALTER VIEW {author.name(view)} SET TBLPROPERTIES ('steward' = 'ice desk')")

    assert pyiceberg.catalog.list_views(namespace) == [view]
    assert pyiceberg.catalog.list_tables(namespace) == [table]
    metadata = pyiceberg.catalog.load_view(view).metadata
    assert (metadata.current_version_id, metadata.properties["steward"]) == (2, "ice desk")

    with pytest.raises(SparkError, match="already exists"):
        other.create(view)
    other.sql(f"ALTER VIEW {other.name(view)} RENAME TO {other.name((namespace, 'loud'))}")
    assert [name for _, name, _ in author.sql(f"SHOW VIEWS IN lake.{namespace}")] == ["loud"]
    pyiceberg.catalog.drop_view((namespace, "loud"))
    assert author.sql(f"SHOW VIEWS IN lake.{namespace}") == []


@pytest.mark.parametrize("writer", ["spark35", "spark41"], indirect=True)
def test_nested_namespaces(writer, namespace, engines, everyone_reads):
    table = (namespace, "north", "floes")
    writer.sql(f"CREATE NAMESPACE {writer.name(table[:2])} WITH PROPERTIES ('sea' = 'Barents')")
    writer.create(table)
    writer.insert(table, [(1, "deep")])

    catalog = engines["pyiceberg"].catalog
    assert catalog.list_namespaces(namespace) == [table[:2]]
    assert catalog.load_namespace_properties(table[:2])["sea"] == "Barents"
    everyone_reads(table, [(1, "deep")], but=["duckdb", "duckdb-sigv4"])
    for duckdb in ("duckdb", "duckdb-sigv4"):
        assert engines[duckdb].read((f"{namespace}.north", "floes")) == [(1, "deep")]
