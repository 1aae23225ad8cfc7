from docs.reader import Reader


def test_every_example(own_server, tmp_path):
    reader = Reader("spark.md", own_server, tmp_path)

    with reader.spark_sql("From the checkout") as shell:
        assert reader.sql("From the checkout", shell) == [("north", "1.75"), ("south", "0.5")]
    assert not [*tmp_path.glob("metastore_db"), *tmp_path.glob("derby.log"), *tmp_path.glob("spark-warehouse")]

    with reader.spark_sql("Your own Spark") as shell:
        assert shell.sql("SELECT current_catalog(), count(*) FROM arctic.soundings") == [("lake", "3")]

    assert reader.python("A job written for OSS Tables or S3 Tables", interpreter="python") == "499500"
    assert not reader.unread
