"""Reads a matrix of features and sums it: Winnow as a whole process, its peers within theirs."""

import gzip
from pathlib import Path

import numpy as np
from contest import Contest, Work, job
from interfaces import PROGRAMS, figures_in, seconds_of_process
from timing import Measurement, median_seconds

SPEC = Path(__file__).with_suffix(".wn")
COLUMNS = 50


def as_table(x):
    import pyarrow

    return pyarrow.table({f"x{column}": values for column, values in enumerate(x.T)})


def as_matrix(table):
    return np.stack([column.to_numpy() for column in table.columns], 1, dtype=np.float32)


def write_csv(path, x):
    from pyarrow import csv

    csv.write_csv(as_table(x), path)


def write_parquet(path, x):
    from pyarrow import parquet

    parquet.write_table(as_table(x), path)


def write_gzipped(path, x):
    with gzip.open(path, "wb", compresslevel=1) as file:
        np.save(file, x)


def read_csv(path):
    from pyarrow import csv

    return as_matrix(csv.read_csv(path))


def read_parquet(path):
    from pyarrow import parquet

    return as_matrix(parquet.read_table(path))


def read_gzipped(path):
    with gzip.open(path) as file:
        return np.load(file)


# Each suffix's rows, writer, peer and reader.
FORMATS = {
    "npy": (2_000_000, np.save, "NumPy", np.load),
    "npy.gz": (200_000, write_gzipped, "NumPy", read_gzipped),
    "csv": (400_000, write_csv, "PyArrow", read_csv),
    "parquet": (1_000_000, write_parquet, "PyArrow", read_parquet),
}


def with_winnow(interface, path):
    seconds = seconds_of_process(interface, SPEC, file=path, out=path.parent)
    return Measurement(seconds, [np.array(figures_in(path.parent)["total"])])


def with_peer(read, path):
    return Measurement(median_seconds(lambda: read(path).sum()), [read(path).sum()])


def contests(folder, wanted):
    for suffix, (rows, write, peer, read) in FORMATS.items():
        if wanted(name := f"Reading {rows}x{COLUMNS} from .{suffix}"):
            path = folder / f"features.{suffix}"
            write(path, np.random.default_rng(0).random((rows, COLUMNS), np.float32).round(4))
            peers = {peer: job("files.with_peer", read, path)}
            work = Work(read=path.stat().st_size, written=4 * rows * COLUMNS)
            for interface in PROGRAMS:
                yield Contest(
                    name, interface, job("files.with_winnow", interface, path), peers, work
                )
