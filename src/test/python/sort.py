"""Sorts TeraGen's rows in Python, whose workers spill. The arguments are the input and the output."""

import sys

from pyspark import SparkContext

with SparkContext(appName="sort") as spark:
    rows = spark.binaryRecords(sys.argv[1], 100).map(lambda row: (row[:10], row[10:]))
    rows.sortByKey(numPartitions=4).saveAsPickleFile(sys.argv[2], batchSize=1000)
