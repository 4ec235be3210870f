"""One replication of a set of cases: every method's error along the way."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from sgdrepro import additions
from sgdrepro.errors import UserError
from sgdrepro.robust import sgd
from sgdrepro.robust.baselines import BASELINES
from sgdrepro.robust.cases import Case, MethodSettings, Pass
from sgdrepro.robust.draws import DrawSource, Streams, feature_law, rows_of, shared_rows
from sgdrepro.robust.measured import Curves, Moments
from sgdrepro.robust.methods import ONLINE
from sgdrepro.robust.model import Model, Problem
from sgdrepro.robust.online import OnlineRun
from sgdrepro.sampling import log_checkpoints

_TOGETHER = 12  # problems in one sweep: their labels stay in the processor's cache
_Key = tuple[str, str]  # a case and a method
_Methods = dict[_Key, MethodSettings]


def errors(cases: dict[str, Case], draws: DrawSource, streams: Streams) -> dict[str, dict[str, Curves]]:
    """The curves by case and method. Each method's values must be final.

    Cases with the same model share one sweep. Single passes of SGD stream the sample, in constant memory, and share a
    sweep if they have the same features.
    """
    cases = {name: Case.of(case) for name, case in cases.items()}
    sharing: dict[tuple[Model, int, int], _Methods] = {}
    for name, case in cases.items():
        methods = sharing.setdefault((Model.of(case), case.n, case.passes), {})
        methods |= {(name, label): method for label, method in case.methods.items()}

    found: dict[_Key, Curves] = {}
    streamed: dict[tuple[Hashable, int], list[tuple[Problem, _Methods]]] = {}
    for (model, n, passes), methods in sharing.items():
        problem = model.realise(streams("problem"))
        batch = {key: method for key, method in methods.items() if method.algorithm in BASELINES}
        if passes == 1 and not batch:
            streamed.setdefault((feature_law(model), n), []).append((problem, methods))
            continue
        sweep = _Sweep([(problem, {key: m for key, m in methods.items() if key not in batch})], n * passes)
        X, y, clean = _whole_sample(problem, n, draws)
        shuffler = streams("passes")
        for number in range(passes):
            # The rows are independent, so the first pass is shuffled as it stands.
            sweep.feed(X, y[None], clean[None], shuffler.permutation(n) if number else None)
        found |= sweep.curves()
        found |= {key: _baseline(method, problem, X, y, passes, streams("baseline")) for key, method in batch.items()}
        del X, y  # before the next sample is made

    sweeps = [
        _Sweep(members[first : first + _TOGETHER], n)
        for (_, n), members in streamed.items()
        for first in range(0, len(members), _TOGETHER)
    ]
    for block in draws() if sweeps else ():
        for sweep in sweeps:
            if left := sweep.checkpoints[-1] - sweep.steps:
                sweep.feed(*shared_rows(sweep.problems, block.head(left)))
    for sweep in sweeps:
        found |= sweep.curves()
    return {name: {label: found[name, label] for label in case.methods} for name, case in cases.items()}


def moments(case: Pass, draws: DrawSource, streams: Streams) -> Moments:
    """What the lemmas bound, along one pass of ℓ1 SGD."""
    case = Pass.of(case)
    model = Model.of(case)
    problem = model.realise(streams("problem"))
    landscape, eigenvalues = model.landscape, np.array(model.eigenvalues)
    X, y, _ = _whole_sample(problem, case.n, draws)
    start, method = sgd.State.at(np.zeros(model.d)), sgd.Method(case.step0 / model.trace)
    _, trace = sgd.advance(start, [method], X, y, checkpoints=np.arange(1, len(y) + 1))

    n = log_checkpoints(len(y), per_decade=5)
    delta = problem.offset(np.vstack([start.last, trace.last[:, 0]]))
    z2 = delta**2 @ eigenvalues
    alpha = landscape.alpha(np.sqrt(z2[:-1]))
    pulls = np.cumsum([alpha[first:stop] @ delta[first:stop] for first, stop in pairwise([0, *n])], axis=0) / n[:, None]
    squares = delta[n] ** 2
    error = problem.error(trace.mean[n - 1, 0])
    return Moments(
        n=n,
        error=error,
        last=z2[n],
        last_norm=squares.sum(axis=1),
        last_inverse=squares @ (1 / eigenvalues),
        last_excess=landscape.excess(np.sqrt(z2[n])),
        mean_excess=landscape.excess(np.sqrt(error)),
        inner=np.cumsum(alpha * z2[:-1])[n - 1] / n,
        gradient=pulls**2 @ eigenvalues,
    )


class _Sweep:
    """Methods that advance together on one X: losses in one kernel, and each online method in its own.

    A step waits for the one before, so the kernel does several methods in little more than the time of one.
    """

    def __init__(self, members: Sequence[tuple[Problem, _Methods]], steps: int) -> None:
        self.problems, self.checkpoints, self.steps = [problem for problem, _ in members], log_checkpoints(steps), 0
        self.places = {key: place for place, (_, methods) in enumerate(members) for key in methods}  # in `problems`
        compiled = {key: _for_kernel(m, problem.model) for problem, methods in members for key, m in methods.items()}
        d = self.problems[0].model.d
        self.losses = {key: method for key, method in compiled.items() if method.loss not in ONLINE}
        self.online = {
            key: OnlineRun.start(ONLINE[method.loss], method, d)
            for key, method in compiled.items()
            if method.loss in ONLINE
        }
        self.state = sgd.State.at(np.zeros(d), len(self.losses))
        # For each method, its estimates and last iterates at the checkpoints of each block.
        self.recorded: dict[_Key, list[tuple[np.ndarray, np.ndarray]]] = {key: [] for key in compiled}

    def feed(self, X: np.ndarray, y: np.ndarray, clean: np.ndarray, order: np.ndarray | None = None) -> None:
        """`y` and `clean` have a row for each problem."""
        self.steps += len(X)
        if self.losses:
            methods, labels = list(self.losses.values()), [self.places[key] for key in self.losses]
            self.state, trace = sgd.advance(
                self.state, methods, X, y, order=order, clean=clean, checkpoints=self.checkpoints, labels=labels
            )
            for m, key in enumerate(self.losses if trace.steps.size else ()):
                self.recorded[key].append((trace.mean[:, m], trace.last[:, m]))
        for key, run in self.online.items():
            trace = run.advance(X, y[self.places[key]], clean[self.places[key]], order, self.checkpoints)
            self.recorded[key].append((trace.mean[:, 0], trace.last[:, 0]))

    def curves(self) -> dict[_Key, Curves]:
        found = {}
        for key, blocks in self.recorded.items():
            estimates, lasts = map(np.concatenate, zip(*blocks, strict=True))
            error = self.problems[self.places[key]].error
            found[key] = Curves(n=self.checkpoints, error=error(estimates), last=error(lasts))
        return found


def _for_kernel(method: MethodSettings, model: Model) -> sgd.Method:
    if method.step0 is None:
        raise ValueError("the method has no step yet: pass its case through `tuning.settled`")
    step0 = method.step0 / model.trace
    return sgd.Method(step0, method.algorithm, method.tau, method.constant_step, method.oracle, method.options)


def _whole_sample(problem: Problem, n: int, draws: DrawSource) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    X, y, clean, filled = np.empty((n, problem.model.d)), np.empty(n), np.empty(n, dtype=bool), 0
    for block in draws():
        rows = slice(filled, min(filled + len(block.noise), n))
        X[rows], y[rows], clean[rows] = rows_of(problem, block.head(n - filled))
        filled = rows.stop
    return X, y, clean


def _baseline(
    method: MethodSettings,
    problem: Problem,
    X: np.ndarray,
    y: np.ndarray,
    passes: int,
    rng: np.random.Generator,
) -> Curves:
    """A method that takes `passes` is recorded after each; any other at its end."""
    fit, model = BASELINES[method.algorithm], problem.model
    known = {"eta": model.outliers.eta, "sigma": model.sigma, "passes": passes, "rng": rng}
    wanted = {name: value for name, value in known.items() if name in additions.arguments_of(fit)}
    options = additions.with_options(fit, method.options)
    if additions.find("algorithm", method.algorithm):
        iterates = _checked(fit, fit(_read_only(X), _read_only(y), **wanted, **options), model.d, wanted.get("passes"))
    else:
        iterates = list(fit(X, y, **wanted, **options))
    if "passes" in wanted:
        n, iterates = np.append(1, len(y) * np.arange(1, passes + 1)), [np.zeros(model.d), *iterates]
    else:
        n, iterates = np.array([len(y) * passes]), iterates[-1:]
    return Curves(n=n, error=problem.error(np.array(iterates)))


def _read_only(array: np.ndarray) -> np.ndarray:
    """The other methods share it."""
    view = array.view()
    view.flags.writeable = False
    return view


def _checked(fit: Callable[..., object], returned: object, d: int, passes: object) -> list[np.ndarray]:
    """A user's iterates, each copied as it comes. One array that is returned counts as the only iterate."""
    is_one = isinstance(returned, np.ndarray) or not isinstance(returned, Iterable)
    iterates = [np.array(theta, dtype=float) for theta in ([returned] if is_one else returned)]  # type: ignore[attr-defined]
    if not iterates or any(theta.shape != (d,) for theta in iterates):
        raise UserError(f"{additions.place_of(fit)}: it must yield at least one array, each of shape ({d},)")
    if passes and len(iterates) != passes:
        raise UserError(f"{additions.place_of(fit)}: it takes `passes`, so it must yield {passes} iterates")
    return iterates
