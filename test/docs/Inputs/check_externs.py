"""check_externs.py ROOT: fails unless each `extern fn` has the signature of its C function."""

import re
import sys
from pathlib import Path

TYPE = r"\w+(?:\[[^\]]*\])?"
EXTERN = re.compile(
    rf"^extern (?:io )?fn (\w+)\(([^)]*)\)(?:\s*->\s*((?:{TYPE},\s*)*{TYPE}))?", re.M
)
SCALARS = {"i32": "std::int32_t", "f64": "double", "text": "const char *"}


def signature(parameters, results):
    """The types that the compiler passes after the context."""
    inputs = re.findall(rf"\w+(?:: ({TYPE}))?", parameters)
    outputs = re.findall(TYPE, results)
    types = [SCALARS.get(x, "const Tensor *") for x in inputs]
    if "real[" in results and "real[" not in parameters:
        types.append("WinnowType")
    are_arrays = "texts" in inputs
    types += ["Tensor *" if are_arrays or "[" in x else f"{SCALARS[x]}*" for x in outputs]
    return [x.replace(" ", "") for x in types]


def declared(root):
    headers = "".join(path.read_text() for path in root.glob("runtime/*/*Abi.h"))
    headers = headers.replace("TextId", SCALARS["i32"])
    functions = re.findall(r"WinnowStatus winnow_(\w+)\(WinnowContext \*([^)]*)\)", headers)
    return {
        name: [re.sub(r"\w+$|\s", "", x) for x in parameters.split(",")[1:]]
        for name, parameters in functions
    }


def faults(root):
    functions = declared(root)
    library = "".join(path.read_text() for path in root.glob("compiler/std/*.wn"))
    externs = EXTERN.findall(library)
    assert len(externs) == library.count("\nextern ")
    for name, parameters, results in externs:
        if (wanted := signature(parameters, results)) != functions.get(name):
            yield f"winnow_{name} must take {wanted}, not {functions.get(name)}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
