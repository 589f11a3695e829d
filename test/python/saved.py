"""Reads and writes safetensors by the format's own description, apart from Winnow's code."""

import json
import struct

import numpy as np

TYPES = {"BOOL": "?", "I32": "<i4", "F32": "<f4", "F64": "<f8"}


def split(path):
    """The header and the bytes after it."""
    contents = path.read_bytes()
    [length] = struct.unpack_from("<Q", contents)
    return json.loads(contents[8 : 8 + length]), contents[8 + length :]


def join(path, header, data):
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def load(path):
    """Each field, as an array or a list of texts."""
    header, data = split(path)
    fields = {
        key.removeprefix("text:"): json.loads(value)
        for key, value in header.pop("__metadata__").items()
        if key.startswith("text:")
    }
    for name, entry in header.items():
        elements = np.frombuffer(data[slice(*entry["data_offsets"])], TYPES[entry["dtype"]])
        fields[name] = elements.reshape(entry["shape"])
    return fields
