import os
import re
import subprocess
import tarfile
from string import Template

import pytest
from elftools.elf.elffile import ELFFile

# A plugin defines these.
OF_PLUGINS = {"TF_InitKernel", "TF_InitPlugin"}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with tarfile.open("tensorflow/tools/lib_package/libtensorflow.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def pkg_config(root, field):
    text = (root / "lib/pkgconfig/tensorflow.pc").read_text()
    variables = {"pcfiledir": root / "lib/pkgconfig"}
    for name, value in re.findall(r"^(\w+)[=:] ?(.*)", text, re.MULTILINE):
        variables[name] = Template(value).substitute(variables)
    return variables[field].split()


def compile_c(root, *arguments, **options):
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wstrict-prototypes", "-Werror"]
    command = [os.environ["CC"], *strict, *pkg_config(root, "Cflags"), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_holds_the_licences_of_the_library_and_not_of_the_extension(root):
    licensed = {path.name for path in (root / "share/licenses/rillflow").iterdir()}
    assert {"LICENSE", "eigen", "libhwy"} <= licensed and "pybind11" not in licensed


def test_each_header_is_c99_by_itself(root):
    for header in root.rglob("*.h"):
        source = f'#include "{header.relative_to(root / "include")}"\nint unused;\n'
        compile_c(root, "-fsyntax-only", "-xc", "-", input=source)


def test_the_library_exports_what_the_headers_declare(root):
    source = "".join(f'#include "{header}"\n' for header in root.rglob("*.h"))
    text = compile_c(root, "-E", "-P", "-DTF_CAPI_EXPORT=@", "-xc", "-", input=source)
    declared = set(re.findall(r"@[^(;]*?(\w+)\(", text)) - OF_PLUGINS
    with (root / "lib/libtensorflow.so").open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".dynsym").iter_symbols()
        exported = {each.name for each in symbols if isinstance(each["st_shndx"], int)}
    for_the_extension = re.compile(r"_Z[A-Z]*(h|v)?[n\d_]*N[KRO]*8rillflow|_ZN10tensorflow\d+TFE_")
    assert {name for name in exported if not for_the_extension.match(name)} == declared


@pytest.mark.parametrize("more_flags", [[], ["-ltensorflow_framework"]])
def test_a_program_runs_with_nothing_else(root, tmp_path, more_flags):
    source, program = "tensorflow/examples/c_programs/train.c", tmp_path / "train"
    # This compiler does not look in the system's folders, where the C++ runtime is.
    runtime = f"-Wl,-rpath-link,{os.path.dirname(os.environ['CC'])}/../lib"
    compile_c(root, source, "-o", program, runtime, *more_flags, *pkg_config(root, "Libs"))
    result = subprocess.run([program], env={}, capture_output=True, text=True, check=True)
    losses = [float(line.split()[-1]) for line in result.stdout.splitlines()]
    assert losses[-1] < losses[0] / 10 and result.stderr == ""
