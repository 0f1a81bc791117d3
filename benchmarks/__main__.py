"""Time survtui beside its peers, and print Markdown tables.

    python -m benchmarks [SECTION]...

It needs the `bench` extra, and Rscript with survival, nnet, pROC, cmprsk, rpact, ranger, flexsurv, glmnet,
mvtnorm and coxphf. Run it on an idle machine.
"""

import os
import sys
import tempfile
import warnings
from importlib import import_module

SECTIONS = (
    "study",
    "trials",
    "presets",
    "features",
    "models",
    "cohorts",
    "metrics",
    "laws",
    "sparse",
    "forest",
    "penalised",
    "commands",
    "app",
    "scale",
    "kills",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"Unknown section {unknown.pop()}. Choose from: {', '.join(SECTIONS)}")
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", JAX_PLATFORMS="cpu")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_DATA_HOME=f"{scratch}/data", XDG_CONFIG_HOME=f"{scratch}/config")
        for section in sys.argv[1:] or SECTIONS:
            module = import_module(f"benchmarks.{section}")
            os.chdir(tempfile.mkdtemp(dir=scratch))
            print(f"\n## {section}\n", flush=True)
            module.main()
