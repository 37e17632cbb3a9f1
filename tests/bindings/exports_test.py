"""Shared objects export the public interfaces, all of them, and nothing else."""

import re

from conftest import BUILD, ROOT, run

HEADERS = ROOT / "include/earshot"
PUBLIC_CODE = [re.sub("//.*", "", header.read_text()) for header in HEADERS.rglob("*.hpp")]
LIBRARY = BUILD / "lib/libearshot.so"


def symbols(*arguments, kinds="A-Za-z"):
    listing = run("nm", "--defined-only", "--demangle", *arguments)
    return set(re.findall(f"^[0-9a-f]+ [{kinds}] (.*)", listing, re.M))


def declared(symbol):
    """Whether one public header has each part of the symbol's name, in its namespace."""
    name = re.sub(r"^[a-z ]+ for |\[abi:\w+\]|~", "", symbol).split("(")[0]
    match = re.fullmatch(r"(earshot(?:::[a-z]+(?=::))?)::((?:[A-Z]\w*::)*)(\w+|operator\W+)", name)
    if not match or "Impl" in name:
        return False
    namespace, classes, last = match.groups()
    for code in PUBLIC_CODE:
        types = classes.split("::")[:-1] + [last] * last[0].isupper()
        if (
            f"namespace {namespace} {{" in code
            and all(re.search(rf"(class|struct) {name}\b[^;]", code) for name in types)
            and (types or re.search(rf"^(\S.* )?{last}\(", code, re.M))
        ):
            return True
    return False


def test_the_library_exports_the_c_header_and_only_what_public_headers_declare():
    exported = symbols("--dynamic", LIBRARY)
    in_c = set(re.findall(r"\b(earshot_\w+)\(", (HEADERS / "earshot.h").read_text()))
    assert in_c <= exported
    assert not [symbol for symbol in exported - in_c if not declared(symbol)]
    assert not [symbol for symbol in exported if "earshot_eigen" in symbol or "earshot::nn" in symbol]


def test_the_library_exports_all_that_public_headers_declare():
    modules = [BUILD / "src" / folder.name / f"libearshot_{folder.name}.a" for folder in HEADERS.glob("*/")]
    defined = symbols(*filter(lambda module: module.exists(), modules), kinds="T")
    public = set(filter(declared, defined))
    assert 100 < len(public) < len(defined)
    assert public <= symbols("--dynamic", LIBRARY)


def test_the_plug_in_and_the_module_export_their_entry_points_alone():
    assert symbols("--dynamic", BUILD / "lib/ladspa/earshot.so") == {"ladspa_descriptor"}
    assert symbols("--dynamic", *(BUILD / "python/earshot").glob("*.so")) == {"PyInit__native"}


def test_kiss_fft_leaves_no_fftw():
    needed = run("ldd", BUILD / "tests/bindings/kiss/earshot.so")
    assert "kissfft" in needed and "fftw" not in needed
