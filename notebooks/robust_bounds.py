# %% [markdown]
# # Do the paper's bounds hold, and by how much?
#
# Each panel sets one bound (dashed) over what it bounds (solid), along a single pass of ℓ1 SGD. The last panel
# gives each bound's smallest slack, right side over left, in every case tried. A slack below 1 refutes
# it, unless sampling error explains that.

# %% tags=["parameters"]
run_path = None  # an output folder; by default, figures
name = "robust_bounds"
style = None
save_to = None  # a folder for the figure's files

# %%
import numpy as np

from sgdrepro import load_results
from sgdrepro.publish.figure import GUIDE, Sheet, table

result = load_results(run_path)[name]
cases = result["cases"]
first = next(iter(cases.values()))
SHOWN = {
    "lemma8.second": ("Lemma 8", "E‖δₙ‖²"),
    "lemma8.fourth": ("Lemma 8, fourth moment", "E‖δₙ‖⁴"),
    "lemma9.first": ("Lemma 9", "E mean ⟨f′, δ⟩"),
    "lemma9.second": ("Lemma 9, second moment", "E (mean ⟨f′, δ⟩)²"),
    "lemma10.first": ("Lemma 10", "E f(θₙ) − f*"),
    "lemma10.second": ("Lemma 10, second moment", "E (f(θₙ) − f*)²"),
    "lemma12.any_law": ("Lemma 12, any law", r"E‖δₙ‖$_H^2$"),
    "lemma12.iterates": ("Lemma 12, iterates", r"E‖δₙ‖$_H^2$"),
    "lemma14": ("Lemma 14", r"E‖mean δ‖$_H^2$"),
    "lemma15": ("Lemma 15", r"E‖mean f′‖$_{H^{-1}}^2$"),
    "remark.bound": ("Remark", r"E‖mean f′‖$_{H^{-1}}^2$"),
    "theorem16.explicit": ("Theorem 16, corrected", r"E‖mean δ‖$_H^2$"),
}
slack = {
    bound: [case["bounds"][bound]["right"][0] / case["bounds"][bound]["left"][0] for case in cases.values()]
    for bound in first["bounds"]
}

# %%
sheet = Sheet(name, style, panels=len(SHOWN) + 1, columns=4, width=0.8, height=0.75)
n = first["moments"]["n"]
for bound, (title, quantity) in SHOWN.items():
    panel = sheet.panel(bound, title, "steps n", quantity)
    panel.line("measured", n, *first["bounds"][bound]["left"], label="measured, with 95% interval")
    panel.line("bound", n, *first["bounds"][bound]["right"], linestyle="--", label="bound")

panel = sheet.panel("slack", "Smallest slack in each case", "", "bound / measured", "linear-log", span=4)
for place, bound in enumerate(SHOWN):
    smallest = [min(ratios) for ratios in slack[bound]]
    offsets = np.linspace(-0.25, 0.25, len(smallest))
    panel.line(bound, place + offsets, smallest, color=GUIDE, linestyle="", marker="o")
panel.guide("equality", [-0.5, len(SHOWN) - 0.5], 1)
panel.axes.set_xticks(
    range(len(SHOWN)), [title.replace(", ", ",\n").replace(" moment", "") for title, _ in SHOWN.values()]
)
sheet.legend()
setup = first["settings"]
sheet.finish(
    f"Bounds over measurements, with δ = θ − θ*. The small panels show d = {setup['d']}, σ = {setup['sigma']:g}, "
    f"η = {setup['eta']:g}, γ₀ = {setup['step0']:g}/R², over {setup['replications']} replications. "
    f"The last has a dot for each of {len(cases)} cases.",
    save_to,
)

# %% [markdown]
# Lemma 8 is nearly attained after one step. Each later lemma builds on looser ones, so the theorem's explicit
# constants say little about the error's size, although its rate is right: `robust_scaling` measures the constant.

# %%
table(
    ["bound", "smallest slack", "largest slack"],
    [[bound, min(map(min, ratios)), max(map(max, ratios))] for bound, ratios in slack.items()],
)
