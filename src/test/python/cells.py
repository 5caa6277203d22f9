"""Runs a PySpark job for each cell, and checks its result.

The arguments are the dir for signals, and the cells. Trial.java has the protocol.
"""

import os
import random
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

ROW_BYTES = 1000
ROWS = int(os.environ.get("ROWS", "100000"))

# Not `type` statements, since PySpark cannot send those to its workers.
Row = tuple[int, bytes]
Strike = Callable[[], None]


def send(signals: Path, name: str) -> None:
    """Stops once for each name, until the test has acted."""
    try:
        (signals / f"{name}.sent").touch(exist_ok=False)
    except FileExistsError:
        return
    waiting = signals / f"{name}.waiting"
    waiting.touch()
    while waiting.exists():
        time.sleep(0.01)


def row(number: int) -> Row:
    return number * 7919 % ROWS, random.Random(number).randbytes(ROW_BYTES)


def digest(rows: Iterable[Row]) -> int:
    return sum(key * zlib.crc32(value) for key, value in rows)


def sort(spark: SparkSession, strike: Strike) -> bool:
    """Python's sorter and its merger both spill."""

    def check(rows: Iterable[Row]) -> Iterator[int]:
        last = -1
        for count, (key, value) in enumerate(rows):
            if count == 100:
                strike()
            yield digest([(key, value)]) if key > last else -1
            last = key

    rows = spark.sparkContext.range(ROWS, numSlices=4).map(row)
    merged = rows.reduceByKey(max, 2).repartitionAndSortWithinPartitions(4)
    return bool(merged.mapPartitions(check).sum() == rows.map(lambda each: digest([each])).sum())


def noise(pieces: int) -> str:
    """SQL for bytes that do not compress, 64 for each piece."""
    return f"concat({', '.join(f'unhex(sha2(string(id * {pieces} + {n}), 512))' for n in range(pieces))})"


def queue(spark: SparkSession, strike: Strike) -> bool:
    """Wide rows wait in the JVM while Python reads ahead in one narrow column."""

    def double(number: int) -> int:
        if number == 0:
            time.sleep(2)
            strike()
        return 2 * number

    wide = spark.range(0, 6000, numPartitions=1).selectExpr("id", f"repeat(hex({noise(1)}), 160) v")
    rows = wide.withColumn("r", sql.rand(1))
    found = rows.select("v", "r", sql.udf(double, "long")("id").alias("d"))
    totals = found.selectExpr("sum(d + crc32(concat(v, if(r < 2, '', string(d)))))").first()
    return bool(totals == wide.selectExpr("sum(2 * id + crc32(v))").first())


def state(spark: SparkSession, strike: Strike, rows: int = 20_000) -> bool:
    """Half of each batch repeats the last, which only RocksDB's state can tell."""
    counts: dict[int, int] = {}

    def count(batch: DataFrame, number: int) -> None:
        if number < 4:
            counts[number] = batch.count()
            if number == 1:
                strike()
        else:
            raise RuntimeError("The query has run for long enough")

    source = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", rows).load()
    ids = source.selectExpr(f"value - value div {rows} * {rows // 2} id")
    distinct = ids.selectExpr(f"{noise(16)} v").dropDuplicates()
    query = distinct.writeStream.foreachBatch(count).start()
    while query.isActive:
        time.sleep(0.05)
    return counts == {0: rows, 1: rows // 2, 2: rows // 2, 3: rows // 2}


def push(spark: SparkSession, strike: Strike) -> bool:
    def after_shuffle(number: int) -> int:
        strike()
        return number

    rows = spark.range(0, ROWS, numPartitions=8).selectExpr("id", f"{noise(16)} v")
    total = "sum(id + crc32(v))"
    # Over 200 partitions, so that each map's only sorted file becomes its output.
    shuffled = rows.repartition(201, "id").coalesce(4).selectExpr("id + crc32(v)")
    found = shuffled.rdd.mapPartitions(lambda part: [after_shuffle(0) + sum(r[0] for r in part)])
    return [found.sum()] == list(rows.selectExpr(total).collect()[0])


def foreign(spark: SparkSession, strike: Strike) -> bool:
    """The job's own code writes in a local dir and in its work dir."""

    def write(_: int) -> int:
        local = Path(os.environ["LOCAL_DIRS"].split(",")[0])
        (local / "own").write_bytes(bytes(40_000_000))
        return Path("own").write_bytes(bytes(20_000_000))

    return bool(spark.sparkContext.range(1, numSlices=1).map(write).sum() == 20_000_000)


def warm(spark: SparkSession, strike: Strike) -> bool:
    """Libraries are unpacked once, which is not temporary data."""
    return state(spark, strike, rows=10)


def main() -> None:
    signals = Path(sys.argv[1])
    provider = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"
    spark = (
        SparkSession.builder.config("spark.sql.streaming.stateStore.providerClass", provider)
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.sql.adaptive.enabled", "false")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("WARN")
    works = {work.__name__: work for work in (sort, queue, state, push, foreign, warm)}
    for cell in sys.argv[2:]:
        send(signals, f"next.{cell}")
        print("STARTING", cell, flush=True)
        right = works[cell.split("-")[0]](spark, partial(send, signals, f"strike.{cell}"))
        with (signals / "results").open("a") as results:
            print(cell, "right" if right else "wrong", file=results)
    send(signals, "next.end")
    spark.stop()


if __name__ == "__main__":
    main()
