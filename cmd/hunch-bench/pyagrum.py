"""Times one of pyAgrum's engines: pyagrum.py NETWORK ENGINE EVIDENCE... prints a line of JSON for each EVIDENCE.

An ENGINE such as LazyPropagation is built for each EVIDENCE. One such as LazyPropagation.setEvidence is built once.
"""
import json
import sys
import time

import pyagrum

try:
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (8 << 30, 8 << 30))  # an engine that needs more fails alone
except (ImportError, ValueError):
    pass

PATIENCE = 10  # seconds, after which an engine that is built once takes no more evidence

path, method, *evidence_files = sys.argv[1:]
engine_name, _, change = method.partition(".")
pyagrum.setNumberOfThreads(1)
network = pyagrum.loadBN(path)
nodes = list(network.nodes())


def read(evidence_file):
    with open(evidence_file, encoding="utf-8") as file:
        return {network.idFromName(name): network.variable(name).labels().index(state) for name, state in json.load(file).items()}


def build():
    engine = getattr(pyagrum, engine_name)(network)
    engine.setNumberOfThreads(1)
    return engine


def query(evidence, engine=None):
    """Gives the seconds and the marginals."""
    start = time.perf_counter()
    engine = engine or build()
    if change == "updateEvidence":
        for node in engine.hardEvidenceNodes() - evidence.keys():
            engine.eraseEvidence(node)
        engine.updateEvidence(evidence)
    else:
        engine.setEvidence(evidence)
    engine.makeInference()
    posteriors = [engine.posterior(node) for node in nodes]
    seconds = time.perf_counter() - start
    return seconds, {p.variable(0).name(): {"probabilities": dict(zip(p.variable(0).labels(), p.tolist()))} for p in posteriors}


def solve(sets, budget, engine=None):
    """Goes through the sets up to three times, and gives the quickest solution of each that it came to."""
    runs, total = [[] for _ in sets], 0
    for _ in range(3):
        for own, evidence in zip(runs, sets):
            if total < budget:
                own.append(query(evidence, engine))
                total += own[-1][0]
    return [{"method": method, "exact": True, "seconds": {"infer": min(run[0] for run in own)}, "variables": own[0][1]} for own in runs if own]


for batch in [evidence_files] if change else [[name] for name in evidence_files]:
    given = [read(name) for name in batch]
    try:
        solutions = solve(given, PATIENCE, build()) if change else solve(given, 1)
    except Exception as error:  # running out of memory has no class of its own
        print(error, file=sys.stderr)
        solutions = []
    for solution in solutions + [{}] * (len(batch) - len(solutions)):
        print(json.dumps(solution), flush=True)
