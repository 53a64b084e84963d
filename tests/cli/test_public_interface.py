"""Rules that hold for every public function, checked from the headers and the manual pages."""
import re
import subprocess
import unittest

from support import manual
from support.case import Case
from support.launch import BUILD, ROOT, environment, launch

FUNCTIONS = manual.public_functions()
PAGES = manual.function_pages()


class Completeness(unittest.TestCase):
    def test_every_setter_has_a_getter(self):
        setters = [name for name in FUNCTIONS if re.search(r"Set(?!Up$|FromOptions$)", name)]
        self.assertIn("ReLCPSetDrag", setters)
        self.assertEqual([name for name in setters if name.replace("Set", "Get") not in FUNCTIONS], [])

    def test_every_option_has_a_call(self):
        rows_and_reads = r'(?:\{|\.option = |\bOption[A-Z]\w+\(o,\s+)"(-(?:relcp|tao|ts_relcp)_\w+)",\s+(?!"-)'
        options = set(re.findall(rows_and_reads, manual.sources()))
        self.assertLessEqual({"-relcp_tol", "-relcp_final", "-tao_pgs_omega", "-ts_relcp_progress"}, options)
        covered = {option for name in FUNCTIONS for option in PAGES[name].options}
        self.assertEqual(options - covered, set())
        self.assertEqual(covered - options, set())


class ManualPages(unittest.TestCase):
    def assert_complete(self, name, page):
        self.assertRegex(page.text, r"\n  Level: (beginner|intermediate|advanced|developer)\n", name)
        self.assertRegex(page.text, r"\n\.seealso: `\w+", name)
        declared = set(re.findall(r"\w+", manual.headers()))
        mentioned = set(re.findall(r"`((?:TS)?(?:ReLCP|RELCP)\w*)(?<!_)(?:\(\))?`", page.text))
        self.assertEqual(mentioned - declared, set(), name)

    def test_every_function_has_a_page_with_its_parameters(self):
        self.assertEqual(set(FUNCTIONS), set(PAGES))
        for name, page in PAGES.items():
            self.assertRegex(page.text, r"\n\n  (Not |Logically )?Collective\n", name)
            self.assertEqual(sorted(page.parameters), sorted(page.arguments), name)
            self.assert_complete(name, page)

    def test_every_type_has_a_page(self):
        types = set(re.findall(r'#define ((?:RELCP|TAO|TS)[A-Z]+) +"', manual.headers()))
        pages = manual.type_pages()
        self.assertLessEqual({"RELCPSINGLE", "RELCPIMPACTPAIRWISE", "TAOPGS", "TSRELCP"}, types)
        self.assertEqual(types, set(pages))
        for name, page in pages.items():
            self.assert_complete(name, page)


# What null_arguments.c has for an argument of each type. Any other pointer gets zeroed memory, and a number gets 0.
VALUES = {"ReLCP": "f.lcp", "ReLCPImpact": "f.impact", "ReLCPSource": "f.source", "TS": "f.ts", "Tao": "f.tao",
          "DM": "f.swarm", "Mat": "f.mat", "Vec": "f.vec", "PetscViewer": "PETSC_VIEWER_STDOUT_SELF",
          "PetscObject": "(PetscObject)f.lcp", "ReLCPType": "RELCPSINGLE", "ReLCPImpactType": "RELCPIMPACTPAIRWISE",
          "TaoType": "TAOPGS"}
PLAIN_VALUES = {"MPI_Comm": "PETSC_COMM_SELF", "Options": "(Options){.object = (PetscObject)f.lcp}"}

# petsc.mk ends with a comment that has the build's own flags, such as those of the sanitizers.
MAKEFILE = """
include $(BUILD)/petsc.mk
ifeq ($(origin CC),default)
CC := $(PETSC_CC)
endif
program:
\t$(CC) -I. -I$(ROOT)/include $(PETSC_CFLAGS) $(shell tail -n 1 $(BUILD)/petsc.mk | cut -c 2-) -O0 \
  $(ROOT)/tests/cli/null_arguments.c -o $@ -L$(BUILD)/lib -Wl,-rpath,$(BUILD)/lib -lrelcp $(PETSC_LIBS) -lm
"""


def pointer_for(argument):
    """A value that is not NULL, or None if the argument is no pointer."""
    if function := re.fullmatch(r"(\w+Fn \*)\w+|.*\(\*\w+\)\((\w+)\)", argument):
        return f"({function[1] or f'PetscErrorCode (*)({function[2]})'})(void (*)(void))DoNothing"
    if re.fullmatch(r"const char \w+\[\]", argument):
        return '"-name"'
    return "(void *)f.zeros" if "*" in argument or "[" in argument else VALUES.get(argument.split()[0])


def null_cases():
    """A line for each pointer argument of each function, in which that argument alone is NULL."""
    for name, arguments in FUNCTIONS.items():
        if name == "ReLCPPlainErrorHandler":  # it ends the program
            continue
        page = PAGES[name]
        values = [pointer_for(argument) or PLAIN_VALUES.get(argument.split()[0], "0") for argument in arguments]
        for k, argument in enumerate(arguments):
            if pointer_for(argument):
                call = f"{name}({', '.join([*values[:k], 'NULL', *values[k + 1:]])})"
                yield f'CASE("{name}: {page.arguments[k]}", {int(page.may_be_null(page.arguments[k]))}, {call});\n'


class NullArguments(Case):
    def test_null_is_an_error_unless_the_page_allows_it(self):
        cases = list(null_cases())
        self.assertGreater(len(cases), len(FUNCTIONS))
        self.write("null_cases.h", "".join(cases))
        self.write("makefile", MAKEFILE)
        settings = {name: value for name, value in environment(1, 1).items() if not name.startswith("MAKE")}
        made = subprocess.run(["make", f"BUILD={BUILD}", f"ROOT={ROOT}"], cwd=self.folder, env=settings, text=True,
                              capture_output=True)
        self.assertEqual(made.returncode, 0, made.stderr)
        result = launch(self.folder / "program", cwd=self.folder)
        lines = result.stdout.splitlines()
        self.assertEqual(result.returncode, 0, f"{lines[-1:]}\n{result.stderr}")
        self.assertEqual([line for line in lines if "WRONG" in line], [])
        self.assertEqual(sum(line.endswith(" ok") for line in lines), len(cases))
