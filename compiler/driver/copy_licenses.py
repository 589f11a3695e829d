#!/usr/bin/env python3
"""Gives an installation the licences of the toolchain's packages that it holds parts of."""

import argparse
import importlib.metadata
import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

# These are compiled or linked into Winnow's own files, so no file shows that they are there.
BUILT_IN = {"cli11", "dlpack", "eigen", "libboost-headers", "lld", "nlohmann_json", "xxhash"}
BUILT_IN |= {"libffi"}  # In the Python package.


@dataclass
class Package:
    name: str
    version: str
    license: str
    files: list[Path]
    unpacked: Path

    def texts(self) -> dict[Path, Path]:
        """From the name of each licence file to its place."""
        if not self.unpacked.is_dir():
            sys.exit(
                f"error: the licence of {self.name} was in {self.unpacked}, which is gone; "
                "delete build/env, so that ./dev installs the toolchain again"
            )
        folder = self.unpacked / "info" / "licenses"
        found = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
        return found | {Path(path.name): path for path in self.files if "licenses" in path.parts}


def conda_packages(toolchain: Path) -> dict[str, Package]:
    packages = {}
    for path in sorted(toolchain.glob("conda-meta/*.json")):
        record = json.loads(path.read_text())
        packages[record["name"]] = Package(
            record["name"],
            record["version"],
            record.get("license", ""),
            [toolchain / file for file in record["files"]],
            Path(record["extracted_package_dir"]),
        )
    return packages


def copy(texts: dict[Path, Path], folder: Path) -> None:
    for name, source in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("installation", type=Path)
    installation = parser.parse_args().installation
    ours = installation / "lib" / "winnow"
    shipped = {path.name for path in [*ours.glob("lib/*"), *ours.glob("link/*")]}
    folder = installation / "share" / "winnow" / "licenses"
    packages = conda_packages(Path(sys.prefix))

    halide = importlib.metadata.distribution("halide")
    text = Path(str(halide.locate_file("halide/share/doc/Halide/LICENSE.txt")))
    copy({Path(text.name): text}, folder / "halide")
    index = [f"halide {halide.version}: MIT, and Apache-2.0 WITH LLVM-exception for its LLVM"]
    jaxlib = importlib.metadata.distribution("jaxlib")
    [text] = (Path(file.locate()) for file in jaxlib.files or [] if file.stem == "LICENSE")
    copy({Path(text.name): text}, folder / "jaxlib")
    index.append(f"jaxlib {jaxlib.version}: Apache-2.0, for XLA's headers")

    for package in packages.values():
        if package.name in BUILT_IN or any(path.name in shipped for path in package.files):
            texts = package.texts()
            # The GCC exception and the LGPL are additions to the GPL, which their packages omit.
            if "GCC-exception" in package.license:
                texts |= packages["libgcc"].texts()
            if "GPL-3.0" in package.license:
                texts[Path("COPYING3")] = packages["ld_impl_linux-64"].texts()[Path("COPYING3")]
            copy(texts, folder / package.name)
            index.append(f"{package.name} {package.version}: {package.license}")
    (folder / "index.txt").write_text("\n".join(sorted(index)) + "\n")


if __name__ == "__main__":
    main()
